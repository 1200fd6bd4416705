"""Spike counts under two factors, and their histograms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

BIN_COUNT = 10
MAX_SHARE_IN_LAST_BIN = 0.25


@dataclass(frozen=True)
class Trials:
    factors: tuple[str, str]
    levels: tuple[Sequence[str], Sequence[str]]
    conditions: np.ndarray
    """int, shape (trials, 2): each trial's index into each factor's levels."""
    counts: np.ndarray
    ignored_columns: Sequence[str] = ()

    @cached_property
    def bin_starts(self) -> np.ndarray:
        """The paper's 0, 1, ... 8, "9 or more"; or deciles, where its last bin would hide the tuning."""
        if np.mean(self.counts >= BIN_COUNT - 1) <= MAX_SHARE_IN_LAST_BIN:
            return np.arange(BIN_COUNT)
        deciles = np.quantile(self.counts, np.arange(BIN_COUNT) / BIN_COUNT, method="higher")
        return np.unique(deciles)

    @property
    def bin_labels(self) -> list[str]:
        starts = self.bin_starts
        closed = zip(starts, starts[1:] - 1, strict=False)
        return [*(f"{low}" if low == high else f"{low}–{high}" for low, high in closed), f"{starts[-1]}+"]

    @property
    def histograms(self) -> np.ndarray:
        """Trials by level of each factor and by bin, shape (I, J, K)."""
        histograms = np.zeros((*map(len, self.levels), len(self.bin_starts)), int)
        np.add.at(histograms, (*self.conditions.T, np.digitize(self.counts, self.bin_starts) - 1), 1)
        return histograms
