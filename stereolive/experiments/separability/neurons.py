"""Simulated neurons for the Morton-Massaro test."""

import numpy as np

from stereolive.disparity.cells import Cell, energies
from stereolive.disparity.variants import cell_response
from stereolive.experiments.physiology import at_disparity, dot_rows, dot_tuning
from stereolive.separability import Trials

DISPARITIES_PX = range(-14, 15, 2)
TRIALS = 20
BASELINE_SPIKES = 3.0
SPONTANEOUS_SHARE = 0.1
SHIFT_PX = 4
# The normalised cell's constant, alone and with a surround as strong as the centre added to its pool.
POOL_CONSTANTS = (0.4, 4.4)
PEAK_SPIKES = 8.0
PATTERNS_PER_TRIAL = 5
GRID = np.linspace(-2, 2, 9)


def classic_rates(shift_px: float, rng: np.random.Generator) -> np.ndarray:
    """Mean spikes a trial of a classic cell, at each of `DISPARITIES_PX`."""
    tuning = dot_tuning(Cell(shift_px=shift_px), DISPARITIES_PX, rng)
    return BASELINE_SPIKES * (
        SPONTANEOUS_SHARE + (1 - SPONTANEOUS_SHARE) * tuning.correlated / tuning.baseline
    )


def poisson_trials(rates: np.ndarray, rng: np.random.Generator) -> Trials:
    """Spike counts from mean `rates`, shape (disparities, surround off and on, 1 or `TRIALS`)."""
    counts = rng.poisson(rates, (len(DISPARITIES_PX), 2, TRIALS))
    levels = [str(disparity_px).replace("-", "−") for disparity_px in DISPARITIES_PX], ["off", "on"]
    conditions = np.indices(counts.shape)[:2].reshape(2, -1).T
    return Trials(("Disparity (px)", "Surround"), levels, conditions, counts.ravel())


def normalised_rates(rng: np.random.Generator) -> np.ndarray:
    """Each trial's rate, for a cell that sees fresh dots and whose pool the surround joins."""
    rates = np.empty((len(DISPARITIES_PX), 2, TRIALS))
    for i, j in np.ndindex(rates.shape[:2]):
        dots = dot_rows(TRIALS * PATTERNS_PER_TRIAL, max(DISPARITIES_PX), rng)
        pools = energies(*Cell().drives(*at_disparity(dots, DISPARITIES_PX[i])))
        rates[i, j] = cell_response("normalised", *pools, POOL_CONSTANTS[j]).reshape(TRIALS, -1).mean(axis=1)
    return PEAK_SPIKES * rates


def lawful_neuron() -> np.ndarray:
    """Probabilities of responses 0, 1, 2 on `GRID` squared, which factorise although their mean does not."""
    x, y = np.meshgrid(GRID, GRID, indexing="ij")
    low, high = (np.exp(-2 * ((x - centre) ** 2 + (y - centre) ** 2)) for centre in (-1, 1))
    odds = np.dstack([np.full_like(x, 0.05), low, high])
    return odds / odds.sum(axis=2, keepdims=True)


def lawless_neuron() -> np.ndarray:
    """The converse: its mean is a product, but how that mean is reached depends on x and y together."""
    x, y = np.meshgrid(GRID, GRID, indexing="ij")
    mean = (0.5 + 0.45 * np.exp(-(x**2))) * (0.5 + 0.45 * np.exp(-(y**2)))
    high = mean * (0.5 + 0.4 * np.tanh(x * y)) / 2
    return np.dstack([1 - mean + high, mean - 2 * high, high])
