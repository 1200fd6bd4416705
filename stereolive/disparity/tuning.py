"""What is searched, and how the cells adapt to a pair's noise and row error."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from stereolive.disparity import gabor
from stereolive.disparity.energy import LINEAR_RMS
from stereolive.disparity.layout import BLOCK, MAX_CANDIDATES, rounded_up
from stereolive.disparity.variants import NORMALISED, VARIANTS
from stereolive.errors import SettingsError
from stereolive.frames import Floats
from stereolive.settings.disparity import Variant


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
        return (self.height + 1) // 2

    @property
    def cells(self) -> int:
        return (self.width + 1) // 2

    @property
    def count(self) -> int:
        return self.high_px - self.low_px + 1

    @property
    def lanes(self) -> int:
        return rounded_up(self.count, BLOCK)


@dataclass(frozen=True, eq=False)
class Tuning:
    variant_index: int
    pooling: bool
    taps: tuple[Floats, Floats]  # from gabor.filter_taps
    eyes: Floats  # a row for each eye, as gabor.respond reads it
    prices: Floats  # as pooling reads them
    likeness: int  # the colour distance at which a neighbour's vote stops counting


def adapt(variant: Variant, pooling: bool, noise: float, row_error: Floats) -> Tuning:
    """Noise, in grey levels, must pass neither for contrast nor for an edge."""
    eyes = np.zeros((2, 6), np.float32)
    eyes[1, : gabor.FINE_FLOOR] = row_error
    eyes[:, gabor.FINE_FLOOR] = math.hypot(1.7, 2.5 * noise)
    eyes[:, gabor.COARSE_FLOOR] = math.hypot(1.0, 0.5 * noise)
    eyes[:, gabor.NORMALISE] = 1
    taps = gabor.filter_taps(coarse_sd_px=round(min(1.5 + noise / 4, 2.4), 1))
    step, flat_jump, edge_jump = (16, 80, 8) if pooling else (0, 0, 0)
    prices = np.array([step, flat_jump, edge_jump, 6 + 2.5 * noise], np.float32)
    return Tuning(
        VARIANTS.index(variant), pooling, taps, eyes, prices, likeness=round(min(45 + 5 * noise, 70))
    )


def make_linear(
    tuning: Tuning, left: Floats, right: Floats, search: Search, columns: Floats, responses: Floats
) -> None:
    """For the variants without normalisation: one gain an eye, set by the whole picture's contrast."""
    if tuning.variant_index == NORMALISED:
        return
    floors = slice(gabor.FINE_FLOOR, gabor.NORMALISE)
    tuning.eyes[:, gabor.NORMALISE] = 0
    tuning.eyes[:, floors] = trial_floor = 100.0
    own = slice(gabor.RESPONSE_PAD, gabor.RESPONSE_PAD + search.width)
    halves = []
    for row in np.linspace(0, search.rows - 1, 16).astype(int):
        gabor.respond_cell_row(left, right, row, *tuning.taps, tuning.eyes, columns, responses)
        halves.append(responses[:2, gabor.ENERGY, own].mean(axis=1))
    rms = np.sqrt(2 * np.mean(halves, axis=0))
    tuning.eyes[:, floors] = np.maximum(trial_floor * rms / LINEAR_RMS, 3)[:, None]
