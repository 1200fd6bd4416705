"""Rectified stereo pairs for the experiments: the user's, or rendered stand-ins."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from stereolive.errors import SourceError
from stereolive.experiments.leaves import dead_leaves
from stereolive.video.images import FORMATS, IMAGE_SUFFIXES, read_image

WIDTH_PX = 320
MIN_SIDE_PX = 48
MAX_HEIGHT_PX = 3 * WIDTH_PX
MAX_PAIRS = 40
TRUTH_STEPS_PER_PX = 256
_LAYOUT = (
    "Give a folder with one subfolder a scene, each holding a rectified left.png and right.png "
    "and, optionally, a 16-bit disparity.png."
)


@dataclass(frozen=True)
class StereoPair:
    name: str
    left: np.ndarray
    """uint8 grey, at most `WIDTH_PX` wide."""
    right: np.ndarray
    truth_px: np.ndarray | None
    """float32 ``x_left - x_right`` in the left view, NaN where unknown. For scoring only."""


def rendered_pairs(rng: np.random.Generator, count: int) -> list[StereoPair]:
    shape = (WIDTH_PX * 3 // 4, WIDTH_PX)
    return [StereoPair(f"rendered-{index + 1}", *dead_leaves(shape, rng)) for index in range(count)]


def load_pairs(folder: Path) -> list[StereoPair]:
    """The scenes in the subfolders of `folder`, by name, or the one scene that it holds itself."""
    try:
        scenes = [folder] if _find(folder, "left") else sorted(filter(_is_scene, folder.iterdir()))
    except OSError as error:
        raise SourceError(f"Cannot read {error.filename or folder}: {error.strerror}. {_LAYOUT}") from error
    if not scenes:
        raise SourceError(f"{folder} holds no stereo pairs. {_LAYOUT}")
    if len(scenes) > MAX_PAIRS:
        raise SourceError(
            f"{folder} holds {len(scenes)} pairs, and the limit is {MAX_PAIRS}. "
            "Copy a selection to another folder."
        )
    return [_load_pair(scene) for scene in scenes]


def _is_scene(path: Path) -> bool:
    return (
        path.is_dir() and not path.name.startswith(".") and bool(_find(path, "left") or _find(path, "right"))
    )


def _find(scene: Path, stem: str) -> Path | None:
    pictures = (path for path in sorted(scene.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES)
    return next((path for path in pictures if path.stem.lower() == stem), None)


def _load_pair(scene: Path) -> StereoPair:
    left, right = _read_eye(scene, "left"), _read_eye(scene, "right")
    height, width = left.shape
    if right.shape != left.shape:
        raise SourceError(
            f"{scene}: the left picture is {width}x{height} but the right is "
            f"{right.shape[1]}x{right.shape[0]}. Rectify them to one size."
        )
    scale = min(1.0, WIDTH_PX / width)
    size = (round(width * scale), round(height * scale))
    if min(size) < MIN_SIDE_PX or size[1] > MAX_HEIGHT_PX:
        raise SourceError(
            f"{scene}: pictures of {width}x{height} are too small or too elongated. At {WIDTH_PX} px wide or "
            f"less, each side needs {MIN_SIDE_PX} to {MAX_HEIGHT_PX} px. Use another pair."
        )
    truth_px = None
    if truth_path := _find(scene, "disparity"):
        # Averaging would invent disparities between the two sides of an edge.
        full_px = _read_truth_px(truth_path, (width, height))
        truth_px = scale * cv2.resize(full_px, size, interpolation=cv2.INTER_NEAREST_EXACT)
    left, right = (cv2.resize(eye, size, interpolation=cv2.INTER_AREA) for eye in (left, right))
    if min(left.std(), right.std()) < 1:
        raise SourceError(f"{scene}: a picture is blank. Remove this pair.")
    return StereoPair(scene.resolve().name, left, right, truth_px)


def _read_eye(scene: Path, eye: str) -> np.ndarray:
    path = _find(scene, eye)
    if path is None:
        raise SourceError(f"{scene} has no {eye} picture. {_LAYOUT}")
    return cv2.cvtColor(read_image(path), cv2.COLOR_BGR2GRAY)


def _read_truth_px(path: Path, size: tuple[int, int]) -> np.ndarray:
    advice = (
        f"Save it as 16-bit grey of {size[0]}x{size[1]}, holding pixels x {TRUTH_STEPS_PER_PX} "
        "and 0 for unknown, or remove it."
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.size != size or not image.mode.startswith("I"):
                raise SourceError(f"{path} has the wrong size or bit depth. {advice}")
            steps = np.asarray(image, np.float32)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise SourceError(f"{path} is not a readable picture. {advice}") from error
    if not steps.any():
        raise SourceError(f"{path} marks every pixel as unknown. {advice}")
    return np.where(steps > 0, steps / TRUTH_STEPS_PER_PX, np.nan).astype(np.float32)
