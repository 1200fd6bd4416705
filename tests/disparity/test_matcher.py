"""What `EnergyStereo` promises, on rendered scenes."""

import tracemalloc

import cv2
import numpy as np
import pytest

from stereolive import EnergyStereo, stimuli
from stereolive.disparity import tuning_curves
from stereolive.disparity.sgbm import sgbm_disparity
from stereolive.disparity.variants import VARIANTS
from stereolive.errors import SettingsError
from tests.disparity.pictures import FRAME_S, bad_share, filmed, moved, texture


@pytest.fixture(scope="module")
def room():
    scene = stimuli.scene("room")
    return *scene.render(4.0), scene.truth_px(4.0)


@pytest.mark.parametrize("shift_px", [-37, -6.5, 0, 9.25, 70.75])
def test_recovers_a_shift_to_a_fraction_of_a_pixel(shift_px, rng):
    left = texture(rng)
    found = EnergyStereo(-40, 90).compute(filmed(left, rng), filmed(moved(left, -shift_px), rng))
    assert np.median(np.abs(found.disparity_px - shift_px)) < 0.15
    assert found.valid[:, 75:-45].mean() > 0.99


def test_what_the_right_eye_cannot_see_is_filled_but_not_valid(rng):
    left = texture(rng)
    found = EnergyStereo(0, 63).compute(filmed(left, rng), filmed(moved(left, -40), rng))
    assert found.valid[:, :34].mean() < 0.02
    assert np.median(found.disparity_px[:, :34]) == pytest.approx(40, abs=0.5)


def test_makes_fewer_errors_than_sgbm_in_the_room(room):
    left, right, truth_px = room
    ours, theirs = EnergyStereo(0, 63).compute(left, right), sgbm_disparity(left, right, (0, 63))
    assert bad_share(ours, truth_px) < 0.9 * bad_share(theirs, truth_px)


def test_each_mechanism_repairs_the_classic_cell(room):
    left, right, truth_px = room
    bad = {
        (variant, pooling): bad_share(
            EnergyStereo(0, 63, variant=variant, pooling=pooling).compute(left, right), truth_px
        )
        for variant in VARIANTS
        for pooling in (False, True)
    }
    assert all(bad[variant, True] < bad[variant, False] for variant in VARIANTS)
    for pooling in (False, True):
        for variant in ("subtractive", "divisive"):
            assert bad["normalised", pooling] < bad[variant, pooling] < bad["classic", pooling]


@pytest.mark.parametrize("row_error_px", [-1.2, -0.4, 0.7])
def test_measures_and_removes_the_row_error(row_error_px, rng):
    left, stereo = texture(rng), EnergyStereo(0, 31)
    found = stereo.compute(filmed(left, rng, 2), filmed(0.7 * moved(left, -12, row_error_px), rng, 2))
    assert stereo.row_error_px == pytest.approx(row_error_px, abs=0.1)
    assert np.abs(found.disparity_px - 12)[:, 20:].mean() < 0.1


@pytest.mark.parametrize("noise", [2, 6])
def test_measures_the_noise(noise, rng):
    stereo = EnergyStereo(0, 15)
    stereo.compute(*filmed(np.full((2, 240, 320), 100), rng, noise))
    assert 0.6 * noise < stereo.noise < noise


@pytest.mark.parametrize("candidates", [16, 64, 128])
@pytest.mark.parametrize("case", ["covered", "black", "wall", "white", "unrelated", "negative"])
def test_nothing_to_match_is_not_shown(case, candidates, room, rng):
    left = room[0]
    pair = {
        "covered": (left, filmed(np.full(left.shape, 9), rng, 3)),
        "black": (np.zeros_like(left), left),
        "wall": filmed(np.full((2, *left.shape), 150), rng, 3),
        "white": np.full((2, *left.shape), 255, np.uint8),
        "negative": stimuli.random_dots((640, 480), 7, dot_px=4, anticorrelated=True),
        "unrelated": (left, left[::-1, ::-1]),
    }[case]
    stereo = EnergyStereo(0, candidates - 1)
    assert stereo.compute(*pair).shown.mean() < 0.1
    for _ in range(4):
        stereo.update(*room[:2], 0.1)
    assert stereo.update(*pair, FRAME_S).shown.mean() < 0.1


@pytest.mark.parametrize(("period_px", "noise"), [(16, 1), (11, 3), (40, 1)])
def test_a_repeating_wall_is_right_or_unknown(period_px, noise, rng):
    wall = np.tile(texture(rng)[:period_px, :period_px], (70, 70))
    found = EnergyStereo(-32, 223).compute(
        *filmed(np.array([wall[:480, :640], wall[:480, 53:693]]), rng, noise)
    )
    assert (found.shown & (np.abs(found.disparity_px - 53) > 2)).mean() < 0.05


@pytest.mark.parametrize("soft_eye", [0, 1])
def test_one_eye_out_of_focus_still_gives_depth(soft_eye, room, rng):
    eyes = list(room[:2])
    eyes[soft_eye] = cv2.GaussianBlur(eyes[soft_eye], (0, 0), 3)
    found = EnergyStereo(0, 63).compute(*(filmed(eye, rng, 1) for eye in eyes))
    assert (found.shown & (np.abs(found.disparity_px - room[2]) < 2)).mean() > 0.7


def test_a_plain_patch_is_completed_but_not_measured(rng):
    left = texture(rng)
    left[80:160, 120:220] = 128
    found = EnergyStereo(0, 63).compute(filmed(left, rng), filmed(moved(left, -20), rng))
    inside = np.s_[105:135, 145:195]
    assert found.shown[inside].all()
    assert not found.valid[inside].any()
    assert np.abs(found.disparity_px[inside] - 20).max() < 1


def test_a_pattern_does_not_emboss_a_flat_wall(rng):
    left = texture(rng, contrast=6) + 70 * np.sign(cv2.GaussianBlur(texture(rng), (0, 0), 9) - 128)
    found = EnergyStereo(0, 63).compute(filmed(left, rng, 1), filmed(moved(left, -20.4), rng, 1))
    assert found.disparity_px[:, 40:].std() < 0.1


def test_one_small_thing_in_a_blank_view_is_measured(rng):
    left = np.full((480, 640), 110.0)
    left[200:260, 300:360] = texture(rng, (60, 60))
    found = EnergyStereo(-32, 223).compute(filmed(left, rng, 1.5), filmed(np.roll(left, -60, 1), rng, 1.5))
    assert found.valid[210:250, 310:350].mean() > 0.8
    assert found.shown.mean() < 0.05


def test_update_averages_a_still_noisy_scene(rng):
    left = texture(rng, contrast=2.5)
    right, stereo = moved(left, -9), EnergyStereo(0, 31)
    for _ in range(10):
        pair = filmed(left, rng, 3), filmed(right, rng, 3)
        found = stereo.update(*pair, FRAME_S)
    errors_px = [np.abs(each.disparity_px - 9).mean() for each in (found, stereo.compute(*pair))]
    assert errors_px[0] < 0.6 * errors_px[1]


def test_an_object_that_jumps_leaves_no_trail(rng):
    wall, toy, stereo = texture(rng), texture(rng, (60, 60)), EnergyStereo(0, 47)
    for x in [100] * 15 + [220]:
        left, right = wall.copy(), moved(wall, -5)
        left[90:150, x : x + 60] = right[90:150, x - 35 : x + 25] = toy
        found = stereo.update(filmed(left, rng, 2), filmed(right, rng, 2), FRAME_S)
    assert np.abs(found.disparity_px[90:150, 100:160] - 5).max() < 1
    assert np.abs(found.disparity_px[96:144, 226:274] - 35).max() < 1


@pytest.mark.parametrize("pan_px", [0.4, 3, 100])
def test_a_moving_camera_or_a_cut_gives_what_compute_gives(pan_px, room, rng):
    stereo = EnergyStereo(0, 63)
    for step in range(3):
        pair = [filmed(moved(eye, step * pan_px), rng, 1) for eye in room[:2]]
        found = stereo.update(*pair, FRAME_S)
    np.testing.assert_array_equal(found.disparity_px, stereo.compute(*pair).disparity_px)


def test_compute_has_no_memory_and_results_are_never_rewritten(room, rng):
    stereo = EnergyStereo(0, 63)
    first = stereo.compute(*room[:2])
    kept = first.disparity_px.copy()
    for method in (stereo.compute, lambda *pair: stereo.update(*pair, FRAME_S)):
        method(*filmed(np.array(room[:2]), rng, 9))
    np.testing.assert_array_equal(first.disparity_px, kept)
    np.testing.assert_array_equal(stereo.compute(*room[:2]).disparity_px, kept)


def test_working_memory_at_720p_is_under_150_mb(rng):
    pair = rng.integers(0, 256, (2, 720, 1280, 3), np.uint8)
    EnergyStereo().update(*pair[:, :9], 0)
    tracemalloc.start()
    stereo = EnergyStereo(0, 127)
    stereo.update(*pair, 0)
    stereo.compute(*pair)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_probe_finds_no_suppression_at_the_true_disparity(variant, rng):
    left = texture(rng)
    curves = tuning_curves(filmed(left, rng), filmed(moved(left, 7), rng), 151, 120, (-20, 20), variant)
    assert curves.disparities_px[curves.suppressive.argmin()] == -7
    assert curves.excitatory[13] > 50 * curves.suppressive[13]
    if variant != "classic":
        assert curves.disparities_px[curves.pooled.argmax()] == -7


@pytest.mark.parametrize(
    ("left", "cause"),
    [
        (np.zeros((8, 8), np.float32), "float32"),
        (np.zeros((8, 8), np.uint16), "uint16"),
        (np.zeros((8, 9), np.uint8), "but right is"),
        (np.zeros((0, 8), np.uint8), "shape"),
        (np.zeros((8, 8, 2), np.uint8), "shape"),
    ],
)
def test_refuses_images_it_cannot_read(left, cause):
    with pytest.raises(ValueError, match=cause):
        EnergyStereo().compute(left, np.zeros((8, 8), np.uint8))


def test_refuses_a_reversed_or_enormous_range():
    with pytest.raises(SettingsError, match="above"):
        EnergyStereo(5, 4)
    with pytest.raises(SettingsError, match="Narrow"):
        EnergyStereo(-2000, 2000).compute(*np.zeros((2, 2, 3000), np.uint8))
