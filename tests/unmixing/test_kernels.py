"""Each kernel against a slow NumPy twin, and the arithmetic of the score."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from stereolive.unmixing import LOG_SLOPES, LehkyUpdates, Mixer, crosstalk, edges, linear
from tests.unmixing.scoring import NARROW, WIDE, mixed

SHAPES = st.tuples(st.integers(2, 7), st.integers(1, 20), st.integers(1, 70))


@given(SHAPES)
def test_gram_and_weighted_sums(shape):
    rng = np.random.default_rng(0)
    images, weights = rng.random(shape, np.float32), rng.normal(size=(2, shape[0]))
    flat = images.reshape(shape[0], -1).astype(np.float64)
    np.testing.assert_allclose(linear.gram(images), flat @ flat.T / flat.shape[1], rtol=1e-12)
    sums = np.clip(np.tensordot(weights, images, axes=1), 0, 1)
    np.testing.assert_allclose(linear.combine(images, weights, 0, 1), sums, atol=1e-5)


@given(SHAPES)
def test_multiplicative_updates(shape):
    rng = np.random.default_rng(0)
    mixtures = rng.uniform(0.1, 1, shape).astype(np.float32)
    updates = LehkyUpdates(shape, rng)
    b, m = (images.reshape(len(images), -1).T.astype(np.float64) for images in (mixtures, updates.images))
    a = updates.mixing.astype(np.float64)
    for _ in range(6):
        m *= (b / (m @ a)) @ a.T / a.sum(axis=1)
        a *= m.T @ (b / (m @ a)) / m.sum(axis=0)[:, None]
    updates.iterate(mixtures, 2)
    updates.iterate(mixtures, 4)
    scales = 2 * a.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(updates.mixing, a / scales, atol=1e-4)
    np.testing.assert_allclose(updates.images.reshape(2, -1), m.T * scales, atol=1e-4)


def slow_votes(p, q, least_slopes, noise):
    rows, columns = (np.array(p.shape) - 1) // 5

    def tensor(axis):
        steps = np.diff([p, q], axis=axis)[:, : 5 * rows, : 5 * columns].reshape(2, rows, 5, columns, 5)
        return np.einsum("iyaxb,jyaxb->yxij", steps, steps) / 25

    def slope(t):
        return np.tan(np.arctan2(2 * t[..., 0, 1], t[..., 0, 0] - t[..., 1, 1]) / 2)

    votes = np.zeros((2, 600))
    for own, other in ((tensor(1), tensor(2)), (tensor(2), tensor(1))):
        both_change = (-0.9 * least_slopes[1] < slope(other)) & (slope(other) < 0.9 * least_slopes[0])
        pooled = own + other * both_change[..., None, None]
        (minor, major), r = np.moveaxis(np.linalg.eigvalsh(pooled), -1, 0), slope(pooled)
        weight = (major > 1e-6 + 8 * noise) / ((minor + 2 * noise) / (major * r**2 + 1e-18) + 0.03**2)
        for side, chosen in enumerate((r > 0, r < 0)):
            votes[side] += np.histogram(np.log(abs(r[chosen])), 600, (-5, 1), weights=weight[chosen])[0]
    return votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("shape", [(66, 71), (105, 140), (240, 319)])
def test_edge_votes_bounds_and_peaks(rendered, shape, rng):
    mixtures = mixed(rendered[0][:, : shape[0], : shape[1]], WIDE, 0.002, rng)
    plane = linear.source_plane(linear.gram(mixtures), mixtures[0].size, None)
    evidence = edges.gather_evidence(mixtures, plane)
    p, q = linear.combine(mixtures, plane.axes).astype(np.float64)
    margin, coarse = 3 * plane.noise_variance**0.5, np.s_[::2, ::2]
    assert margin == pytest.approx(0.006, rel=0.05)
    least = [
        np.quantile(((sign * q - margin) / p)[coarse][p[coarse] > 3 * margin], 0.999) for sign in (1, -1)
    ]
    np.testing.assert_allclose(evidence.least_slopes, least, rtol=0.03)
    assert abs(evidence.votes - slow_votes(p, q, evidence.least_slopes, plane.noise_variance)).sum() < 0.005

    _, histograms = edges.choose_weights(evidence, plane)
    for votes, chosen, (low, high) in zip(evidence.votes, histograms.chosen, histograms.allowed, strict=True):
        peak, background = (ndimage.gaussian_filter1d(votes, sd) for sd in (3, 60))
        candidates = (low <= LOG_SLOPES) & (high >= LOG_SLOPES) & (peak > 1.6 * background + 1e-4)
        assert chosen == LOG_SLOPES[candidates][(peak - background)[candidates].argmax()]


@given(SHAPES)
def test_noise_free_mixtures(shape):
    rng = np.random.default_rng(0)
    eyes, mixing = rng.integers(0, 256, (2, *shape[1:]), np.uint8), rng.uniform(0, 0.5, (2, shape[0]))
    np.testing.assert_allclose(Mixer().mix(*eyes, mixing, 0.0), mixed(eyes / 255, mixing), atol=1e-6)


def test_noise_is_gaussian_and_independent_between_mixtures_pixels_and_frames():
    mixer, grey = Mixer(), np.full((240, 320), 128, np.uint8)
    noise = (np.array([mixer.mix(grey, grey, WIDE, 0.02) for _ in range(2)]) - 128 / 255) / 0.02
    assert stats.kstest(noise.ravel(), "norm").statistic < 0.004
    assert stats.kurtosis(noise.ravel()) == pytest.approx(0, abs=0.05)
    images = noise.reshape(10, 240, 320)
    assert abs(np.cov(images.reshape(10, -1)) - np.eye(10)).max() < 0.025
    at_every_shift = np.fft.irfft2(np.fft.rfft2(images[0]).conj() * np.fft.rfft2(images)) / grey.size
    assert abs(at_every_shift.ravel()[1:]).max() < 0.025


@pytest.mark.parametrize(("mixing", "expected_db"), [(WIDE, -6.2), (NARROW, -1.7)])
def test_the_outer_mixtures_score_their_own_ratio(mixing, expected_db):
    outer = np.eye(5)[:, [0, -1]]
    assert crosstalk(mixing, outer) == (pytest.approx(expected_db, abs=0.06), 0)
    assert crosstalk(mixing, -3 * outer[:, ::-1]) == (pytest.approx(expected_db, abs=0.06), 1)
