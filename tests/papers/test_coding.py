import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import FastICA

from stereolive import ica
from stereolive.coding import TooPlainError, learn_filters, sum_and_difference
from stereolive.coding.channels import best_shift_px, verge
from stereolive.coding.filters import prepare_pairs, sample_patches
from stereolive.experiments.coding import arms
from stereolive.experiments.pairs import load_pairs, rendered_pairs


@pytest.fixture(scope="module", params=["rendered", "real"])
def pairs(request):
    if request.param == "real":
        scenes = load_pairs(request.getfixturevalue("data") / "pairs")
    else:
        scenes = rendered_pairs(np.random.default_rng(0), 6)
    return [(scene.left, scene.right) for scene in scenes]


def test_fast_ica_recovers_sources_as_scikit_learn_does(rng):
    sources = np.column_stack([rng.laplace(size=(5000, 2)), rng.uniform(-1, 1, 5000)])
    mixtures = sources @ rng.standard_normal((3, 5)) + 7
    white = (mixtures - mixtures.mean(axis=0)) @ ica.whitener(mixtures, 3)
    ours = white @ ica.independent_rotation(white, rng)
    theirs = FastICA(3, random_state=0).fit_transform(mixtures)
    assert np.cov(ours.T, bias=True) == pytest.approx(np.eye(3), abs=1e-6)
    for reference in (sources, theirs):
        assert np.abs(np.corrcoef(ours.T, reference.T)[:3, 3:]).max(axis=0).min() > 0.99


def test_kurtosis_of_known_distributions(rng):
    samples = np.column_stack([rng.normal(5, 2, 200_000), rng.laplace(size=200_000), rng.random(200_000)])
    assert ica.kurtosis(samples) == pytest.approx([3, 6, 1.8], rel=0.05)


@given(st.integers(0, 1000), st.integers(3, 20), st.integers(3, 20))
def test_channel_statistics_match_numpy(seed, height, width):
    left, right = np.random.default_rng(seed).integers(0, 256, (2, height, width), np.uint8)
    channels = sum_and_difference(left, right)
    total, difference = (left / 255 + right / 255) / 2**0.5, (left / 255 - right / 255) / 2**0.5
    np.testing.assert_allclose([channels.sum, channels.difference], [total, difference], atol=1e-6)
    assert channels.eye_correlation == pytest.approx(np.corrcoef(left.flat, right.flat)[0, 1], abs=1e-4)
    assert channels.channel_correlation == pytest.approx(
        np.corrcoef(total.flat, difference.flat)[0, 1], abs=1e-4
    )
    assert channels.variance_ratio == pytest.approx(total.var() / difference.var(), rel=1e-4)


@pytest.mark.parametrize("shift_px", [-9, 0, 13])
def test_alignment_empties_the_difference_channel(shift_px, rng):
    dots = rng.integers(0, 256, (30, 140), np.uint8)
    left, right = dots[:, 20:120], dots[:, 20 + shift_px : 120 + shift_px]
    assert best_shift_px(left, right) == shift_px
    assert np.array_equal(*verge(left, right))
    disparity_px = np.full(left.shape, shift_px, np.float32)
    disparity_px[3, 50] = np.nan
    assert sum_and_difference(left, right, disparity_px).variance_ratio == math.inf


def test_uniform_pictures_have_no_statistics():
    channels = sum_and_difference(*np.full((2, 8, 8), 200, np.uint8))
    assert np.isnan([channels.eye_correlation, channels.channel_correlation, channels.variance_ratio]).all()


def test_the_channels_are_decorrelated(pairs):
    channels = [sum_and_difference(*verge(*pair)) for pair in pairs]
    assert np.median([abs(each.channel_correlation) for each in channels]) < 0.1
    assert np.median([each.eye_correlation for each in channels]) > 0.7


def test_whitening_absorbs_the_rotation_but_not_unequal_channels(pairs, rng):
    whiteners = arms.whiteners(sample_patches(prepare_pairs(pairs), 5000, rng))
    gaps = {arm: arms.whitening_gap(whiteners[arms.PCA], whiteners[arm]) for arm in arms.ARMS}
    assert gaps[arms.CHANNELS] < 1e-8
    assert min(gaps[arms.EQUALISED], gaps[arms.RATIONED]) > 0.01


def test_ica_is_sparser_than_random_filters_on_unseen_scenes(pairs, rng):
    filters, _ = arms.compare_on_split(prepare_pairs(pairs), rng, 20_000, arms=(arms.PCA, arms.RANDOM))
    assert filters[arms.PCA].kurtosis.mean() > 1.5 * filters[arms.RANDOM].kurtosis.mean()


def test_identical_views_teach_identical_halves_repeatably(rng):
    views = [
        (scene.left, scene.left + (rng.random(scene.left.shape) < 0.3)) for scene in rendered_pairs(rng, 1)
    ]
    first, again = (learn_filters(views, np.random.default_rng(1), patch_count=3000) for _ in range(2))
    assert first.left.shape == (64, 8, 8)
    assert np.array_equal(first.left, again.left)
    assert (np.diff(first.kurtosis) <= 0).all()
    assert np.corrcoef(first.left[:8].ravel(), first.right[:8].ravel())[0, 1] > 0.8


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((60, 80, 3), np.uint8),
        np.ones((1, 1), np.uint8),
        np.tile(np.arange(80, dtype=np.uint8), (60, 1)),
    ],
    ids=["black", "one pixel", "ramp"],
)
def test_plain_pictures_are_refused(picture, rng):
    with pytest.raises(TooPlainError, match="more detail"):
        learn_filters([(picture, picture)], rng, patch_count=500)
