"""Ways of preparing binocular patches for ICA, each scored on scenes that it has not seen."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from stereolive import ica
from stereolive.coding import BinocularFilters, TooPlainError
from stereolive.coding.channels import HALF_POWER
from stereolive.coding.filters import FILTER_COUNT, ITERATIONS, PATCH_PX, patch_whitener, sample_patches

PCA, SECOND_SEED, CHANNELS = "PCA", "PCA, another seed", "sum and difference"
EQUALISED, RATIONED, RANDOM = "equal channel variance", "48 sum + 16 difference", "random rotation"
ARMS = (PCA, SECOND_SEED, CHANNELS, EQUALISED, RATIONED, RANDOM)
SUM_DIMENSIONS = 48
MIN_SCENES = 6

# Takes a row of left then right pixels to a row of sum then difference pixels.
TO_CHANNELS = np.kron([[HALF_POWER, HALF_POWER], [HALF_POWER, -HALF_POWER]], np.eye(PATCH_PX**2))


def whiteners(patches: np.ndarray) -> dict[str, np.ndarray]:
    """Each arm's whitening matrix, always from the two eyes' pixels to 64 dimensions."""
    sums, differences = np.hsplit(patches @ TO_CHANNELS, 2)
    rationed = block_diag(
        patch_whitener(sums, SUM_DIMENSIONS), patch_whitener(differences, FILTER_COUNT - SUM_DIMENSIONS)
    )
    gains = np.repeat([1 / sums.std(), 1 / differences.std()], PATCH_PX**2)
    steps = {CHANNELS: TO_CHANNELS, EQUALISED: TO_CHANNELS * gains, RATIONED: TO_CHANNELS @ rationed}
    plain = patch_whitener(patches)
    return {arm: steps[arm] @ patch_whitener(patches @ steps[arm]) if arm in steps else plain for arm in ARMS}


def whitening_gap(first: np.ndarray, second: np.ndarray) -> float:
    """The relative difference of ``V Vᵀ``: 0 if two whiteners differ only by a rotation, which ICA undoes."""
    return float(np.abs(first @ first.T - second @ second.T).max() / np.abs(first @ first.T).max())


def compare_on_split(
    scenes: Sequence[np.ndarray],
    rng: np.random.Generator,
    patch_count: int,
    iterations: int = ITERATIONS,
    arms: Sequence[str] = ARMS,
) -> tuple[dict[str, BinocularFilters], float]:
    """Learn on a random half of the scenes and score on the rest. Also gives the two main arms' gap."""
    halves = np.array_split(rng.permutation(len(scenes)), 2)
    training, held_out = (sample_patches([scenes[i] for i in half], patch_count, rng) for half in halves)
    training -= training.mean(axis=0)
    whitening, filters = whiteners(training), {}
    for arm in arms:
        if arm == RANDOM:
            rotation = ica.random_rotation(FILTER_COUNT, rng)
        else:
            rotation = ica.independent_rotation(training @ whitening[arm], rng, iterations=iterations)
        filters[arm] = BinocularFilters.from_matrix(whitening[arm] @ rotation, held_out)
    return filters, whitening_gap(whitening[PCA], whitening[CHANNELS])


def enough_scenes(prepared: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The scenes, cut into horizontal bands where there are too few to hold some out in varied ways."""
    bands_each = math.ceil(MIN_SCENES / len(prepared))
    bands = [band for eyes in prepared for band in np.array_split(eyes, bands_each, axis=1)]
    detailed = [band for band in bands if np.ptp(band, axis=(1, 2)).all()]
    if len(detailed) < 2:
        raise TooPlainError
    return detailed
