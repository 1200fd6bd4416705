"""Two answers for one pair, and how wrong each is. The truth comes in here, after the models have run."""

import math
import time
from dataclasses import replace

import cv2
import numpy as np

from stereolive.frames import Floats, Mask, as_grey
from stereolive.render import kernels, palette
from stereolive.render.depth import draw_disparity
from stereolive.render.picture import UNKNOWN_SWATCH, Legend, Picture, Swatch, tiled
from stereolive.render.scale import DepthScale, HeldScale, Span, drawn_pixels, span_of
from stereolive.results import DisparityMap, Result
from stereolive.settings.disparity import DisparitySettings
lazy from stereolive.disparity.sgbm import sgbm_disparity  # loads numba

WRONG_PX = 2.0
SGBM_STEP_PX = 16
RIGHT, WRONG = (120, 170, 215), palette.DOUBLE
VERDICTS = np.array([palette.bgr(RIGHT), palette.bgr(WRONG)], np.uint8)
ERRORS_LEGEND = Legend(
    swatches=(Swatch(RIGHT, "Right"), Swatch(WRONG, f"Wrong by over {WRONG_PX:g} px"), UNKNOWN_SWATCH)
)


def range_around(span: Span, found: DisparityMap) -> tuple[int, int]:
    """The part of a search that holds the scene. Over all of it, SGBM could not keep up with a camera."""
    low_px = max(math.floor(span.far_px / SGBM_STEP_PX - 0.25) * SGBM_STEP_PX, found.min_disparity_px)
    high_px = math.ceil(span.near_px / SGBM_STEP_PX + 0.5) * SGBM_STEP_PX - 1
    return min(low_px, found.max_disparity_px), min(max(high_px, low_px), found.max_disparity_px)


def by_sgbm(result: Result, search_px: tuple[int, int] | None = None) -> Result:
    """With the disparity, and its time, of OpenCV's matcher on the same pair and, by default, range."""
    ours, started_s = result.disparity, time.perf_counter()
    theirs = sgbm_disparity(
        result.left, result.right, search_px or (ours.min_disparity_px, ours.max_disparity_px)
    )
    stage_ms = {"disparity": 1000 * (time.perf_counter() - started_s)}
    settings = replace(result.settings, disparity=DisparitySettings())
    return replace(result, disparity=theirs, stage_ms=stage_ms, settings=settings)


def draw_sgbm(result: Result, scale: DepthScale | None = None) -> Picture:
    """Runs OpenCV's matcher, so this view costs as much as that does."""
    both = {"Energy model": result, "OpenCV SGBM": by_sgbm(result)}
    held = HeldScale(span_of(result, scale), result)
    ours, theirs = (draw_disparity(each, held) for each in both.values())
    return tiled(
        [ours.image, theirs.image],
        [f"{name}: {each.stage_ms['disparity']:.0f} ms" for name, each in both.items()],
        legend=ours.legend,
        note=f"Energy model: {ours.note}. SGBM: {theirs.note}",
    )


class Score:
    """A result against the true disparities of its source's pair, which are NaN where unknown.

    They fit only a result that is `rectified.only_resized`.
    """

    def __init__(self, result: Result, truth_px: Floats) -> None:
        found, self._left = result.disparity, result.left
        if truth_px.shape != found.valid.shape:
            size, shrink = found.valid.shape[::-1], found.valid.shape[1] / truth_px.shape[1]
            truth_px = shrink * cv2.resize(truth_px, size, interpolation=cv2.INTER_NEAREST_EXACT)
        known = np.isfinite(truth_px)
        self._answered: Mask = known & drawn_pixels(found, result.settings.disparity.completion)
        self._wrong: Mask = self._answered & (np.abs(found.disparity_px - truth_px) > WRONG_PX)
        self.known, self.answered, self.wrong = map(np.count_nonzero, (known, self._answered, self._wrong))

    @property
    def words(self) -> str:
        if not self.known:
            return ""
        return f"{self.wrong / self.known:.1%} wrong, {1 - self.answered / self.known:.1%} unanswered"

    def draw(self) -> Picture:
        image = kernels.colourise(
            self._wrong, self._answered, (0, 1), VERDICTS, as_grey(self._left), shading=0.6
        )
        return Picture(image, ERRORS_LEGEND)
