"""Binocular rivalry: mutual inhibition with adaptation and noise, after Laing and Chow (2002).

Lehky leaves the alternation to a later stage. This one is our addition, and so are its constants.
"""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stereolive.compiled import kernel
from stereolive.frames import Floats

STEP_S = 0.002
BASE_DRIVE, DRIVE_PER_STRENGTH = 0.65, 0.4
NOISE_SD, NOISE_S = 0.1, 0.1
ADAPTATION, ADAPTATION_S = 0.2, 1.0
RATE_S = 0.02
SIGMOID_WIDTH = 0.1
TAKEOVER_LEAD = 0.5
STRENGTH_PER_SD = 2.5
MAX_GAP_S = 10.0  # far longer than the model remembers
CHUNK_S = 0.5  # bounds the memory that a long gap takes
NEIGHBOURS_SHARE = 0.6  # of a patch's inhibition
UNLIKE_LEVELS = 0.015, 0.03  # the mean difference at which two pictures begin to conflict, and fully do


class Rivalry:
    """Two populations, each driven by one picture, that take turns.

    Parameters
    ----------
    patches
        Rows and columns of such pairs. Neighbours share their inhibition, so a takeover spreads as a wave.
        A patch of one picture is a few cells wide: (12, 16), enlarged smoothly, suits a whole view.
    """

    def __init__(self, rng: np.random.Generator | None = None, *, patches: tuple[int, int] = (1, 1)) -> None:
        if len(patches) != 2 or min(patches) < 1:
            raise ValueError(f"patches is {patches}. Make it (rows, columns), each at least 1.")
        self.patches = patches
        self._rng = rng or np.random.default_rng(0)
        self._rng_start = self._rng.bit_generator.state
        self.reset()

    def reset(self) -> None:
        """Start again, with the same noise to come."""
        self._rng.bit_generator.state = self._rng_start
        self._state = np.zeros((3, 2, *self.patches))  # rate, adaptation, noise; for each picture
        self._state[0, 0], self._state[0, 1] = 0.6, 0.4
        self._conflict = np.ones(self.patches)
        self._steps_due = 0.0

    @property
    def dominance_map(self) -> np.ndarray:
        """The first picture's share of each patch, 0..1. Without conflict it is one half."""
        first, second = self._state[0]
        return 0.5 + self._conflict * (first / (first + second) - 0.5)

    @property
    def dominance(self) -> float:
        """The first picture's share of the whole view, 0..1."""
        return float(self.dominance_map.mean())

    def update(
        self, first_image: Floats, second_image: Floats, dt_s: float, conflict: ArrayLike | None = None
    ) -> float:
        """Advance by `dt_s`, driven by the contrast of two grey images in 0..1, and return `dominance`.

        `conflict` is as in `run`. By default pictures conflict unless they are alike pixel for pixel, which
        two views of one scene are not: for those, pass what the matcher found.
        """
        if conflict is None:
            conflict = _unlikeness(first_image, second_image)
        strengths = _strength(first_image), _strength(second_image)
        dt_s = min(dt_s, MAX_GAP_S) if dt_s > 0 else 0.0
        chunks = max(1, math.ceil(dt_s / CHUNK_S))
        for _ in range(chunks):
            self.run(*strengths, dt_s / chunks, conflict)
        return self.dominance

    def run(
        self, first_strength: float, second_strength: float, dt_s: float, conflict: ArrayLike = 1.0
    ) -> np.ndarray:
        """Advance by `dt_s` at strengths in 0..1, and return both mean rates at every 2 ms step: (steps, 2).

        `conflict`, 0..1 for all patches or for each, scales the inhibition: at 0 nothing takes turns.
        """
        if not (0 <= first_strength <= 1 and 0 <= second_strength <= 1):
            raise ValueError(f"The strengths are {first_strength} and {second_strength}. Keep them in 0..1.")
        conflict = np.full(self.patches, conflict, np.float64)
        if not 0 <= conflict.min() <= conflict.max() <= 1:
            raise ValueError(f"The conflict runs from {conflict.min()} to {conflict.max()}. Keep it in 0..1.")
        self._conflict = conflict
        self._steps_due += dt_s / STEP_S if dt_s > 0 else 0.0
        steps = math.floor(self._steps_due + 1e-6)
        self._steps_due -= steps
        rates = np.zeros((steps, 2))
        drives = BASE_DRIVE + DRIVE_PER_STRENGTH * np.array([first_strength, second_strength], np.float64)
        _run(self._state, drives, conflict, self._rng.standard_normal((steps, 2, *self.patches)), rates)
        return rates


def dominance_durations_s(rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each population's complete spells of dominance, from the rates that `Rivalry.run` returns."""
    lead = rates[:, 0] - rates[:, 1]
    clear = np.flatnonzero(abs(lead) > TAKEOVER_LEAD)
    takeovers = clear[1:][np.diff(lead[clear] > 0)]
    durations_s, first = np.diff(takeovers) * STEP_S, lead[takeovers[:-1]] > 0
    return durations_s[first], durations_s[~first]


def _strength(image: Floats) -> float:
    # Some sixty rows give the contrast closely enough.
    contrast = float(cv2.meanStdDev(image[:: 1 + len(image) // 60])[1][0, 0])
    return min(1.0, STRENGTH_PER_SD * contrast) if math.isfinite(contrast) else 0.0


def _unlikeness(first: Floats, second: Floats) -> float:
    if first.shape != second.shape:
        return 1.0
    return float(np.interp(np.nan_to_num(np.abs(first - second).mean()), UNLIKE_LEVELS, (0, 1)))


@kernel
def _run(
    state: np.ndarray, drives: np.ndarray, conflict: np.ndarray, normals: np.ndarray, rates: np.ndarray
) -> None:
    rate, adaptation, noise = state[0], state[1], state[2]
    rows, columns = conflict.shape
    keep, follow = math.exp(-STEP_S / NOISE_S), 1 - math.exp(-STEP_S / RATE_S)
    kick, inhibition = NOISE_SD * math.sqrt(1 - keep * keep), np.empty_like(rate)
    for step in range(len(rates)):
        for i, y, x in np.ndindex(rate.shape):
            # Past the edge a patch is its own neighbour, so a single one is the model without space.
            around = rate[i, max(y - 1, 0), x] + rate[i, min(y + 1, rows - 1), x]
            around += rate[i, y, max(x - 1, 0)] + rate[i, y, min(x + 1, columns - 1)]
            pooled = rate[i, y, x] + NEIGHBOURS_SHARE * (around / 4 - rate[i, y, x])
            inhibition[1 - i, y, x] = conflict[y, x] * pooled
        for i, y, x in np.ndindex(rate.shape):
            noise[i, y, x] = keep * noise[i, y, x] + kick * normals[step, i, y, x]
            drive = drives[i] + noise[i, y, x] - inhibition[i, y, x] - ADAPTATION * adaptation[i, y, x]
            adaptation[i, y, x] += STEP_S * (rate[i, y, x] - adaptation[i, y, x]) / ADAPTATION_S
            rate[i, y, x] += follow * (1 / (1 + math.exp(-drive / SIGMOID_WIDTH)) - rate[i, y, x])
            rates[step, i] += rate[i, y, x] / conflict.size
