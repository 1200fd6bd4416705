"""The sample take: the built-in room, as two cheap and crookedly taped cameras would see it."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from stereolive import stimuli
from stereolive.frames import Floats, Image, RawPair
from stereolive.recording.writer import TakeWriter
from stereolive.rig import Calibration, Camera
from stereolive.rig.camera import pinhole_matrix
from stereolive.settings import Settings
from stereolive.video.coding import Coding

SIZE = (640, 480)
DRAWN_SIZE = (1024, 768)  # drawn finer and wider than the cameras see, so that warping leaves no border
SMALL_FILES = Coding("tv", 21, preset="medium", key_interval_s=2.0)


@dataclass(frozen=True)
class TapedCamera:
    lens: Camera
    turn_deg: tuple[float, float, float]  # about x, y and z, from looking straight ahead

    @property
    def rotation(self) -> Floats:
        return cv2.Rodrigues(np.radians(self.turn_deg))[0]

    def sampling(self, drawn: Camera) -> Floats:
        """For each raw pixel, where it lies in the view of the ideal camera `drawn`."""
        pixels = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T
        landed = self.lens.rays(pixels) @ self.rotation @ drawn.matrix.T
        return (landed[:, :2] / landed[:, 2:]).reshape(*SIZE[::-1], 2).astype(np.float32)


LEFT = TapedCamera(
    Camera(pinhole_matrix(652, 652, 323, 237), np.array([-0.12, 0.03, 0, 0, 0]), SIZE), (0.5, -0.4, 0.8)
)
RIGHT = TapedCamera(
    Camera(pinhole_matrix(660, 660, 315, 243), np.array([-0.1, 0.02, 0, 0, 0]), SIZE), (-0.6, 0.5, -0.9)
)


def write_sample(folder: Path, seconds: float | None = None) -> Calibration:
    """Render the take into `folder`, and return the calibration that rectifies it."""
    scene = stimuli.scene("room", DRAWN_SIZE)
    translation_mm = RIGHT.rotation @ (-scene.baseline_mm, 0, 0)
    calibration = Calibration(LEFT.lens, RIGHT.lens, RIGHT.rotation @ LEFT.rotation.T, translation_mm, "mm")
    drawn = Camera.ideal(DRAWN_SIZE, scene.focal_px)
    samplings = LEFT.sampling(drawn), RIGHT.sampling(drawn)
    writer = TakeWriter(
        folder,
        settings=Settings(),
        calibration=calibration,
        about={"source": "rendered by `stereolive sample`"},
        rate_fps=scene.rate_fps,
        coding=SMALL_FILES,
    )
    try:
        with closing(writer):
            for number in range(round((seconds or scene.duration_s) * scene.rate_fps)):
                time_s = number / scene.rate_fps
                left, right = map(_photographed, scene.render(time_s), samplings, strict=True)
                writer.write(RawPair(left, right, time_s, right_time_s=time_s))
            writer.note("stop", pairs=writer.pairs, dropped=0)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)  # half a sample would only block the next try
        raise
    return calibration


def _photographed(view: Image, sampling: Floats) -> Image:
    return cv2.remap(view, sampling[..., 0], sampling[..., 1], cv2.INTER_CUBIC)
