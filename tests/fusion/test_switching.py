import itertools

import numpy as np
import pytest
from scipy.stats import norm

from stereolive.experiments.fusion import oscillator, two_causes
from stereolive.fusion import LinearModel, SwitchingKalmanFilter

MODELS = [LinearModel(0.9, 0.1, 1, 0.2), LinearModel(-0.5, 1.0, 2, 0.5), LinearModel(1.0, 0.01, 1, 2.0)]
TRANSITIONS = np.array([[0.8, 0.2, 0.0], [0.1, 0.6, 0.3], [0.25, 0.25, 0.5]])


def test_tells_a_damped_oscillator_from_an_amplified_one(rng):
    tracking = oscillator.track(10, rng)
    assert tracking.share_correct >= 0.93
    assert tracking.rms_error <= 0.01


def test_imm_matches_filterpy(rng):
    assert oscillator.gap_from_filterpy(rng) < 1e-9


def test_gpb2_is_exact_for_two_steps():
    observations, weights, means = (0.7, -1.2), np.zeros((3, 3)), np.zeros((3, 3))
    for path in itertools.product(range(3), repeat=2):
        weight, x, p = TRANSITIONS[:, path[0]].mean() * TRANSITIONS[path], 0.3, 1.5
        for mode, z in zip(path, observations, strict=True):
            f, q, h, r = vars(MODELS[mode]).values()
            x, p = f * x, f * f * p + q
            s = h * h * p + r
            weight, x, p = weight * norm.pdf(z, h * x, s**0.5), x + p * h / s * (z - h * x), p * r / s
        weights[path], means[path] = weight, x
    model = SwitchingKalmanFilter(MODELS, TRANSITIONS, 0.3, 1.5)
    for z in observations:
        model.update(z)
    np.testing.assert_allclose(model.probabilities, weights.sum(axis=0) / weights.sum())
    np.testing.assert_allclose(model.mean, np.average(means, weights=weights))


@pytest.mark.parametrize("method", ["gpb2", "imm"])
def test_skips_missing_observations_and_survives_outliers(method):
    model = SwitchingKalmanFilter(MODELS, TRANSITIONS, 0, 1, method)
    before = model.update(1e6)
    np.testing.assert_allclose(model.update(np.nan), before @ TRANSITIONS, atol=1e-12)
    assert np.isfinite(model.covariances).all()


def test_refuses_transitions_that_are_not_probabilities():
    with pytest.raises(ValueError, match="sum to 1"):
        SwitchingKalmanFilter(MODELS, TRANSITIONS.T, 0, 1)


def test_the_two_cause_model_has_a_loop_that_its_prior_widens(rng):
    weak, strong = (two_causes.infer(rng, switch_probability=chance) for chance in (1e-2, 1e-4))
    assert weak.switches == strong.switches == 2
    assert 5 < weak.loop.width_arcmin[0] < strong.loop.width_arcmin[0] - 5
