"""Two parallel cameras, and the things they can draw with exactly known disparity.

The world is in metres: x to the right, y up from the floor, z away from the left camera.
Things are drawn from far to near, each over the last.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from stereolive.frames import Floats, Image
from stereolive.stimuli.paint import Sheet, lay_over

type Vector = tuple[float, float, float] | Floats
type Window = tuple[slice, slice]

LEFT, RIGHT = 0, 1
EYE_HEIGHT_M = 0.95
_PITCH = math.radians(6)
_WORLD_TO_CAMERA = np.array(
    [[1, 0, 0], [0, -math.cos(_PITCH), -math.sin(_PITCH)], [0, -math.sin(_PITCH), math.cos(_PITCH)]]
)


@dataclass(frozen=True)
class Cameras:
    """A rectified pair, tipped a little toward the floor, with principal points at the centre."""

    size: tuple[int, int]
    focal_px: float
    baseline_m: float

    @classmethod
    def framing(cls, size: tuple[int, int]) -> Self:
        """Never see more than the 4:3 view, and keep disparities the same share of the width."""
        framed_px = max(size[0], size[1] * 4 / 3)
        return cls(size, 0.875 * framed_px, 0.09 * size[0] / framed_px)

    @cached_property
    def projection(self) -> Floats:
        centre_x, centre_y = ((side - 1) / 2 for side in self.size)
        lens = np.array([[self.focal_px, 0, centre_x], [0, self.focal_px, centre_y], [0, 0, 1]])
        return lens @ _WORLD_TO_CAMERA

    def project(self, point: Vector, eye: int) -> Floats:
        """(column × depth, row × depth, depth)."""
        return self.projection @ np.subtract(point, (eye * self.baseline_m, EYE_HEIGHT_M, 0))

    def window(self, corners_px: Floats) -> Window | None:
        """The rows and columns that hold these corners, or None if they are out of view."""
        x0, y0 = np.maximum(np.floor(corners_px.min(axis=0)) - 1, 0).astype(int)
        x1, y1 = np.minimum(np.ceil(corners_px.max(axis=0)) + 2, self.size).astype(int)
        return (slice(y0, y1), slice(x0, x1)) if x0 < x1 and y0 < y1 else None


def ahead(x_m: float, up_m: float, depth_m: float) -> Floats:
    """The world point that lies this far beside, above and along the left camera's axis."""
    return _WORLD_TO_CAMERA.T @ (x_m, -up_m, depth_m) + (0, EYE_HEIGHT_M, 0)


def _warp(texture: Image, unit_to_px: Floats, window: Window) -> Image:
    """The part of a view inside `window`, of a texture whose unit square lands by `unit_to_px`."""
    (rows, columns), (height, width) = window, texture.shape[:2]
    to_unit = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    matrix = np.array([[1, 0, -columns.start], [0, 1, -rows.start], [0, 0, 1]]) @ unit_to_px @ to_unit
    size = (columns.stop - columns.start, rows.stop - rows.start)
    if matrix[2, :2].any():
        return cv2.warpPerspective(texture, matrix, size)
    return cv2.warpAffine(texture, matrix[:2] / matrix[2, 2], size)


def _corners_px(unit_to_px: Floats) -> Floats:
    corners = unit_to_px @ np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
    return (corners[:2] / corners[2]).T


@dataclass(frozen=True, eq=False)
class Quad:
    """A flat, textured parallelogram: its top left corner and the two edges that leave it."""

    sheet: Sheet
    corner: Vector
    across: Vector
    down: Vector

    def _unit_to_px(self, cameras: Cameras, eye: int) -> Floats:
        edges = cameras.projection @ np.column_stack([self.across, self.down])
        return np.column_stack([edges, cameras.project(self.corner, eye)])

    def draw(self, views: list[Image], cameras: Cameras) -> None:
        texture = None
        for eye, view in enumerate(views):
            unit_to_px = self._unit_to_px(cameras, eye)
            corners = _corners_px(unit_to_px)
            if window := cameras.window(corners):
                texture = self._texture(corners) if texture is None else texture
                lay_over(view[window], _warp(texture, unit_to_px, window))

    def _texture(self, corners_px: Floats) -> Image:
        """The sheet, reduced along any edge where it has so much detail that it would alias."""
        pixels = self.sheet.pixels
        lengths = np.linalg.norm(corners_px[[1, 3, 2, 3]] - corners_px[[0, 2, 0, 1]], axis=1)
        shown, held = lengths.reshape(2, 2).max(axis=1), np.array(pixels.shape[1::-1])
        if (held < 1.5 * shown).all():
            return pixels
        size = np.clip(1.2 * shown, 2, held).astype(int)
        return cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)

    def mark(self, truth_px: Floats, cameras: Cameras) -> None:
        """Write this panel's disparity wherever it covers the left view."""
        unit_to_px = self._unit_to_px(cameras, LEFT)
        if window := cameras.window(_corners_px(unit_to_px)):
            covered = _warp(cv2.extractChannel(self.sheet.pixels, 3), unit_to_px, window) > 127
            # The last row of the inverse homography gives 1 / depth.
            slope = np.linalg.inv(unit_to_px)[2] * cameras.focal_px * cameras.baseline_m
            rows, columns = np.ogrid[window]
            np.copyto(truth_px[window], slope[0] * columns + (slope[1] * rows + slope[2]), where=covered)


class Solid:
    """A rounded thing that always faces the cameras: a drawing in metres, puffed out and lit.

    Each eye's picture of it is made once, for `depth_m`, so moving it costs one small warp an eye.
    Its bulge keeps the same share of its disparity at other depths; `mark` reports just that.
    """

    def __init__(self, sheet: Sheet, baseline_m: float, depth_m: float, *, gloss: float = 0.25) -> None:
        self.size_m = sheet.size
        self.outline = cv2.extractChannel(sheet.pixels, 3)
        bulge_px = _puffed(self.outline)
        sheet.shade(_lighting(bulge_px, gloss))
        shift_px = bulge_px * (baseline_m / depth_m)
        self.shift_m = shift_px / sheet.px_per_unit
        self._sizes = [(sheet.pixels, _seen_from_right(sheet.pixels, shift_px))]

    def pictures(self, width_px: float) -> tuple[Image, Image]:
        """Both eyes' pictures, at the smallest stored size that is at least `width_px` wide."""
        level = max(0, math.floor(math.log(self.outline.shape[1] / max(width_px, 8), 1.3)))
        while len(self._sizes) <= level:
            scale = 1.3 ** -len(self._sizes)
            left, right = (
                cv2.resize(
                    each,
                    np.ceil(np.multiply(each.shape[1::-1], scale)).astype(int).tolist(),
                    interpolation=cv2.INTER_AREA,
                )
                for each in self._sizes[0]
            )
            self._sizes.append((left, right))
        return self._sizes[level]

    def at(self, centre: Vector, tilt_deg: float = 0.0) -> Placed:
        return Placed(self, centre, tilt_deg)


@dataclass(frozen=True, eq=False)
class Placed:
    """A solid at a point of the world."""

    solid: Solid
    centre: Vector
    tilt_deg: float

    def _unit_to_px(self, cameras: Cameras, eye: int) -> Floats:
        x, y, depth_m = cameras.project(self.centre, eye)
        width, height = (side * cameras.focal_px / depth_m for side in self.solid.size_m)
        # Leaning is a shear along the rows: a turn would tip the bulge's disparity out of its row.
        lean = -height * math.tan(math.radians(self.tilt_deg))
        return np.array(
            [
                [width, lean, x / depth_m - (width + lean) / 2],
                [0, height, y / depth_m - height / 2],
                [0, 0, 1],
            ]
        )

    def draw(self, views: list[Image], cameras: Cameras) -> None:
        for eye, view in enumerate(views):
            unit_to_px = self._unit_to_px(cameras, eye)
            if window := cameras.window(_corners_px(unit_to_px)):
                lay_over(view[window], _warp(self.solid.pictures(unit_to_px[0, 0])[eye], unit_to_px, window))

    def mark(self, truth_px: Floats, cameras: Cameras) -> None:
        unit_to_px = self._unit_to_px(cameras, LEFT)
        if window := cameras.window(_corners_px(unit_to_px)):
            px_per_m = cameras.focal_px / cameras.project(self.centre, LEFT)[2]
            disparity_px = (cameras.baseline_m + _warp(self.solid.shift_m, unit_to_px, window)) * px_per_m
            covered = _warp(self.solid.outline, unit_to_px, window) > 127
            np.copyto(truth_px[window], disparity_px, where=covered)


def _puffed(outline: Image) -> Floats:
    """Height in pixels of a cushion with this outline; a disc becomes a ball."""
    inside = cv2.distanceTransform((outline > 127).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = float(inside.max())
    height = cv2.sqrt(np.maximum(inside * (2 * radius - inside), 0))
    side = 2 * round(radius / 12) + 1
    return cv2.blur(cv2.blur(height, (side, side)), (side, side))


def _lighting(bulge_px: Floats, gloss: float) -> Floats:
    """Brightness under a lamp above and to the left of the cameras."""
    down, across = np.gradient(bulge_px)
    facing = np.maximum(0, (0.45 * across + 0.55 * down + 0.7) / np.sqrt(across**2 + down**2 + 1))
    return 0.55 + 0.56 * facing + gloss * np.maximum(facing, 0.5) ** 24


def _seen_from_right(left: Image, shift_px: Floats) -> Image:
    """Move each pixel `shift_px` to the left, solving for where each new pixel came from."""
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in shift_px.shape[::-1]))
    source = columns
    for _ in range(4):
        source = columns + cv2.remap(shift_px, source, rows, cv2.INTER_LINEAR)
    return cv2.remap(left, source, rows, cv2.INTER_LINEAR)
