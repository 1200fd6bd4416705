"""Fusion as inference between two causes: a scalar switching Kalman filter for each region.

Fused, a hidden disparity stays near the observer's registration of the two images and explains the
measurement, wrong matches aside. Double, any disparity is as likely as another. Registration is an action:
while the observer believes in fusion it shifts the images after the disparity, as far as it can reach.
Hysteresis needs both that action and a prior that lets the belief grow firm enough to act on.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from stereolive.compiled import kernel
from stereolive.results import DOUBLE, FUSED, UNKNOWN, FusionState
from stereolive.settings.fusion import FusionSettings

TICK_S = 1 / 30  # part of the model: one observation's worth of evidence, at any frame rate
MAX_TICKS = 150
HOLD_S = 0.25  # how long a region's last observation stands in for missing ones
SURE = 0.9  # the belief in fusion at which registration has its whole reach; it has none at 0.5
CHANCE_CORRELATION = 0.1  # a match no better than this is never taken for a true one


@dataclass(frozen=True)
class Preset:
    """The live model's parameters. Vary one of `PRESETS` with `dataclasses.replace`.

    Attributes
    ----------
    reach_arcmin
        The most that registration can shift the images. It widens the loop, and may be 0.
    spread_arcmin, relax_s
        The SD of a fused disparity around the registration, which sets the refusion, and its time constant.
    sensor_sd_arcmin
        The error of a true match.
    range_arcmin
        A chance match has a density of one over this.
    wrong_match_share
        Of the matches made while fused. A lower share splits sooner after a jump.
    """

    reach_arcmin: float
    spread_arcmin: float
    relax_s: float
    sensor_sd_arcmin: float
    range_arcmin: float
    wrong_match_share: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            low, high = 0 if name == "reach_arcmin" else 0.001, 1 if name == "wrong_match_share" else 10_000
            if not low <= value <= high:
                raise ValueError(f"{name} is {value}. Make it a number from {low} to {high}.")
            object.__setattr__(self, name, float(value))


# Fitted to Fender and Julesz's limits, not predictions of them.
PRESETS = {
    "lines": Preset(19.0, 19.0, 0.03, 6.5, 245.0, 0.45),
    "dots": Preset(112.0, 3.3, 0.03, 1.2, 36.0, 0.45),
}


class FusionFilter:
    """Independent fusion filters over an array of regions.

    Parameters
    ----------
    shape
        Any array shape, including ``()``.
    preset
        The stimulus that the limits were fitted to, or parameters of your own.
    switch_rate_hz
        The continuity prior: lower is stronger. Like `preset`, it may be changed between updates.
    """

    def __init__(
        self,
        shape: int | tuple[int, ...],
        preset: Literal["lines", "dots"] | Preset = FusionSettings.preset,
        *,
        switch_rate_hz: float = FusionSettings.switch_rate_hz,
    ) -> None:
        if not 0 < switch_rate_hz < math.inf:
            raise ValueError(f"switch_rate_hz is {switch_rate_hz}. Make it positive.")
        self.shape = np.broadcast_shapes(shape)
        self.preset = preset if isinstance(preset, Preset) else FusionSettings(preset=preset).preset
        self.switch_rate_hz = switch_rate_hz
        self.reset()

    @property
    def parameters(self) -> Preset:
        return self.preset if isinstance(self.preset, Preset) else PRESETS[self.preset]

    def reset(self) -> None:
        """Return to even odds, with nothing observed."""
        # For each region: the probability of fusion, and the mean and variance of the disparity if fused.
        self._belief = np.tile([0.5, 0.0, self.parameters.spread_arcmin**2], (math.prod(self.shape), 1))
        self._held = np.full((2, len(self._belief)), np.nan)
        self._age_s = np.zeros(len(self._belief))
        self._ticks_due = 0.0
        self._started = False

    def update(self, disparity_arcmin: ArrayLike, correlation: ArrayLike, dt_s: float) -> FusionState:
        """Advance by `dt_s`, in whole ticks. The last tick sees this observation, earlier ones the previous.

        Parameters
        ----------
        disparity_arcmin
            Relative to fixation. NaN means no measurement.
        correlation
            Of the two eyes' matched patches. Both arguments broadcast to the filter's shape.
        """
        new = np.empty((2, *self.shape))
        new[0], new[1] = disparity_arcmin, correlation
        new = new.reshape(2, -1)
        measured = np.isfinite(new).all(axis=0)
        dt_s = min(dt_s, MAX_TICKS * TICK_S) if dt_s > 0 else 0.0
        self._ticks_due += dt_s / TICK_S
        ticks = math.floor(self._ticks_due + 1e-6)
        self._ticks_due -= ticks
        if not self._started:
            np.copyto(self._held, new, where=measured)
            self._started = True
        self._age_s = np.where(measured, 0.0, self._age_s + dt_s)
        switch = -math.expm1(-2 * self.switch_rate_hz * TICK_S) / 2
        parameters = vars(self.parameters).values()
        for ticks_to_go in range(ticks - 1, 0, -1):
            self._held[:, self._age_s - ticks_to_go * TICK_S > HOLD_S] = np.nan
            _tick(self._belief, self._held, switch, *parameters)
        np.copyto(self._held, new, where=measured)
        self._held[:, self._age_s > HOLD_S] = np.nan
        if ticks:
            _tick(self._belief, self._held, switch, *parameters)
        return self._published()

    def _published(self) -> FusionState:
        p_fused = self._belief[:, 0].astype(np.float32)
        held = np.clip(self._held, -1e30, 1e30).astype(np.float32)
        state = np.where(np.isnan(held[0]), UNKNOWN, np.where(p_fused > 0.5, FUSED, DOUBLE)).astype(np.uint8)
        arrays: list[np.ndarray] = [p_fused, state, *held]
        return FusionState(*(array.reshape(self.shape) for array in arrays))


@kernel
def _tick(
    belief: np.ndarray,
    observed: np.ndarray,
    switch: float,
    reach: float,
    spread: float,
    relax_s: float,
    sensor_sd: float,
    chance_range: float,
    wrong: float,
) -> None:
    """Register, then take a Kalman step from each old cause and merge the two by moments (GPB2)."""
    a = math.exp(-TICK_S / relax_s)
    for region in range(len(belief)):
        z, c = observed[0, region], observed[1, region]
        fused, mean, variance = belief[region, 0], belief[region, 1], belief[region, 2]
        limit = reach * min(max((fused - 0.5) / (SURE - 0.5), 0.0), 1.0)
        registration = min(max(mean, -limit), limit)
        rise = min(max((c - CHANCE_CORRELATION) / (1 - CHANCE_CORRELATION), 0.0), 1.0)
        quality = rise * rise * (3 - 2 * rise)
        weight = first = second = 0.0  # moments, about the registration
        for stayed in (True, False):
            # What has just fused is a new object, of which nothing is remembered.
            kept, w = (a, fused * (1 - switch)) if stayed else (0.0, (1 - fused) * switch)
            m, p = kept * (mean - registration), spread**2 + kept * kept * (variance - spread**2)
            if not math.isnan(z):
                # The cap keeps an absurd disparity from overflowing; its density is zero either way.
                s, e = p + sensor_sd**2, min(max(z - registration - m, -1e6), 1e6)
                density = math.exp(-min(0.5 * e * e / s, 200.0)) / math.sqrt(2 * math.pi * s)
                true_match = (1 - wrong) * quality * chance_range * density
                b, k = true_match / (true_match + wrong), p / s
                m, p = m + b * k * e, p - b * k * p + b * (1 - b) * (k * e) ** 2
                w *= true_match + wrong
            weight, first, second = weight + w, first + w * m, second + w * (p + m * m)
        offset = first / weight
        belief[region, 0] = min(weight / (weight + fused * switch + (1 - fused) * (1 - switch)), 1.0)
        # A mean left to relax would end among the denormal numbers, which are slow.
        belief[region, 1] = registration + offset if abs(registration + offset) > 1e-30 else 0.0
        belief[region, 2] = max(second / weight - offset * offset, 0.0)
