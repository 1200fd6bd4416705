"""From raw frames to rectified views at a working size, in at most one interpolation an eye."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from stereolive.frames import Floats, Image, Mask
from stereolive.rig.camera import Size, resizing, size_of
from stereolive.rig.correction import NO_CORRECTION, ViewChange, frame_units_to_px, move_matches
from stereolive.rig.rectification import Eye, Rectification

# Bilinear interpolation aliases when it shrinks by more than this; exact halving does the rest.
MILDEST_SHRINK = 0.7


def working_scale(size: Size, max_megapixels: float) -> float:
    """How much to shrink a frame. A power of two is preferred: it averages exactly, and fastest."""
    fitting = math.sqrt(max_megapixels * 1e6 / (size[0] * size[1])) + 1e-9  # an exact quarter must halve
    if fitting >= 1:
        return 1.0
    halved = 2.0 ** math.floor(math.log2(fitting))
    return (
        halved if halved >= MILDEST_SHRINK * fitting else math.floor(fitting * size[0]) / size[0] or fitting
    )


@dataclass(frozen=True, eq=False)
class Coverage:
    """The pixels of each view that its own camera covers. The rest are blank margins."""

    left: Mask
    right: Mask
    _sampled_limits_px: dict[tuple[int, int], list[Floats]] = field(
        default_factory=dict, init=False, repr=False
    )

    def both(self, disparity_px: Floats | float) -> Mask:
        """The left view's pixels that both cameras cover, at one disparity or at each one's own.

        A map of them may be smaller than the view, by nearest-neighbour sampling.
        """
        if not np.ndim(disparity_px):
            disparity_px = np.full(self.left.shape, disparity_px, np.float32)
        height, width = np.shape(disparity_px)
        if (height, width) not in self._sampled_limits_px:
            self._sampled_limits_px[height, width] = [
                cv2.resize(limit_px, (width, height), interpolation=cv2.INTER_NEAREST)
                for limit_px in self._limits_px()
            ]
        return cv2.inRange(np.asarray(disparity_px), *self._sampled_limits_px[height, width]) > 0

    def filled(self, left: Image, right: Image) -> tuple[Image, Image]:
        """BGR views whose margins repeat the nearest covered pixel: an edge would match as a surface."""
        views = left.copy(), right.copy()
        for view, (margin, nearest) in zip(views, self._margins, strict=True):
            pixels = view.reshape(-1).view("V3")
            pixels[margin] = pixels[nearest]
        return views

    @cached_property
    def _margins(self) -> list[tuple[np.ndarray, np.ndarray]]:
        margins = []
        for covered in (self.left, self.right):
            # The outermost covered pixels are blended with the black beyond them.
            blank = cv2.dilate((~covered).view(np.uint8), np.ones((3, 3), np.uint8), borderValue=[1])
            _, labels = cv2.distanceTransformWithLabels(blank, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
            margin, inside = np.flatnonzero(blank), np.flatnonzero(blank == 0)
            margins.append((margin, inside[labels.take(margin).astype(int) - 1] if inside.size else margin))
        return margins

    def _limits_px(self) -> Floats:
        """For each left pixel, the least and most disparity that the right row's longest stretch covers."""
        columns = np.arange(self.right.shape[1], dtype=np.float32)
        lengths = columns - np.maximum.accumulate(np.where(self.right, -1, columns), axis=1)
        last = lengths.argmax(axis=1, keepdims=True).astype(np.float32)
        least_px = columns - last - 0.5
        most_px = least_px + lengths.max(axis=1, keepdims=True)
        return np.array([least_px, np.where(self.left & (most_px > least_px), most_px, -np.inf)], np.float32)


class Warp:
    """The maps for one rectification, correction and scale. Safe to share between threads."""

    def __init__(
        self, rectification: Rectification, correction: ViewChange = NO_CORRECTION, scale: float = 1.0
    ) -> None:
        self.rectification, self.correction, self.scale = rectification, correction, scale
        width, height = (max(1, int(length * scale + 1e-6)) for length in rectification.size)
        self.size = width, height
        self.shrinking = resizing(scale, scale)
        self._eyes = [
            _EyeWarp(eye, self.shrinking @ homography, self.size)
            for eye, homography in zip(
                correction.eyes(rectification),
                correction.homographies(rectification.size),
                strict=True,
            )
        ]
        self.only_resizes = not rectification.exchanged and all(eye.only_resizes for eye in self._eyes)
        self.max_reduction = 2 ** min(eye.halvings for eye in self._eyes)
        coverage = Coverage(*(eye.covered for eye in self._eyes))
        self.coverage = None if coverage.left.all() and coverage.right.all() else coverage

    def apply(self, first: Image, second: Image) -> tuple[Image, Image]:
        """The left and right views. A frame that needs nothing is returned itself.

        The frames may have been halved already, with no loss up to `max_reduction`.
        """
        left, right = (second, first) if self.rectification.exchanged else (first, second)
        return self._eyes[0].apply(left), self._eyes[1].apply(right)

    def locate(self, matches_px: Floats) -> Floats:
        """Matches between these views, in frame units as they lie before the correction."""
        from_px = np.linalg.inv(self.shrinking @ frame_units_to_px(self.rectification.size))
        return self.correction.restore(move_matches(matches_px, from_px, from_px))


class _EyeWarp:
    def __init__(self, eye: Eye, after: Floats, size: Size) -> None:
        to_view = after @ eye.matrix @ eye.rotation
        camera = eye.camera
        assert camera.size
        (width, height), matrix = camera.size, camera.matrix
        shrink = after[0, 0] * eye.matrix[0, 0] / matrix[0, 0]
        self.halvings = 0
        while shrink < MILDEST_SHRINK and min(width, height) > 1:
            width, height, matrix = width // 2, height // 2, resizing(0.5, 0.5) @ matrix
            shrink, self.halvings = shrink * 2, self.halvings + 1

        self._halved_size = width, height
        self._maps: tuple[np.ndarray, np.ndarray] | None = None
        self.covered: Mask = np.ones(size[::-1], bool)
        self.only_resizes = not camera.distorts and np.allclose(
            to_view, resizing(after[0, 0], after[0, 0]) @ camera.matrix, atol=1e-6
        )
        if (width, height) == size and not camera.distorts and np.allclose(to_view, matrix, atol=1e-6):
            return
        build = (cv2.fisheye if camera.model == "fisheye" else cv2).initUndistortRectifyMap
        whole_px, fractions = self._maps = build(
            matrix, camera.distortion, to_view, np.eye(3), size, cv2.CV_16SC2
        )
        self.covered = (
            cv2.remap(np.ones((height, width), np.uint8), whole_px, fractions, cv2.INTER_LINEAR) > 0
        )

    def apply(self, frame: Image) -> Image:
        if frame.shape[1] < self._halved_size[0]:
            frame = cv2.resize(frame, self._halved_size)
        while frame.shape[1] >= 2 * self._halved_size[0]:
            width, height = (length // 2 for length in size_of(frame))
            frame = cv2.resize(
                frame[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
            )
        return frame if self._maps is None else cv2.remap(frame, *self._maps, cv2.INTER_LINEAR)
