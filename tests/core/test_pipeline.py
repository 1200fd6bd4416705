from dataclasses import replace

import cv2
import numpy as np
import pytest

import stereolive as sl
from stereolive import fusion, stimuli
from tests.rig.scenes import make_rig

SIZE = (320, 240)


@pytest.fixture(scope="module")
def scene():
    return stimuli.scene("room", SIZE)


def pair_at(scene, time_s):
    return sl.RawPair(*scene.render(time_s), time_s)


def test_depth_is_shown_wherever_the_left_camera_looks(scene):
    rig = make_rig(distortion=[0.1, 0, 0, 0, 0])
    pair = sl.RawPair(*(cv2.resize(eye, rig.left.size) for eye in scene.render(4)))
    settings = sl.Settings().changed("rig", align=False).changed("disparity", surfaces=False)
    result = sl.Pipeline(rig, settings).process(pair)
    found, coverage = result.disparity, result.rectified.coverage
    assert np.array_equal(found.shown, coverage.left)
    rows, columns = np.nonzero(found.valid)
    assert (
        coverage.right[rows, np.rint(columns - found.disparity_px[found.valid]).astype(int)].mean() > 0.9999
    )


def test_the_three_models_read_the_built_in_scene(scene):
    pipeline = sl.Pipeline()
    for time_s in np.arange(4, 5, 0.1):
        result = pipeline.process(pair_at(scene, time_s))
    assert np.median(np.abs(result.disparity.disparity_px - scene.truth_px(time_s))) < 0.3
    assert result.unmixing.crosstalk_db < -25
    assert {fusion.FUSED, fusion.DOUBLE} <= set(np.unique(result.fusion.state))
    assert result.dt_s == pytest.approx(0.1)


def test_a_setting_changed_while_paused_acts_without_advancing_time(scene):
    pipeline = sl.Pipeline()
    before = [pipeline.process(pair_at(scene, time_s)) for time_s in (1.0, 1.1)][-1]
    pipeline.configure(before.settings.changed("disparity", min_disparity_px=-5, max_disparity_px=4))
    after = pipeline.recompute()
    assert (after.time_s, after.dt_s, after.settings) == (1.1, 0, pipeline.settings)
    assert after.disparity.disparity_px.max() <= 4 < before.disparity.disparity_px.max()


@pytest.mark.parametrize("change", [{"restart": True}, {"time_s": -1.0}, {"time_s": float("nan")}])
def test_a_restart_or_time_running_backwards_forgets_the_past(change, scene):
    pipeline, pair = sl.Pipeline(), pair_at(scene, 5)
    pipeline.process(pair_at(scene, 4.9))
    result, fresh = pipeline.process(replace(pair, **change)), sl.Pipeline().process(pair)
    assert result.dt_s == 0
    np.testing.assert_array_equal(result.disparity.disparity_px, fresh.disparity.disparity_px)
    np.testing.assert_array_equal(result.fusion.p_fused, fresh.fusion.p_fused)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 2, 3), (48, 64, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_pictures_claim_nothing(shape, level):
    pipeline, image = sl.Pipeline(), np.full(shape, level, np.uint8)
    for time_s in (0, 0.1, 0.1):
        result = pipeline.process(sl.RawPair(image, image, time_s))
        assert not result.disparity.valid.any()
        assert not result.unmixing.separable
        assert (result.fusion.state == fusion.UNKNOWN).all()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((48, 64, 3), np.float32), "right is float32"),
        (np.zeros((48, 64), np.uint16), "right is uint16"),
        (np.zeros((3, 48, 64), np.uint8), "right has shape"),
        (np.zeros((0, 64, 3), np.uint8), "right has shape"),
        (None, "right is object"),
    ],
)
def test_a_picture_of_the_wrong_kind_is_explained(bad, cause):
    with pytest.raises(ValueError, match=cause):
        sl.Pipeline().process(sl.RawPair(np.zeros((48, 64, 1), np.uint8), bad))


def test_pairs_without_times_are_a_video_at_30_fps(scene):
    timed, untimed = sl.Pipeline(), sl.Pipeline()
    for step in range(3):
        views = scene.render(4 + step / 30)
        expected, found = timed.process(sl.RawPair(*views, step / 30)), untimed.process(sl.RawPair(*views))
    assert (found.time_s, found.dt_s) == pytest.approx((2 / 30, 1 / 30))
    np.testing.assert_array_equal(found.fusion.p_fused, expected.fusion.p_fused)


def test_frames_finished_after_later_ones_began_are_as_processed_in_turn(scene):
    pairs = [pair_at(scene, time_s) for time_s in (4.9, 5.0, 1.0, 1.1)]  # with a restart
    in_turn, ahead = sl.Pipeline(), sl.Pipeline()
    for pair, finish in [(pair, ahead.begin(pair)) for pair in pairs]:
        expected, result = in_turn.process(pair), finish()
        np.testing.assert_array_equal(result.disparity.disparity_px, expected.disparity.disparity_px)
        np.testing.assert_array_equal(result.fusion.p_fused, expected.fusion.p_fused)
        np.testing.assert_array_equal(result.unmixing.sources, expected.unmixing.sources)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 501, 1000])
def test_a_rows_median_is_that_of_the_measured_pixels(count, scene, rng):
    result = sl.Pipeline().process(pair_at(scene, 5))
    disparity_px = rng.normal(0, 9, result.disparity.valid.shape).astype(np.float32)
    valid = rng.permutation(disparity_px.size).reshape(disparity_px.shape) < count
    result = replace(result, disparity=replace(result.disparity, disparity_px=disparity_px, valid=valid))
    assert result.row()["median_disparity_px"] == pytest.approx(np.median(disparity_px[valid]))
