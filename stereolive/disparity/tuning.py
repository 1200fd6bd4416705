"""What is searched, and how the cells adapt to a pair's noise and row error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from stereolive.disparity._kernels import energy, gabor
from stereolive.disparity._kernels.layout import BLOCK, CELL_PX, MAX_CANDIDATES, rounded_up
from stereolive.disparity._kernels.pooling import HALVING_EDGE
from stereolive.disparity.variants import VARIANTS
from stereolive.errors import SettingsError
from stereolive.frames import Floats
from stereolive.settings.disparity import Variant

# For each scale, finest first: the semi-saturation constant in grey levels, and how it grows with noise.
FLOORS, FLOORS_PER_NOISE = (0.45, 0.5, 2.1), (4.2, 0.6, 1.4)
# Each scale's share of the highest cost, where the finest fields see nothing and where they see well.
BLANK_SHARES, SHARP_SHARES = (0.085, 0.155, 0.09), (0.68, 0.115, 0.015)
UNSEEN_SHARE = 0.8  # a partner outside the picture is worse than a match, and better than a clash


@dataclass(frozen=True)
class Search:
    """A picture's size, and the part of the asked range that can match within it."""

    height: int
    width: int
    low_px: int
    high_px: int

    @classmethod
    def within(cls, height: int, width: int, low_px: int, high_px: int) -> Self:
        # A range wholly beyond the picture keeps its nearest end, where nothing will match.
        search = cls(
            height, width, min(max(low_px, 1 - width), high_px), max(min(high_px, width - 1), low_px)
        )
        if search.count > MAX_CANDIDATES:
            raise SettingsError(
                f"{low_px} to {high_px} px is over {MAX_CANDIDATES} disparities. "
                "Narrow the range or reduce the images."
            )
        return search

    @property
    def rows(self) -> int:
        return -(-self.height // CELL_PX)

    @property
    def cells(self) -> int:
        return -(-self.width // CELL_PX)

    @property
    def count(self) -> int:
        return self.high_px - self.low_px + 1

    @property
    def lanes(self) -> int:
        return rounded_up(self.count, BLOCK)

    @property
    def is_large(self) -> bool:
        """Whether a scout pays. In a smaller problem it costs what it saves, and misses too much."""
        return self.width >= 900 and self.height >= 200 and self.lanes >= 4 * BLOCK

    @property
    def stored_lanes(self) -> int:
        """An odd number of blocks keeps narrow spans from crowding into one part of the cache."""
        return self.lanes | BLOCK * self.is_large


@dataclass(frozen=True, eq=False)
class Tuning:
    variant_index: int
    eyes: Floats  # a row for each eye, as gabor.respond reads it
    weights: Floats  # as energy.cell_costs reads them
    prices: Floats  # as pooling reads them, for the finest level and for the others
    noise: float  # an SD in grey levels

    @property
    def row_error_px(self) -> float:
        return float(self.eyes[1, gabor.SHIFT])


def adapt(variant: Variant, pooling: bool, noise: float, row_error: Floats, scales: int) -> Tuning:
    """Noise, in grey levels, must pass neither for contrast nor for an edge."""
    eyes = np.zeros((2, gabor.FLOORS + gabor.SCALES), np.float32)
    eyes[1, : gabor.NORMALISE] = row_error
    eyes[:, gabor.NORMALISE] = 1
    eyes[:, gabor.FLOORS :] = np.hypot(FLOORS, np.multiply(FLOORS_PER_NOISE, noise))
    prices = np.array([[13, 98, 8, 5.6 + 1.4 * noise], [8, 60, 13, 6.6 + 1.4 * noise]], np.float32)
    prices[:, :HALVING_EDGE] *= pooling
    return Tuning(VARIANTS.index(variant), eyes, _scale_weights(variant, scales), prices, noise)


@cache
def _scale_weights(variant: Variant, scales: int) -> Floats:
    """A row for each contrast of the finest fields: each scale's weight, then an unseen partner's cost."""
    sharp = np.linspace(0, 1, energy.FULL_CONTRAST + 1)[:, None] ** 1.6
    shares = (1 - sharp) * BLANK_SHARES + sharp * SHARP_SHARES
    kept = shares * (np.arange(gabor.SCALES) < scales)
    shares = kept * (shares.sum(axis=1) / kept.sum(axis=1))[:, None]
    full_sums = np.diff(energy.FIRST_SUBUNITS) * energy.SATURATION / 2**energy.SUM_SHIFT
    weights = shares * energy.MAX_COST * 2**energy.WEIGHT_SHIFT / full_sums
    clash = shares.sum(axis=1) if variant == "normalised" else np.full(len(shares), 0.7)
    return np.rint(np.c_[weights, UNSEEN_SHARE * energy.MAX_COST * clash]).astype(np.uint16)


def make_linear(tuning: Tuning, rms_at: Callable[[Floats], Floats]) -> None:
    """For the variants without normalisation: one gain an eye and scale, set by the whole picture's contrast.

    `rms_at` gives the responses' length for each eye and scale, with the eyes tuned as it is told.
    """
    tuning.eyes[:, gabor.NORMALISE] = 0
    tuning.eyes[:, gabor.FLOORS :] = trial_floor = 100.0
    tuning.eyes[:, gabor.FLOORS :] = np.maximum(trial_floor * rms_at(tuning.eyes) / energy.LINEAR_RMS, 3)
