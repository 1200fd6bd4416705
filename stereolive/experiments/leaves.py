"""Dead-leaves scenes: opaque patches of all sizes that hide one another.

They share the power-law spectrum and the sparse edges of photographs, and each is independent of the
others, which statistics over held-out scenes need.
"""

import cv2
import numpy as np

LEAF_COUNT = 900
RADIUS_PX = (3.0, 70.0)
OBJECT_COUNT = 7
DISPARITY_PX = (3, 14)
NOISE_GREY_LEVELS = 1.0


def dead_leaves(
    shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Left and right uint8 views of leaf-covered objects before a wall, and the left view's disparity."""
    height, width = shape
    far_px, near_px = DISPARITY_PX
    canvas = (height, width + near_px)
    left, right, truth_px = (np.zeros(shape, np.float32) for _ in range(3))
    objects_px = np.sort(rng.integers(far_px + 2, near_px + 1, OBJECT_COUNT))
    for disparity_px in (far_px, *objects_px):
        surface = _surface(canvas, rng)
        outline = np.ones(canvas, bool) if disparity_px == far_px else _outline(canvas, rng)
        for view, start in ((left, 0), (right, disparity_px)):
            np.copyto(view, surface[:, start : start + width], where=outline[:, start : start + width])
        truth_px[outline[:, :width]] = disparity_px
    return _photograph(left, rng), _photograph(right, rng), truth_px


def _surface(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    # A density of radii that falls as the cube makes the picture look alike at every scale.
    smallest, largest = RADIUS_PX
    radii_px = rng.uniform(largest**-2, smallest**-2, LEAF_COUNT) ** -0.5
    centres = rng.uniform(0, shape[::-1], (LEAF_COUNT, 2))
    leaves = np.full(shape, 128, np.uint8)
    for (x, y), radius, (stretch, turn, grey) in zip(
        centres, radii_px, rng.random((LEAF_COUNT, 3)), strict=True
    ):
        box = (x, y), (2 * radius * (1 + 2 * stretch), 2 * radius), 180 * turn
        cv2.ellipse(leaves, box, (255 * grey,), cv2.FILLED, cv2.LINE_AA)
    grain = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), 1)
    brightness, contrast = rng.uniform(70, 180), rng.uniform(0.15, 0.6)
    return brightness + contrast * (leaves.astype(np.float32) - 128 + 25 * grain)


def _outline(shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    centre = tuple(rng.uniform(0.1, 0.9, 2) * shape[::-1])
    axes = tuple(rng.uniform(0.2, 0.55, 2) * shape[0])
    mask = np.zeros(shape, np.uint8)
    cv2.ellipse(mask, (centre, axes, rng.uniform(0, 180)), (1,), cv2.FILLED)
    return mask.astype(bool)


def _photograph(view: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    blurred = cv2.GaussianBlur(view, (0, 0), 0.6)
    return np.rint(blurred + rng.normal(0, NOISE_GREY_LEVELS, view.shape)).clip(0, 255).astype(np.uint8)
