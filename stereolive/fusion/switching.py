"""A general switching Kalman filter (Murphy, 1998): several linear models, and which one holds now."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class LinearModel:
    """``x' = F x + Normal(0, Q)`` and ``z = H x + Normal(0, R)``, with the matrices in that order."""

    dynamics: ArrayLike
    process_covariance: ArrayLike
    observation: ArrayLike
    observation_covariance: ArrayLike


class SwitchingKalmanFilter:
    """Tracks a state and the mode that drives it, keeping one Gaussian for each mode.

    Observations with leading axes run that many independent filters, and give the attributes those axes.

    Parameters
    ----------
    models
        One for each of m modes, with states of one size d.
    transitions : shape (m, m)
        The probability of going from the row's mode to the column's in one step.
    mean, covariance : shapes (d,) and (d, d)
        The state at the start, when all modes are equally likely.
    method
        GPB2 steps every old mode through every model and then merges. IMM merges first.

    Attributes
    ----------
    probabilities : shape (m,)
    means, covariances : shapes (m, d) and (m, d, d)
        The state given each mode.
    """

    def __init__(
        self,
        models: Sequence[LinearModel],
        transitions: ArrayLike,
        mean: ArrayLike,
        covariance: ArrayLike,
        method: Literal["gpb2", "imm"] = "gpb2",
    ) -> None:
        self.transitions = np.asarray(transitions, np.float64)
        square = self.transitions.shape == (len(models), len(models))
        if not (square and (self.transitions >= 0).all() and np.allclose(self.transitions.sum(axis=1), 1)):
            raise ValueError("transitions needs a row and a column for each model, and rows that sum to 1.")
        if method not in ("gpb2", "imm"):
            raise ValueError(f"method is {method!r}. Make it gpb2 or imm.")
        self.method = method
        by_model = [[np.atleast_2d(matrix) for matrix in vars(model).values()] for model in models]
        self._matrices = [np.array(matrices, np.float64) for matrices in zip(*by_model, strict=True)]
        self._start = np.atleast_1d(np.asarray(mean, np.float64)), np.atleast_2d(np.asarray(covariance))
        self.reset()

    def reset(self) -> None:
        modes = len(self.transitions)
        self.probabilities = np.full(modes, 1 / modes)
        self.means, self.covariances = (np.array([start] * modes, np.float64) for start in self._start)

    @property
    def mean(self) -> np.ndarray:
        """The state, averaged over the modes."""
        return (self.probabilities[..., None] * self.means).sum(axis=-2)

    def update(self, observation: ArrayLike) -> np.ndarray:
        """Take one step and return `probabilities`. An observation with a NaN in it is skipped."""
        z = np.atleast_1d(np.asarray(observation, np.float64))[..., None, None, :]
        # From here on the mode axes are (old, new).
        prior = self.probabilities[..., None] * self.transitions
        means, covariances = self.means[..., None, :], self.covariances[..., None, :, :]
        if self.method == "imm":
            means, covariances = _merge(prior, means, covariances)
            means, covariances = means[..., None, :, :], covariances[..., None, :, :, :]
        means, covariances, log_likelihood = self._kalman_step(means, covariances, z)
        log_weights = np.log(np.maximum(prior, 1e-300)) + log_likelihood
        weights = np.exp(log_weights - log_weights.max(axis=(-2, -1), keepdims=True))
        self.probabilities = weights.sum(axis=-2) / weights.sum(axis=(-2, -1))[..., None]
        # Scaled for each new mode, so that even a hopeless one keeps a proper estimate.
        within_mode = np.exp(log_weights - log_weights.max(axis=-2, keepdims=True))
        self.means, self.covariances = _merge(within_mode, means, covariances)
        return self.probabilities

    def _kalman_step(self, x: np.ndarray, p: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each model's posterior mean and covariance, and its log likelihood up to a shared constant."""
        f, q, h, r = self._matrices
        x, p = f @ x[..., None], f @ p @ f.mT + q
        seen = np.isfinite(z).all(axis=-1)[..., None, None]
        error = np.where(seen, z[..., None] - h @ x, 0)
        s = h @ p @ h.mT + r
        precision = np.linalg.inv(s)
        gain = seen * (p @ h.mT @ precision)
        surprise = (error.mT @ precision @ error)[..., 0, 0] + np.linalg.slogdet(s)[1]
        # Joseph's form stays symmetric and positive under rounding.
        kept = np.eye(f.shape[-1]) - gain @ h
        p = kept @ p @ kept.mT + gain @ r @ gain.mT
        return (x + gain @ error)[..., 0], p, -0.5 * surprise * seen[..., 0, 0]


def _merge(weights: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each new mode, the one Gaussian with the moments of its mixture over the old modes."""
    weights = np.maximum(weights, 1e-300)
    shares = (weights / weights.sum(axis=-2, keepdims=True))[..., None]
    mean = (shares * means).sum(axis=-3)
    gaps = (means - mean[..., None, :, :])[..., None]
    return mean, (shares[..., None] * (covariances + gaps @ gaps.mT)).sum(axis=-4)
