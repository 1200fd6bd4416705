"""Samad et al.'s own model: either the lines move in depth (fused), or they move apart on the screen.

The paper gives the structure and no parameters. Both coordinates run from 0 to 100: separation in
arcmin, and depth in per cent of the depth at the widest separation.
"""

from dataclasses import dataclass

import numpy as np

from stereolive.fusion import LinearModel, Loop, SwitchingKalmanFilter

PEAK_ARCMIN, SPEED_ARCMIN_PER_S, STEP_S = 100.0, 2.0, 0.1
VERGENCE_ARCMIN = 60 * np.degrees(65 / 2000)  # eyes 65 mm apart, a screen at 2 m
MOVING_SD, DRIFT_SD, SENSOR_SD = 0.4, 0.2, 0.2  # the first two are for one step
SWITCH_PROBABILITY = 1e-3


@dataclass(frozen=True, eq=False)
class Tracks:
    """The loop of all runs, and the first run in detail. Last axes are (separation, depth)."""

    loop: Loop
    observed: np.ndarray  # (steps, 2)
    means: np.ndarray  # (steps, cause, 2)
    sds: np.ndarray

    @property
    def switches(self) -> float:
        """Median changes of percept in a run. A clean loop has two."""
        return float(np.median(np.diff(self.loop.p_fused > 0.5, axis=0).sum(axis=0)))


def depth_percent(separation_arcmin: np.ndarray) -> np.ndarray:
    """How far in front of the screen crossed lines appear. It saturates as they near the eyes."""
    share_of_way = separation_arcmin / (separation_arcmin + VERGENCE_ARCMIN)
    return 100 * share_of_way * (PEAK_ARCMIN + VERGENCE_ARCMIN) / PEAK_ARCMIN


def infer(
    rng: np.random.Generator,
    *,
    switch_probability: float = SWITCH_PROBABILITY,
    drift_sd: float = DRIFT_SD,
    noise_sd: float = 0.0,
    runs: int = 1,
) -> Tracks:
    """Move the lines apart and back. `drift_sd` is the freedom left to the coordinate that a cause fixes."""
    out = np.linspace(0, PEAK_ARCMIN, round(PEAK_ARCMIN / SPEED_ARCMIN_PER_S / STEP_S) + 1)
    separation = np.concatenate([out, out[-2::-1]])
    stimulus = np.column_stack([separation, depth_percent(separation)])
    observed = stimulus[:, None] + noise_sd * rng.standard_normal((len(stimulus), runs, 2))
    same, sensor = np.eye(2), SENSOR_SD**2 * np.eye(2)
    causes = [
        LinearModel(same, np.diag(sds) ** 2, same, sensor)
        for sds in ([drift_sd, MOVING_SD], [MOVING_SD, drift_sd])
    ]
    model = SwitchingKalmanFilter(
        causes, np.where(same, 1 - switch_probability, switch_probability), (0, 0), sensor
    )
    model.probabilities = np.array([1.0, 0.0])  # the lines start on top of each other, and fused
    p_fused, means, variances = [], [], []
    for seen in observed:
        p_fused.append(model.update(seen)[:, 0])
        means.append(model.means[0])
        variances.append(model.covariances[0].diagonal(axis1=1, axis2=2))
    return Tracks(Loop(separation, np.array(p_fused)), observed[:, 0], np.array(means), np.sqrt(variances))
