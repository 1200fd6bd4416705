import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from stereolive.fusion import DOUBLE, FUSED, UNKNOWN, FusionFilter, Loop, hysteresis_loop
from stereolive.fusion.filter import PRESETS, TICK_S


def hold(model, disparity_arcmin, seconds):
    for _ in range(round(seconds / TICK_S)):
        state = model.update(disparity_arcmin, 1.0, TICK_S)
    return state


@pytest.mark.parametrize(
    ("preset", "peak", "breakaway", "refusion"),
    [("lines", 100, (65, 3), (42, 3)), ("dots", 200, (120, 10), (6, 2))],
)
def test_presets_give_the_limits_that_they_were_fitted_to(preset, peak, breakaway, refusion):
    loop = hysteresis_loop(FusionFilter((), preset), peak_arcmin=peak)
    assert loop.breakaway_arcmin[0] == pytest.approx(breakaway[0], abs=breakaway[1])
    assert loop.refusion_arcmin[0] == pytest.approx(refusion[0], abs=refusion[1])


@pytest.mark.parametrize(
    ("rate_fps", "missing_share"), [(10, 0), (15, 0), (30, 0), (120, 0), (30, 0.3), (60, 0.3)]
)
def test_limits_do_not_depend_on_frame_rate_jitter_or_missing_frames(rate_fps, missing_share, rng):
    steps_s = rng.uniform(0.5, 1.5, 102 * rate_fps) / rate_fps
    stimulus = np.interp(steps_s.cumsum(), [2, 52, 102], [0, 100, 0])
    model, seen = FusionFilter(1), np.where(rng.random(len(stimulus)) < missing_share, np.nan, stimulus)
    p_fused = np.array([model.update(z, 1.0, dt_s).p_fused for z, dt_s in zip(seen, steps_s, strict=True)])
    loop, steady = Loop(stimulus[rate_fps:], p_fused[rate_fps:]), hysteresis_loop(FusionFilter(1))
    assert loop.breakaway_arcmin == pytest.approx(steady.breakaway_arcmin, abs=1)
    assert loop.refusion_arcmin == pytest.approx(steady.refusion_arcmin, abs=1)


def test_a_stronger_prior_widens_the_loop():
    filters = [FusionFilter(1, switch_rate_hz=rate) for rate in (1, 0.1, 0.01, 0.001)]
    widths = [hysteresis_loop(model, speed_arcmin_per_s=20).width_arcmin[0] for model in filters]
    assert widths == pytest.approx([29, 33, 37, 40], abs=1)


def test_noise_narrows_the_loop(rng):
    loop = hysteresis_loop(FusionFilter((4, 200)), noise_arcmin=np.c_[[0, 2, 4, 6]], rng=rng)
    assert (np.diff(np.median(loop.width_arcmin.reshape(4, 200), axis=1)) < -2).all()


def test_one_disparity_stays_fused_or_double_by_its_history_for_either_sign():
    model, start, end = FusionFilter(4), np.array([0, 100, 0, -100]), np.array([53, 53, -53, -53])
    hold(model, start, 2)
    for disparity in np.linspace(start, end, 800):
        model.update(disparity, 1.0, TICK_S)
    state = hold(model, end, 60)
    assert state.p_fused[::2].min() > 0.9
    assert state.p_fused[1::2].max() < 0.1
    assert state.state.tolist() == [FUSED, DOUBLE, FUSED, DOUBLE]


@pytest.mark.parametrize(
    ("start", "end", "ticks", "before", "after"), [(100, 0, 5, DOUBLE, FUSED), (0, 100, 15, FUSED, DOUBLE)]
)
def test_follows_a_jump_promptly(start, end, ticks, before, after):
    model = FusionFilter(())
    assert hold(model, start, 5).state == before
    assert hold(model, end, ticks * TICK_S).state == after


def test_poor_random_matches_do_not_fuse(rng):
    model = FusionFilter(1200)
    states = [
        model.update(rng.uniform(-150, 150, 1200), rng.uniform(0, 0.5, 1200), TICK_S).state
        for _ in range(150)
    ]
    assert np.mean(np.equal(states, FUSED)) < 0.01


def test_a_region_becomes_unknown_after_a_quarter_second_without_measurement():
    model = FusionFilter(3)
    hold(model, [5, 5, np.nan], 1)
    assert model.update([5, np.nan, np.nan], 1, 0.24).state.tolist() == [FUSED, FUSED, UNKNOWN]
    state = model.update([5, np.nan, np.nan], 1, 0.02)
    assert state.state.tolist() == [FUSED, UNKNOWN, UNKNOWN]
    np.testing.assert_array_equal(state.disparity_arcmin, [5, np.nan, np.nan])


def test_only_the_last_tick_of_a_long_frame_sees_its_observation():
    slow, fast = FusionFilter(()), FusionFilter(())
    hold(slow, 0, 1)
    hold(fast, 0, 1 + 14 * TICK_S)
    assert slow.update(100, 1, 15 * TICK_S).p_fused == fast.update(100, 1, TICK_S).p_fused


@pytest.mark.parametrize("preset", PRESETS)
def test_kernel_matches_the_equations(preset, rng):
    tau, q, sensor_sd, rest_sd, wrong = PRESETS[preset]
    a, u, switch = np.exp(-TICK_S / tau), np.exp(-TICK_S / 0.1), (1 - np.exp(-0.2 * TICK_S)) / 2
    transitions = np.array([[1 - switch, switch], [switch, 1 - switch]])[..., None]
    mu, mean, variance = (np.full((2, 50), start) for start in (0.5, 0.0, rest_sd**2))
    model = FusionFilter(50, preset)
    for z in np.cumsum(rng.normal(0, sensor_sd, (200, 50)), axis=0):
        c = rng.uniform(-0.1, 1.4, 50)
        m, p = a * mean, a**2 * variance + q * tau * (1 - a**2) / 2
        e, k = z - m, p / (p + sensor_sd**2)
        true_match = (1 - wrong) * 300 * norm.pdf(e, 0, np.sqrt(p + sensor_sd**2)) * 5 * c.clip(0.05, 1) ** 4
        b = true_match / (true_match + wrong)
        means = np.stack([m + b * k * e, u * mean], axis=1)
        variances = np.stack(
            [p - b * k * p + b * (1 - b) * (k * e) ** 2, u**2 * variance + rest_sd**2 * (1 - u**2)], axis=1
        )
        w = mu[:, None] * transitions * np.stack([true_match + wrong, np.ones_like(m)], axis=1)
        mu, mean = w.sum(axis=0) / w.sum(axis=(0, 1)), np.average(means, axis=0, weights=w)
        variance = np.average(variances + (means - mean) ** 2, axis=0, weights=w)
        np.testing.assert_allclose(model.update(z, c, TICK_S).p_fused, mu[0], atol=1e-5)


@given(
    st.lists(st.integers(0, 3), max_size=3).map(tuple),
    st.sampled_from(list(PRESETS)),
    st.lists(st.tuples(st.floats(), st.floats(), st.floats()), min_size=1, max_size=10),
)
def test_any_shape_and_any_numbers_give_probabilities(shape, preset, steps):
    model = FusionFilter(shape, preset)
    for disparity, correlation, dt_s in steps:
        state = model.update(np.full(shape, disparity), np.full(shape, correlation), dt_s)
        assert state.p_fused.shape == state.state.shape == shape
        assert ((state.p_fused >= 0) & (state.p_fused <= 1)).all()


def test_stays_responsive_after_650000_ticks():
    model = FusionFilter(4)
    for _ in range(650_000 // 150 + 1):
        model.update([0, 1000, np.nan, 53], [1, 1, 1, -1], 150 * TICK_S)
    assert hold(model, [100, 0, 0, 0], 0.5).state.tolist() == [DOUBLE, FUSED, FUSED, FUSED]


def test_refuses_observations_of_another_shape():
    with pytest.raises(ValueError, match="shape"):
        FusionFilter((3, 4)).update(np.zeros((4, 3)), 1.0, TICK_S)
