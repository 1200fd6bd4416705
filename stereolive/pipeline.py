"""One pair in, all three models out. Synchronous: threads and clocks belong to the callers."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from stereolive.disparity import EnergyStereo
from stereolive.disparity.order import order_evidence
from stereolive.frames import RawPair, Untimed, as_grey, checked_bgr
from stereolive.fusion import FusionStage, Rivalry, conflict_map
from stereolive.results import DisparityMap, Electrode, Result
from stereolive.rig import Calibration, Rectified, Rectifier
from stereolive.rig.camera import size_of
from stereolive.rig.pixel_shape import as_calibrated
from stereolive.rig.warp import working_scale
from stereolive.settings import Settings
from stereolive.settings.rig import MIN_MEGAPIXELS
from stereolive.skew import SkewCompensator
from stereolive.unmixing import UnmixingStage

UNTIMED_STEP_S = 1 / 30
POINT_PX = 4  # around a chosen pixel


class Pipeline:
    """Rectification, disparity, unmixing and fusion, with their state between frames.

    Parameters
    ----------
    live
        Align in the background, never delaying a frame. Otherwise every run gives the same numbers.

    Attributes
    ----------
    wanted_shrink
        Lower it to work at that share of the settings' width. Settings in pixels mean the same depths.
    electrode
        Set it, and each result's `cells` holds what the matcher's cells did there.
    pinned
        Set it to other settings, and each result's `pinned` is what they make of the same pair.
    """

    def __init__(
        self, calibration: Calibration | None = None, settings: Settings | None = None, *, live: bool = False
    ) -> None:
        self.settings = settings or Settings()
        self.rectifier = Rectifier(calibration, self.settings.rig, live=live, judge=order_evidence)
        self.unmixing = UnmixingStage(self.settings.unmixing)
        self.fusion = FusionStage(self.settings.fusion)
        self.rivalry = Rivalry(np.random.default_rng(0))
        self.wanted_shrink = self._shrink = 1.0
        self.electrode: Electrode | None = None
        self.pinned: Settings | None = None
        self._live = live
        self._twin: Pipeline | None = None  # runs the pinned settings
        self._skew = SkewCompensator()
        self._stereo = EnergyStereo()
        self._stereo_key: object = None
        self._last: RawPair | None = None
        self._found: DisparityMap | None = None

    def configure(self, settings: Settings) -> None:
        """Use these settings from the next frame on, keeping what the models have learned."""
        self.settings = settings
        self.rectifier.configure(settings.rig)
        self.unmixing.configure(settings.unmixing)
        self.fusion.configure(settings.fusion)

    def reset(self) -> None:
        """Forget the past frames, but not how the cameras are aligned."""
        self._reset_to_disparity()
        self._reset_after_disparity()

    def process(self, pair: RawPair) -> Result:
        """Advance every model to the pair's time. Time that runs backwards counts as a restart.

        Raises `ValueError`, and changes nothing, unless both pictures are uint8, and grey or BGR.
        """
        return self.begin(pair)()

    def begin(self, pair: RawPair) -> Callable[[], Result]:
        """`process` as far as disparity. Gives the rest, for one other thread to run once, in order."""
        pair = as_calibrated(pair, self.rectifier.calibration)
        pair = replace(pair, left=checked_bgr(pair.left, "left"), right=checked_bgr(pair.right, "right"))
        if isinstance(pair.time_s, Untimed | None):
            pair = replace(pair, time_s=self._last.time_s + UNTIMED_STEP_S if self._last else 0.0)
        dt_s = pair.time_s - self._last.time_s if self._last else 0.0
        if restart := pair.restart or not 0 <= dt_s < math.inf:
            self._reset_to_disparity()
            dt_s = 0.0
        stage_ms: dict[str, float] = {}
        with _timed(stage_ms, "rectify"):
            pair = self._skew.update(pair)
        finish = self._begin(pair, dt_s, stage_ms, restart=restart)
        self._last = pair
        return finish

    def recompute(self) -> Result | None:
        """The last pair under the current settings, without advancing time."""
        return self._begin(self._last, 0.0, {})() if self._last else None

    def settle_distance(self, x_px: int, y_px: int, distance_m: float) -> None:
        """Set the cameras' sideways turn by how far ahead one pixel of the latest result is.

        It holds from the next result on. Raises `CalibrationError`, with the cause, if it cannot help.
        """
        around = tuple(
            slice(max(0, round(at) - POINT_PX), max(0, round(at) + POINT_PX + 1)) for at in (y_px, x_px)
        )
        found = self._found
        measured_px = found.disparity_px[around][found.valid[around]] if found else np.empty(0)
        disparity_px = float(np.median(measured_px)) if len(measured_px) else math.nan
        self.rectifier.settle_distance(x_px, y_px, disparity_px, distance_m)

    def perceive(
        self,
        rectified: Rectified,
        found: DisparityMap,
        dt_s: float,
        stage_ms: dict[str, float],
        time_s: float = 0.0,
    ) -> Result:
        """Run the models that follow disparity, adding their times to `stage_ms`."""
        with _timed(stage_ms, "unmixing"):
            left, right = as_grey(rectified.left), as_grey(rectified.right)
            unmixed = self.unmixing.update(left, right, dt_s)
        with _timed(stage_ms, "fusion"):
            fused = self.fusion.update(left, right, found.disparity_px, found.valid, dt_s, self._shrink)
            conflict = conflict_map(rectified, found.valid, fused)
            dominance = self.rivalry.update(unmixed.sources[0], unmixed.sources[1], dt_s, conflict.max())
        return Result(
            rectified,
            found,
            unmixed,
            fused,
            conflict,
            dominance,
            self.settings,
            time_s,
            dt_s,
            stage_ms,
            self._shrink,
        )

    def _reset_to_disparity(self) -> None:
        self._last = None
        self.rectifier.restart()
        self._skew.reset()
        self._stereo.reset()

    def _reset_after_disparity(self) -> None:
        self.unmixing.reset()
        self.fusion.reset()
        self.rivalry.reset()
        if self._twin:
            self._twin.reset()

    def _begin(
        self, pair: RawPair, dt_s: float, stage_ms: dict[str, float], *, restart: bool = False
    ) -> Callable[[], Result]:
        with _timed(stage_ms, "rectify"):
            self._fit_size(pair)
            chosen = pair.order_chosen or self.settings.source.swap is not None
            rectified = self.rectifier.process(replace(pair, order_chosen=chosen), dt_s)
        found = self._see(rectified, dt_s, stage_ms)
        cells = self._stereo.record(found, self.electrode) if self.electrode else None

        def finish() -> Result:
            if restart:
                self._reset_after_disparity()
            result = self.perceive(rectified, found, dt_s, stage_ms, pair.time_s)
            return replace(result, cells=cells, pinned=self._as_pinned(pair, result))

        return finish

    def _as_pinned(self, pair: RawPair, result: Result) -> Result | None:
        """Only settings that differ cost anything, and the views are shared unless the rig's do."""
        if self.pinned is None or self.pinned == self.settings:
            self._twin = None
            return result if self.pinned else None
        twin = self._twin
        if twin is None or twin.settings != self.pinned:
            twin = self._twin = Pipeline(self.rectifier.calibration, self.pinned, live=self._live)
        twin.wanted_shrink, twin._shrink = self.wanted_shrink, self._shrink
        if self.pinned.rig != self.settings.rig:
            return twin._begin(pair, result.dt_s, {})()
        stage_ms: dict[str, float] = {}
        found = twin._see(result.rectified, result.dt_s, stage_ms)
        return twin.perceive(result.rectified, found, result.dt_s, stage_ms, pair.time_s)

    def _see(self, rectified: Rectified, dt_s: float, stage_ms: dict[str, float]) -> DisparityMap:
        with _timed(stage_ms, "disparity"):
            self._found = self._match(rectified, dt_s)
        return self._found

    def _fit_size(self, pair: RawPair) -> None:
        rig, self._shrink = self.settings.rig, 1.0
        if self.wanted_shrink < 1:
            size = size_of(pair.left)
            full = working_scale(size, rig.max_megapixels)
            megapixels = max(size[0] * size[1] * (full * self.wanted_shrink) ** 2 / 1e6, MIN_MEGAPIXELS)
            if (shrink := working_scale(size, megapixels) / full) < 1:
                rig, self._shrink = replace(rig, max_megapixels=megapixels), shrink
        self.rectifier.configure(rig)

    def _match(self, rectified: Rectified, dt_s: float) -> DisparityMap:
        wanted = self.settings.disparity
        far, near = (
            px and round(px * self._shrink) for px in (wanted.min_disparity_px, wanted.max_disparity_px)
        )
        low, high = _search_px(far, near, rectified.search_px)
        key = (replace(wanted, completion="shown"), low, high, rectified.revision)  # that one is only drawn
        if key != self._stereo_key:
            self._stereo_key = key
            self._stereo = EnergyStereo.of(wanted, low, high)
        if rectified.coverage is None:
            return self._stereo.update(rectified.left, rectified.right, dt_s)
        found = self._stereo.update(*rectified.coverage.filled(rectified.left, rectified.right), dt_s)
        # What only the left camera covers cannot be measured, but may still be completed.
        unseen = found.valid > rectified.coverage.both(found.disparity_px)
        found.valid[unseen] = found.confidence[unseen] = False
        return replace(found, shown=found.shown & rectified.coverage.left)


@contextmanager
def _timed(stage_ms: dict[str, float], stage: str) -> Iterator[None]:
    start_s = time.perf_counter()
    yield
    stage_ms[stage] = stage_ms.get(stage, 0.0) + 1000 * (time.perf_counter() - start_s)


def _search_px(low: int | None, high: int | None, placed_px: tuple[int, int]) -> tuple[int, int]:
    """The user's ends of the search, with a missing one taken from where the scene placed it."""
    span = placed_px[1] - placed_px[0]
    if low is None:
        low = placed_px[0] if high is None or high > placed_px[0] else high - span
    return low, low + span if high is None else high
