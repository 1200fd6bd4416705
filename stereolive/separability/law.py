"""The law itself: ``P(k | i, j) = softmax_k(a_ik + b_jk)``.

Histograms have shape (I, J, K): trials by level of each factor and by response bin.
"""

import numpy as np

# A weak prior. Without it, a bin that a level never reached would send its weight to minus infinity.
RIDGE = 0.05
MAX_STEPS = 100
TOLERANCE = 1e-7


def free_parameters(shape: tuple[int, ...]) -> int:
    first, second, bins = shape
    return (bins - 1) * (first + second - 1)


def fit_law(histograms: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
    """Fitted probabilities of the same shape, for conditions without trials too.

    `start`, an earlier fit to similar data, only saves steps: the optimum is unique.
    """
    if histograms.shape[1] > histograms.shape[0]:
        # A step costs the cube of the second factor's levels, so that one should have fewer.
        return fit_law(histograms.swapaxes(0, 1), None if start is None else start.swapaxes(0, 1)).swapaxes(
            0, 1
        )
    logits = np.zeros(histograms.shape) if start is None else np.log(start)
    logits -= logits.mean(axis=2, keepdims=True)
    a, b = logits[:, 0], logits[0] - logits[0, 0]  # b[0] stays 0: the first level is the reference
    loss, fitted = _loss(histograms, a, b)
    for _ in range(MAX_STEPS):
        step_a, step_b, promised = _newton_step(histograms, fitted, a, b)
        if promised < TOLERANCE:
            break
        for length in 0.5 ** np.arange(30):
            trial_loss, trial_fit = _loss(histograms, a - length * step_a, b - length * step_b)
            if trial_loss < loss:
                break
        else:
            break  # what is left to gain is below rounding error
        a, b, loss, fitted = a - length * step_a, b - length * step_b, trial_loss, trial_fit
    return fitted


def deviance(histograms: np.ndarray, probabilities: np.ndarray) -> float:
    """G², twice the log likelihood ratio of the observed frequencies to `probabilities`."""
    seen = histograms > 0
    expected = histograms.sum(axis=2, keepdims=True) * probabilities
    return float(2 * np.sum(histograms[seen] * np.log(histograms[seen] / expected[seen])))


def interaction(probabilities: np.ndarray) -> float:
    """The largest log odds that the two factors' separate effects leave over: 0 where the law holds."""
    odds = np.log(probabilities / probabilities[..., :1])
    odds -= odds.mean(axis=0, keepdims=True)
    odds -= odds.mean(axis=1, keepdims=True)
    return float(np.abs(odds).max())


def mean_separability(mean_responses: np.ndarray) -> float:
    """The classical index of an (I, J) tuning surface: 1 where it is a product of two curves."""
    power = np.linalg.svd(mean_responses, compute_uv=False) ** 2
    return float(power[0] / power.sum())


def _loss(histograms: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[float, np.ndarray]:
    logits = a[:, None] + b
    logits -= np.logaddexp.reduce(logits, axis=2, keepdims=True)
    return float(RIDGE * (np.vdot(a, a) + np.vdot(b, b)) - np.vdot(histograms, logits)), np.exp(logits)


def _newton_step(
    histograms: np.ndarray, fitted: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The steps to subtract from a and b, and twice the fall in loss that they promise.

    The Hessian's a-by-a part is block diagonal, so a is eliminated level by level (a Schur complement).
    """
    first, second, bins = histograms.shape
    identity = np.eye(bins)
    expected = histograms.sum(axis=2, keepdims=True) * fitted
    excess = expected - histograms
    gradient_a = excess.sum(axis=1) + 2 * RIDGE * a
    gradient_b = (excess.sum(axis=0) + 2 * RIDGE * b)[1:].ravel()
    curvature = expected[..., None] * (identity - fitted[..., None, :])  # (I, J, K, K)

    inverse_aa = np.linalg.inv(curvature.sum(axis=1) + 2 * RIDGE * identity)
    hessian_ab = curvature[:, 1:].swapaxes(1, 2).reshape(first, bins, -1)
    coupling = (inverse_aa @ hessian_ab).reshape(first * bins, -1)
    reduced = -hessian_ab.reshape(first * bins, -1).T @ coupling
    levels = np.arange(second - 1)
    blocks = reduced.reshape(second - 1, bins, second - 1, bins)
    blocks[levels, :, levels] += curvature[:, 1:].sum(axis=0) + 2 * RIDGE * identity

    step_b = np.linalg.solve(reduced, gradient_b - gradient_a.ravel() @ coupling)
    step_a = (inverse_aa @ gradient_a[..., None])[..., 0] - (coupling @ step_b).reshape(a.shape)
    promised = float(np.vdot(gradient_a, step_a) + gradient_b @ step_b)
    return step_a, np.concatenate([np.zeros(bins), step_b]).reshape(b.shape), promised
