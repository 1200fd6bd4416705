"""A recording from one model complex cell, made as a physiologist would: by counting its spikes.

The cell sees only the pixels under its receptive field. The disparity map gives the other axis of the
tuning curve, the distance of whatever is in the ring.
"""

import math

import cv2
import numpy as np

from stereolive.app.visitor.display import RING_SHARE, CellRecord, Display, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, middle_disparity_px
from stereolive.disparity.cells import POSITIONS_PX, Cell
from stereolive.frames import Floats, Image, as_grey
from stereolive.pipeline import Result
from stereolive.render import palette

# Lengths are shares of the picture's width. The field is coarse, so that a hand can find its peak.
SAMPLE_WIDTHS = 1.5 / 640
REACH_WIDTHS = 38 / 640  # of the curve, to each side of the favourite disparity
FAVOURITE_WIDTHS = 52 / 640  # above the far end of the search: roughly 70 cm for two webcams
FIELD_ROWS, FIELD_OFFSETS = 32, (-24, -12, 0, 12, 24)
CONTRAST_FLOOR = 4.0  # grey levels; below it, sensor noise must not pass for a pattern
TOP_RATE_HZ = 200.0
BINS, SHARED_BINS = 33, 1.6
RASTER_S = 0.8
FORGET_S = 10.0
MIN_DWELL_S = 0.1
EXCITED = 0.68
NORMAL_S, NEGATIVE_S = 10.0, 10.0  # without cameras, nobody is there to press a key
_CELL = Cell("normalised")


class Neuron(Exhibit):
    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._rng = np.random.default_rng(0)
        self._negative, self._age_s = False, 0.0
        self._spike_ages_s = np.empty(0)
        self._spikes, self._dwell_s = np.zeros((2, 2, BINS))
        self._favourite_widths = math.nan

    def act(self) -> None:
        self._negative, self._age_s = not self._negative, 0.0

    def _advance(self, result: Result, dt_s: float) -> Display:
        self._age_s += dt_s
        if not self.live and self._age_s > (NEGATIVE_S if self._negative else NORMAL_S):
            self.act()
        width = result.left.shape[1]
        favourite_px = self._favourite(result.disparity.min_disparity_px / width) * width
        right = cv2.bitwise_not(result.right) if self._negative else result.right
        rate = float(_CELL(_field(result.left, 0), _field(right, favourite_px)).mean())
        count = self._rng.poisson(TOP_RATE_HZ * rate * dt_s)
        ages_s = np.append(self._spike_ages_s + dt_s, self._rng.uniform(0, dt_s, count))
        self._spike_ages_s = ages_s[ages_s < RASTER_S]
        position, disparity_px = None, middle_disparity_px(result, 0.7 * RING_SHARE)
        if disparity_px is not None:
            position = 0.5 + (disparity_px - favourite_px) / (2 * REACH_WIDTHS * width)
            self._tally(position, count, dt_s)
            position = min(1.0, max(0.0, position))
        tried = self._dwell_s >= MIN_DWELL_S
        curves = np.divide(self._spikes, TOP_RATE_HZ * self._dwell_s, np.full((2, BINS), np.nan), where=tried)
        verdict = self._verdict(rate, position)
        return Display(
            {"left": result.left, "right": right, "brain-view": result.left},
            verdict,
            CellRecord(rate, self._spike_ages_s / RASTER_S, curves, self._negative, position),
            ring=verdict.colour,
        )

    def _favourite(self, far_widths: float) -> float:
        """The cell stays the same one, unless the cameras were aligned anew and disparities moved."""
        if not abs(far_widths + FAVOURITE_WIDTHS - self._favourite_widths) < REACH_WIDTHS / 4:
            self._favourite_widths = far_widths + FAVOURITE_WIDTHS
            self._spikes[:] = self._dwell_s[:] = 0
        return self._favourite_widths

    def _tally(self, position: float, count: int, dt_s: float) -> None:
        if 0 <= position < 1:
            # Neighbouring bins share each visit, so that a quick hand leaves no gaps.
            shares = np.maximum(0, 1 - abs(np.arange(BINS) + 0.5 - position * BINS) / SHARED_BINS)
            # A bin forgets only while it is visited, so the curve stays whole through a quiet hour.
            row, keep = int(self._negative), np.exp(-shares * dt_s / FORGET_S)
            self._spikes[row] = keep * self._spikes[row] + shares * count
            self._dwell_s[row] = keep * self._dwell_s[row] + shares * dt_s

    def _verdict(self, rate: float, position: float | None) -> Verdict:
        if self._negative:
            return Verdict("flipped", palette.ACCENT)
        if position is None:
            return Verdict("none")
        return Verdict("found", palette.WARNING) if rate > EXCITED else Verdict("hunting")


def _field(view: Image, shift_px: float) -> Floats:
    """Rows of retina under the cell's field, `shift_px` left of the middle, at unit contrast."""
    height, width = view.shape[:2]
    samples = len(POSITIONS_PX) + FIELD_OFFSETS[-1] - FIELD_OFFSETS[0]
    size = max(1, round(samples * SAMPLE_WIDTHS * width)), max(1, round(0.7 * RING_SHARE * height))
    patch = cv2.getRectSubPix(view, size, ((width - 1) / 2 - shift_px, (height - 1) / 2))
    rows = cv2.resize(as_grey(patch), (samples, FIELD_ROWS), interpolation=cv2.INTER_AREA).astype(np.float32)
    rows = (rows - rows.mean()) / max(float(rows.std()), CONTRAST_FLOOR)
    return np.array([rows[:, start - FIELD_OFFSETS[0] :][:, : len(POSITIONS_PX)] for start in FIELD_OFFSETS])
