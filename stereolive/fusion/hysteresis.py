"""Fender and Julesz's experiment: pull the two images apart, bring them back, note where fusion changes."""

from dataclasses import dataclass

import numpy as np

from stereolive.fusion.filter import TICK_S, FusionFilter

REST_S = 2.0


@dataclass(frozen=True, eq=False)
class Loop:
    """Runs of a ramp from zero disparity to a peak and back.

    Attributes
    ----------
    disparity_arcmin : shape (steps,)
        The stimulus, without noise.
    p_fused : shape (steps, runs)
    """

    disparity_arcmin: np.ndarray
    p_fused: np.ndarray

    @property
    def turn(self) -> int:
        """The step at which the ramp peaks."""
        return int(self.disparity_arcmin.argmax())

    @property
    def breakaway_arcmin(self) -> np.ndarray:
        """Where each run first doubles on the way out; NaN if it never does."""
        return _first(self.p_fused[: self.turn + 1] <= 0.5, self.disparity_arcmin)

    @property
    def refusion_arcmin(self) -> np.ndarray:
        """Where each run first fuses on the way back; NaN if it never does."""
        return _first(self.p_fused[self.turn :] > 0.5, self.disparity_arcmin[self.turn :])

    @property
    def width_arcmin(self) -> np.ndarray:
        return self.breakaway_arcmin - self.refusion_arcmin


def ramp(peak_arcmin: float, speed_arcmin_per_s: float) -> np.ndarray:
    """Disparity at each tick: a rest at zero, out to the peak, and back."""
    out = np.linspace(0, peak_arcmin, round(peak_arcmin / speed_arcmin_per_s / TICK_S) + 1)
    return np.concatenate([np.zeros(round(REST_S / TICK_S)), out, out[-2::-1]])


def hysteresis_loop(
    model: FusionFilter,
    *,
    peak_arcmin: float = 100.0,
    speed_arcmin_per_s: float = 2.0,
    noise_arcmin: float | np.ndarray = 0.0,
    rng: np.random.Generator | None = None,
) -> Loop:
    """Take a filter through the ramp with perfect matches. Each region is one run, with its own noise."""
    rng = rng or np.random.default_rng(0)
    stimulus = ramp(peak_arcmin, speed_arcmin_per_s)
    p_fused = [
        model.update(disparity + noise_arcmin * rng.standard_normal(model.shape), 1.0, TICK_S).p_fused.ravel()
        for disparity in stimulus
    ]
    return Loop(stimulus, np.array(p_fused))


def _first(happened: np.ndarray, disparity_arcmin: np.ndarray) -> np.ndarray:
    return np.where(happened.any(axis=0), disparity_arcmin[happened.argmax(axis=0)], np.nan)
