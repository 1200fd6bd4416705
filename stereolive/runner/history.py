"""The last seconds of the models' state, in a ring of fixed size, for the plots."""

from dataclasses import dataclass

import numpy as np

from stereolive.frames import Floats
from stereolive.runner.state import Frame

SPAN_S = 15.0
SAMPLES = 240


@dataclass(frozen=True, eq=False)
class Trace:
    """Oldest first. NaN marks what was not measured, and each seek, loop or interruption."""

    age_s: Floats  # negative, and 0 for the newest
    p_fused: Floats  # of one region
    disparity_arcmin: Floats  # of that region, from fixation
    fused_share: Floats  # of all the measured regions
    crosstalk_db: Floats

    def crossing_arcmin(self, *, fusing: bool) -> float | None:
        """The size of the disparity when the region last re-fused, or last broke away."""
        before, after = self.p_fused[:-1], self.p_fused[1:]
        crossed = (before <= 0.5) & (after > 0.5) if fusing else (before > 0.5) & (after <= 0.5)
        sizes = np.abs(self.disparity_arcmin[1:][crossed])
        return float(sizes[-1]) if sizes.size and np.isfinite(sizes[-1]) else None


class History:
    """Keeps every region, so that pointing anywhere shows that place's past at once."""

    def __init__(self) -> None:
        self._last: Frame | None = None
        self._start((1, 1))

    def add(self, frame: Frame) -> None:
        from stereolive.fusion import FUSED, UNKNOWN

        last, fusion = self._last, frame.result.fusion
        if last is None or last.stream != frame.stream:
            self._start(fusion.p_fused.shape)
        elif last.run != frame.run:
            self._advance()
            self._advance()
        else:
            self._now_s += max(0.0, frame.result.time_s - last.result.time_s)
            # The newest sample is overwritten until it is far enough from the one before.
            if self._times_s[self._head] - self._times_s[self._head - 1] >= SPAN_S / SAMPLES or self._fresh:
                self._advance()
                self._fresh = False
        self._last, head = frame, self._head
        known = fusion.state != UNKNOWN
        measured = np.count_nonzero(known)
        crosstalk_db = frame.result.unmixing.crosstalk_db
        self._times_s[head] = self._now_s
        self._regions[head, 0] = np.where(known, fusion.p_fused, np.nan)
        self._regions[head, 1] = fusion.disparity_arcmin
        self._totals[head, 0] = np.count_nonzero(fusion.state == FUSED) / measured if measured else np.nan
        self._totals[head, 1] = np.nan if crosstalk_db is None else crosstalk_db

    def trace(self, across: float, down: float) -> Trace:
        """The past at these fractions of the scene's width and height."""
        order = np.roll(np.arange(SAMPLES), -self._head - 1)
        order = order[self._times_s[order] >= self._now_s - SPAN_S]
        rows, columns = self._regions.shape[2:]
        region = self._regions[order, :, int(down * rows), int(across * columns)]
        return Trace(self._times_s[order] - self._now_s, *region.T, *self._totals[order].T)

    def _start(self, grid_shape: tuple[int, ...]) -> None:
        self._head, self._now_s, self._fresh = 0, 0.0, True
        self._times_s = np.full(SAMPLES, np.nan)
        self._regions = np.full((SAMPLES, 2, *grid_shape), np.nan, np.float32)
        self._totals = np.full((SAMPLES, 2), np.nan, np.float32)

    def _advance(self) -> None:
        self._head, self._fresh = (self._head + 1) % SAMPLES, True
        self._times_s[self._head] = self._now_s
        self._regions[self._head] = self._totals[self._head] = np.nan
