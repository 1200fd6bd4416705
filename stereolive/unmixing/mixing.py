"""Binocular mixtures with known weights, and the score of an attempt to undo them."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats, Image

NOISE_TABLE_SIZE = 1 << 16
CROSSTALK_LIMIT_DB = 120.0


class Crosstalk(NamedTuple):
    db: float  # the wrong source against the right one, in the worse output; lower is better
    left_index: int  # the output that holds the first source


def ocular_dominance(spread: float, count: int = 5) -> np.ndarray:
    """Mixing weights, shape (2, count), in even steps from ``0.5 + spread`` to ``0.5 - spread`` left eye."""
    left = 0.5 + spread * np.linspace(1, -1, count)
    return np.array([left, 1 - left])


def crosstalk(true_mixing: np.ndarray, unmixing: np.ndarray) -> Crosstalk:
    """Score an (n, 2) unmixing matrix against the (2, n) weights that made the mixtures.

    Correlation with a source would not do: the two views of a scene are correlated to begin with.
    """
    gain = np.abs(true_mixing @ unmixing) + 1e-30  # rows: sources; columns: outputs
    first, second = gain[1, 0] / gain[0, 0], gain[0, 1] / gain[1, 1]
    straight, crossed = max(first, second), max(1 / first, 1 / second)
    db = 20 * math.log10(min(straight, crossed))
    return Crosstalk(min(max(db, -CROSSTALK_LIMIT_DB), CROSSTALK_LIMIT_DB), int(crossed < straight))


class Mixer:
    """Blends two eyes, with Gaussian noise that is independent between mixtures, pixels and draws.

    Drawing a normal number for each pixel would cost more than all the unmixing. Each row instead sums
    two randomly placed stretches of a table of them, so the same pair of entries almost never recurs.
    """

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng = rng or np.random.default_rng(0)
        self._starts = np.empty((0, 0, 2), np.int64)

    def mix(
        self, left: Image, right: Image, mixing: np.ndarray, noise_sd: float, *, new_noise: bool = True
    ) -> Floats:
        """Mixtures, shape (n, height, width), of two uint8 grey images. Like rates, they stay in 0..1."""
        if left.ndim != 2 or left.shape != right.shape:
            raise ValueError(f"The eyes must be grey and equal in size, not {left.shape} and {right.shape}.")
        (height, width), count = left.shape, mixing.shape[1]
        if new_noise or self._starts.shape[:2] != (count, height):
            self._starts = self._rng.integers(0, NOISE_TABLE_SIZE, (count, height, 2))
        mixtures = np.empty((count, height, width), np.float32)
        table = _noise_table(NOISE_TABLE_SIZE * (2 + width // NOISE_TABLE_SIZE))
        eyes = np.ascontiguousarray(left), np.ascontiguousarray(right)
        weights = np.array(mixing / 255, np.float32, order="C")
        _mix(*eyes, weights, table, self._starts, np.float32(noise_sd / math.sqrt(2)), mixtures)
        return mixtures


@cache
def _noise_table(length: int) -> Floats:
    """Standard normal numbers, repeated so that a stretch may start at any of them."""
    table = np.random.default_rng(0).standard_normal(NOISE_TABLE_SIZE)
    return np.resize((table - table.mean()) / table.std(), length).astype(np.float32)


@kernel
def _mix(
    left: Image, right: Image, weights: Floats, table: Floats, starts: np.ndarray, gain: float, out: Floats
) -> None:
    count, height, width = out.shape
    for y in range(height):
        left_row, right_row = left[y], right[y]
        for i in range(count):
            first, second, row = table[starts[i, y, 0] :], table[starts[i, y, 1] :], out[i, y]
            left_weight, right_weight = weights[0, i], weights[1, i]
            for x in range(width):
                blend = left_weight * np.float32(left_row[x]) + right_weight * np.float32(right_row[x])
                row[x] = min(max(blend + gain * (first[x] + second[x]), np.float32(0)), np.float32(1))
