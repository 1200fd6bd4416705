import numpy as np

from stereolive.unmixing import OnlineNMF, crosstalk, ocular_dominance, unmixing_matrix

WIDE, NARROW = ocular_dominance(0.17), ocular_dominance(0.05)
FRAME_S = 1 / 30


def mixed(sources, mixing=WIDE, noise_sd=0.0, rng=None):
    mixtures = np.tensordot(mixing.T.astype(np.float32), np.asarray(sources, np.float32), axes=1)
    return mixtures + noise_sd * rng.standard_normal(mixtures.shape, np.float32) if noise_sd else mixtures


def score(found, mixing=WIDE):
    return crosstalk(mixing, unmixing_matrix(found.mixing))


def settled_db(sources, mixing=WIDE, noise_sd=0.0, rng=None):
    """Crosstalk after one frame, or after ten when they are noisy."""
    model = OnlineNMF()
    for _ in range(10 if noise_sd else 1):
        found = model.update(mixed(sources, mixing, noise_sd, rng), FRAME_S)
    return score(found, mixing).db
