"""How well the law predicts histograms that it has not seen, and whether chance explains the rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stereolive.separability.law import deviance, fit_law, free_parameters

TEST_RESAMPLES = 99
SIGNIFICANCE = 0.05
MAX_CEILING_RESAMPLES = 20
# Many conditions steady a pooled correlation, so the ceiling needs fewer resamples the more there are.
CEILING_FITS = 600


@dataclass(frozen=True)
class Analysis:
    """Arrays have shape (I, J, K), and correlations are pooled over all observed conditions and bins."""

    observed: np.ndarray
    """Frequencies; NaN for a condition without trials."""
    fitted: np.ndarray
    predicted: np.ndarray
    """Each condition's probabilities from a fit to the others."""
    parameters: int
    training_r: float
    left_out_r: float
    ceiling_r: float
    """`left_out_r` of a neuron that obeys the fitted law exactly, given as many trials."""
    deviance: float
    p_value: float
    """The chance of so large a deviance under the law. It cannot fall below 0.01."""

    @property
    def rejected(self) -> bool:
        return self.p_value <= SIGNIFICANCE


def analyse(
    histograms: np.ndarray,
    rng: np.random.Generator,
    *,
    ceiling_resamples: int | None = None,
    on_fit: Callable[[], None] = lambda: None,
) -> Analysis:
    """Test trial counts of shape (I, J, K). `on_fit` is called `fit_count` times, to show progress."""
    if histograms.ndim != 3 or min(histograms.shape) < 2 or not (histograms >= 0).all():
        raise ValueError(
            f"need non-negative counts, two or more along each of 3 axes, not {histograms.shape}"
        )
    trials = histograms.sum(axis=2).astype(int)
    fitted = fit_law(histograms)

    def refit(data: np.ndarray, start: np.ndarray = fitted) -> np.ndarray:
        on_fit()
        return fit_law(data, start)

    def leave_each_out(data: np.ndarray) -> np.ndarray:
        predicted, start = np.full(data.shape, np.nan), fit_law(data, fitted)
        for i, j in np.argwhere(trials):
            others = data.copy()
            others[i, j] = 0
            predicted[i, j] = refit(others, start)[i, j]
        return predicted

    predicted, observed_deviance = leave_each_out(histograms), deviance(histograms, fitted)
    resamples = (rng.multinomial(trials, fitted) for _ in range(TEST_RESAMPLES))
    # Small tables tie often, and rounding must not break a tie.
    as_large = sum(deviance(data, refit(data)) >= observed_deviance - 1e-3 for data in resamples)
    resamples = (
        rng.multinomial(trials, fitted) for _ in range(ceiling_resamples or _ceiling_resamples(trials))
    )
    ceilings = [_correlation(data, leave_each_out(data)) for data in resamples]
    return Analysis(
        _frequencies(histograms),
        fitted,
        predicted,
        free_parameters(histograms.shape),
        _correlation(histograms, fitted),
        _correlation(histograms, predicted),
        float(np.median(ceilings)),
        observed_deviance,
        (1 + as_large) / (1 + TEST_RESAMPLES),
    )


def fit_count(histograms: np.ndarray) -> int:
    trials = histograms.sum(axis=2)
    return TEST_RESAMPLES + int(np.count_nonzero(trials)) * (1 + _ceiling_resamples(trials))


def _ceiling_resamples(trials: np.ndarray) -> int:
    return int(np.clip(CEILING_FITS // np.count_nonzero(trials), 1, MAX_CEILING_RESAMPLES))


def _frequencies(histograms: np.ndarray) -> np.ndarray:
    trials = histograms.sum(axis=2, keepdims=True)
    return histograms / np.where(trials > 0, trials, np.nan)


def _correlation(histograms: np.ndarray, probabilities: np.ndarray) -> float:
    observed = histograms.any(axis=2)
    with np.errstate(invalid="ignore"):  # flat histograms have no correlation
        return float(
            np.corrcoef(_frequencies(histograms)[observed].ravel(), probabilities[observed].ravel())[0, 1]
        )
