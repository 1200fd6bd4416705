"""What the models say of one place in the scene, and of a slow ramp of disparity."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from stereolive.frames import Floats
from stereolive.render.scale import drawn_pixels
from stereolive.results import UNKNOWN, Result
lazy from stereolive.disparity import tuning_curves
lazy from stereolive.fusion import FusionFilter, hysteresis_loop

if TYPE_CHECKING:  # a dataclass would load a lazy import
    from stereolive.disparity import TuningCurves

RAMP_ARCMIN_PER_S = 20.0
RAMP_PEAK_ARCMIN = {"lines": 120.0, "dots": 200.0}
RAMP_RUNS = 9
FIXATION_RADIUS_PX = 4


@dataclass(frozen=True, eq=False)
class Reading:
    """One pixel of the left view. What is not known there is None."""

    x: int
    y: int
    disparity_px: float | None
    origin: Literal["measured", "completed", "guessed"]  # of the disparity; only a partial model guesses
    distance_m: float | None
    uncertainty_m: float  # 0 unless the distance rests on a refit
    confidence: float
    p_fused: float | None
    curves: TuningCurves


@dataclass(frozen=True, eq=False)
class RampLoop:
    """The median of a few runs out and back. A limit that most runs never reach is NaN."""

    disparity_arcmin: Floats
    p_fused: Floats
    breakaway_arcmin: float
    refusion_arcmin: float


def read(result: Result, across: float, down: float) -> Reading:
    """The reading at these fractions of the scene's width and height."""
    found, fusion, geometry = result.disparity, result.fusion, result.rectified.geometry
    y, x = _index(found.valid, across, down)
    cells = result.settings.disparity
    known = drawn_pixels(found, cells.completion)[y, x]
    disparity_px = float(found.disparity_px[y, x]) if known else None
    distance_m, uncertainty_m = None, 0.0
    if geometry and disparity_px is not None:
        distance_m = float(geometry.depth_m(found.disparity_px[y : y + 1, x : x + 1]).item())
        uncertainty_m = float(geometry.uncertainty_m(disparity_px))
        distance_m = distance_m if 0 < distance_m < math.inf else None
    region = _index(fusion.state, across, down)
    p_fused = None if fusion.state[region] == UNKNOWN else float(fusion.p_fused[region])
    search_px = found.min_disparity_px, found.max_disparity_px
    curves = tuning_curves(
        result.left, result.right, x, y, search_px, cells.variant, cells.pooling, cells.scales
    )
    return Reading(
        x,
        y,
        disparity_px,
        ("measured" if found.valid[y, x] else "completed") if cells.is_whole else "guessed",
        distance_m,
        uncertainty_m,
        float(found.confidence[y, x]),
        p_fused,
        curves,
    )


def fixation_px(result: Result, across: float, down: float) -> float | None:
    """The disparity drawn around a click, or None where there is none."""
    found, radius = result.disparity, FIXATION_RADIUS_PX
    y, x = _index(found.valid, across, down)
    around = np.s_[max(0, y - radius) : y + radius + 1, max(0, x - radius) : x + radius + 1]
    known_px = found.disparity_px[around][drawn_pixels(found, result.settings.disparity.completion)[around]]
    return float(np.median(known_px)) if known_px.size else None


def ramp_loop(result: Result) -> RampLoop:
    """The hysteresis of the fusion filter under this result's settings."""
    settings = result.settings.fusion
    return _ramp_loop(settings.preset, settings.switch_rate_hz, settings.noise_arcmin)


@lru_cache(maxsize=1)
def _ramp_loop(preset: Literal["lines", "dots"], switch_rate_hz: float, noise_arcmin: float) -> RampLoop:
    loop = hysteresis_loop(
        FusionFilter((1, RAMP_RUNS), preset=preset, switch_rate_hz=switch_rate_hz),
        peak_arcmin=RAMP_PEAK_ARCMIN[preset],
        speed_arcmin_per_s=RAMP_ARCMIN_PER_S,
        noise_arcmin=noise_arcmin,
    )
    limits = (float(np.sort(runs)[RAMP_RUNS // 2]) for runs in (loop.breakaway_arcmin, loop.refusion_arcmin))
    start = int(np.argmax(loop.disparity_arcmin > 0))
    return RampLoop(loop.disparity_arcmin[start:], np.median(loop.p_fused[start:], axis=1), *limits)


def _index(array: Floats, across: float, down: float) -> tuple[int, int]:
    return int(down * array.shape[0]), int(across * array.shape[1])
