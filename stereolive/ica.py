"""Whitening and FastICA (Hyvärinen, 1999) in NumPy, so that the live app needs no scikit-learn."""

from collections.abc import Callable

import numpy as np

# Directions with less than this share of the largest variance are rounding error.
RANK_TOLERANCE = 1e-10


def whitener(samples: np.ndarray, dimensions: int) -> np.ndarray:
    """The matrix V, shape (features, dimensions), for which centred ``samples @ V`` has unit covariance.

    It keeps the directions of largest variance, and raises ValueError if the samples span too few.
    """
    variances, directions = np.linalg.eigh(np.cov(samples, rowvar=False, bias=True))
    variances, directions = variances[::-1][:dimensions], directions[:, ::-1][:, :dimensions]
    if len(variances) < dimensions or not variances[-1] > RANK_TOLERANCE * variances[0]:
        raise ValueError(f"the samples vary along fewer than {dimensions} directions")
    # An eigenvector's sign is arbitrary, and differs between linear algebra libraries.
    signs = np.sign(np.linspace(1, 2, len(directions)) @ directions)
    return directions * np.where(signs < 0, -1, 1) / np.sqrt(variances)


def random_rotation(dimensions: int, rng: np.random.Generator) -> np.ndarray:
    return _nearest_rotation(rng.standard_normal((dimensions, dimensions)))


def independent_rotation(
    white: np.ndarray,
    rng: np.random.Generator,
    *,
    iterations: int = 100,
    tolerance: float = 1e-4,
    on_iteration: Callable[[], None] | None = None,
) -> np.ndarray:
    """The rotation R that makes the columns of ``white @ R`` least Gaussian, by the log-cosh contrast.

    `white` has shape (samples, dimensions), zero mean and unit covariance. `on_iteration` may report
    progress, or raise to abandon the search.
    """
    white = np.ascontiguousarray(white, np.float32)
    rotation = random_rotation(white.shape[1], rng)
    slopes = np.empty_like(white)
    for _ in range(iterations):
        np.tanh(np.matmul(white, rotation.astype(np.float32), out=slopes), out=slopes)
        curvature = 1 - np.einsum("ij,ij->j", slopes, slopes) / len(white)
        previous, rotation = rotation, _nearest_rotation(white.T @ slopes / len(white) - curvature * rotation)
        if on_iteration:
            on_iteration()
        if np.abs(np.sum(previous * rotation, axis=0)).min() > 1 - tolerance:
            break
    return rotation


def kurtosis(responses: np.ndarray) -> np.ndarray:
    """``E[y^4] / E[y^2]^2`` of each centred column: 3 for a Gaussian, more for a sparse code."""
    squares = np.square(responses - responses.mean(axis=0))
    return np.square(squares).mean(axis=0) / np.square(squares.mean(axis=0))


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    u, _, vt = np.linalg.svd(matrix)
    return u @ vt
