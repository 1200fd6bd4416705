"""Each way of unmixing, as a function from mixtures alone to an (n, 2) unmixing matrix."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.decomposition import NMF, FastICA, MiniBatchNMF

from stereolive.frames import Floats
from stereolive.unmixing import LehkyUpdates, OnlineNMF, unmixing_matrix

LEHKY_ITERATIONS = 1000

Method = Callable[[Floats, np.random.Generator], np.ndarray]


def mix(sources: Floats, mixing: np.ndarray) -> Floats:
    """Noise-free mixtures, (n, height, width), of (2, height, width) sources."""
    return np.tensordot(mixing.T, sources, axes=1)


def edges(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    return unmixing_matrix(OnlineNMF().update(mixtures, 0.0).mixing)


def lehky(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    updates = LehkyUpdates(mixtures.shape, rng)
    updates.iterate(mixtures, LEHKY_ITERATIONS)
    return unmixing_matrix(updates.mixing)


def sklearn_nmf(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    model = NMF(2, init="random", solver="mu", beta_loss="kullback-leibler", max_iter=200)
    return unmixing_matrix(_components(model, np.maximum(mixtures, 0) + 1e-6, rng))


def sklearn_minibatch_nmf(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    model = MiniBatchNMF(2, init="random", beta_loss="kullback-leibler")
    # Its batches are consecutive rows, which unshuffled would each be one strip of the picture.
    shuffled = rng.permutation(mixtures.reshape(len(mixtures), -1), axis=1)
    return unmixing_matrix(_components(model, np.maximum(shuffled, 0) + 1e-6, rng))


def ica_on_pixels(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    if np.linalg.matrix_rank(np.cov(mixtures.reshape(len(mixtures), -1))) < 2:
        # Only one picture varies, and whitening would divide by zero. Equal outputs score 0 dB.
        return np.ones((len(mixtures), 2))
    return _components(FastICA(2), mixtures, rng).T


def ica_on_gradients(mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    return ica_on_pixels(np.diff(mixtures, axis=2), rng)


def _components(model: NMF, mixtures: Floats, rng: np.random.Generator) -> np.ndarray:
    model.set_params(random_state=int(rng.integers(2**31)))
    # Stopping unconverged is a result here: the crosstalk shows it.
    with warnings.catch_warnings(action="ignore"):
        return model.fit(mixtures.reshape(len(mixtures), -1).T).components_


METHODS: dict[str, Method] = {
    "Ours (edges)": edges,
    "Lehky's updates": lehky,
    "NMF": sklearn_nmf,
    "MiniBatchNMF": sklearn_minibatch_nmf,
    "FastICA, pixels": ica_on_pixels,
    "FastICA, gradients": ica_on_gradients,
}
