"""Samad et al.'s check of their filter: an oscillator that is now amplified, now damped."""

import importlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import expm

from stereolive.fusion import LinearModel, SwitchingKalmanFilter

STEP_S, STEPS, STEPS_PER_REGIME = 0.02, 1200, 200
SENSOR_SD = 0.02
PROCESS_VARIANCES = (1e-6, 1e-4)
START = (1.0, 0.0)
TRANSITIONS = np.array([[0.995, 0.005], [0.005, 0.995]])
OMEGA = 2 * np.pi
DYNAMICS = [expm(STEP_S * np.array([[0, 1], [-(OMEGA**2), -2 * zeta * OMEGA]])) for zeta in (-0.05, 0.05)]
MODES = np.arange(STEPS) // STEPS_PER_REGIME % 2  # 0 amplified, 1 damped


@dataclass(frozen=True, eq=False)
class Tracking:
    """Every array has shape (steps, runs)."""

    position: np.ndarray
    observed: np.ndarray
    estimate: np.ndarray
    p_damped: np.ndarray

    @property
    def share_correct(self) -> float:
        return float(np.mean((self.p_damped > 0.5) == MODES[:, None]))

    @property
    def rms_error(self) -> float:
        return float(np.sqrt(np.mean((self.estimate - self.position) ** 2)))


def track(runs: int, rng: np.random.Generator, method: Literal["gpb2", "imm"] = "gpb2") -> Tracking:
    """Simulate the oscillator, and give the filter its noisy position alone."""
    state, position = np.tile(START, (runs, 1)), np.empty((STEPS, runs))
    for step, mode in enumerate(MODES):
        state = state @ DYNAMICS[mode].T + rng.normal(0, np.sqrt(PROCESS_VARIANCES), state.shape)
        position[step] = state[:, 0]
    observed = position + rng.normal(0, SENSOR_SD, position.shape)
    models = [LinearModel(f, np.diag(PROCESS_VARIANCES), [[1, 0]], SENSOR_SD**2) for f in DYNAMICS]
    model = SwitchingKalmanFilter(models, TRANSITIONS, START, np.eye(2), method)
    estimate, p_damped = np.empty_like(position), np.empty_like(position)
    for step, seen in enumerate(observed):
        p_damped[step] = model.update(seen[:, None])[:, 1]
        estimate[step] = model.mean[:, 0]
    return Tracking(position, observed, estimate, p_damped)


def gap_from_filterpy(rng: np.random.Generator) -> float | None:
    """The largest difference in position or probability from filterpy's IMM; None without filterpy."""
    try:
        kalman = importlib.import_module("filterpy.kalman")
    except ImportError:
        return None
    filters = [kalman.KalmanFilter(dim_x=2, dim_z=1) for _ in DYNAMICS]
    for peer, dynamics in zip(filters, DYNAMICS, strict=True):
        peer.x, peer.P, peer.F, peer.Q = np.array(START), np.eye(2), dynamics, np.diag(PROCESS_VARIANCES)
        peer.H, peer.R = np.array([[1.0, 0.0]]), np.array([[SENSOR_SD**2]])
    imm = kalman.IMMEstimator(filters, np.array([0.5, 0.5]), TRANSITIONS)
    ours, theirs = track(1, rng, "imm"), []
    for seen in ours.observed:
        imm.predict()
        imm.update(seen)
        theirs.append((imm.x[0], imm.mu[1]))
    return float(np.abs(np.hstack([ours.estimate, ours.p_damped]) - theirs).max())
