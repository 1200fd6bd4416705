"""Binocular rivalry: mutual inhibition with adaptation and noise, after Laing and Chow (2002).

Lehky leaves the alternation to a later stage. This one is our addition, and so are its constants.
"""

import math

import cv2
import numpy as np
from numba import njit

from stereolive.compute import NAN_SAFE_FLAGS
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


class Rivalry:
    """Two populations, each driven by one picture, that take turns."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng = rng or np.random.default_rng(0)
        self._rng_start = self._rng.bit_generator.state
        self.reset()

    def reset(self) -> None:
        """Start again, with the same noise to come."""
        self._rng.bit_generator.state = self._rng_start
        self._state = np.array([[0.6, 0.4], [0.0, 0.0], [0.0, 0.0]])  # rate, adaptation, noise
        self._steps_due = 0.0

    @property
    def dominance(self) -> float:
        """The first population's share of the activity, 0..1."""
        first, second = self._state[0].tolist()
        return first / (first + second)

    def update(self, first_image: Floats, second_image: Floats, dt_s: float) -> float:
        """Advance by `dt_s`, driven by the contrast of two grey images in 0..1, and return `dominance`."""
        self.run(_strength(first_image), _strength(second_image), min(dt_s, MAX_GAP_S))
        return self.dominance

    def run(self, first_strength: float, second_strength: float, dt_s: float) -> np.ndarray:
        """Advance by `dt_s` at strengths in 0..1, and return both rates at every 2 ms step: (steps, 2)."""
        if not (0 <= first_strength <= 1 and 0 <= second_strength <= 1):
            raise ValueError(f"The strengths are {first_strength} and {second_strength}. Keep them in 0..1.")
        self._steps_due += dt_s / STEP_S if dt_s > 0 else 0.0
        steps = math.floor(self._steps_due + 1e-6)
        self._steps_due -= steps
        rates = np.empty((steps, 2))
        drives = BASE_DRIVE + DRIVE_PER_STRENGTH * np.array([first_strength, second_strength], np.float64)
        _run(self._state, drives, self._rng.standard_normal((steps, 2)), rates)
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


@njit(cache=True, nogil=True, fastmath=NAN_SAFE_FLAGS, error_model="numpy")
def _run(state: np.ndarray, drives: np.ndarray, normals: np.ndarray, rates: np.ndarray) -> None:
    rate, adaptation, noise = state[0], state[1], state[2]
    keep, follow = math.exp(-STEP_S / NOISE_S), 1 - math.exp(-STEP_S / RATE_S)
    for step in range(len(rates)):
        for i in range(2):
            noise[i] = keep * noise[i] + NOISE_SD * math.sqrt(1 - keep * keep) * normals[step, i]
            drive = drives[i] + noise[i] - rate[1 - i] - ADAPTATION * adaptation[i]
            adaptation[i] += STEP_S * (rate[i] - adaptation[i]) / ADAPTATION_S
            rates[step, i] = rate[i] + follow * (1 / (1 + math.exp(-drive / SIGMOID_WIDTH)) - rate[i])
        rate[0], rate[1] = rates[step, 0], rates[step, 1]
