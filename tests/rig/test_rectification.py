from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stereolive.errors import CalibrationError
from stereolive.frames import RawPair
from stereolive.rig import Calibration, DepthGeometry, Rectifier
from stereolive.rig.alignment.search import default_range, place_range
from stereolive.settings.rig import RigSettings
from tests.rig.scenes import dot_shifts_px, make_rig


def unaligned(frame, calibration=None, **settings):
    return Rectifier(calibration, RigSettings(align=False, **settings)).process(RawPair(frame, frame), 0)


@pytest.mark.parametrize("model", ["pinhole", "fisheye"])
@pytest.mark.parametrize("size", [(640, 480), (320, 240), (1280, 960)])
@pytest.mark.parametrize("reverse", [False, True])
def test_points_land_on_one_row_at_their_distance(model, size, reverse):
    rig = make_rig(model).exchanged() if reverse else make_rig(model)
    disparity_px, rows_px, baselines = dot_shifts_px(rig, size)
    geometry = unaligned(np.zeros((*size[::-1], 3), np.uint8), rig, max_megapixels=2).geometry
    assert np.abs(rows_px).max() < 0.1
    assert geometry.depth_m(disparity_px) == pytest.approx(baselines * rig.baseline_mm / 1000, rel=0.03)


def test_another_aspect_ratio_is_refused():
    frame = np.zeros((720, 1280), np.uint8)
    with pytest.raises(CalibrationError, match=r"640x480.*1280x720.*aspect ratio"):
        make_rig().rectify(frame, frame)


def test_a_file_without_a_size_refuses_frames_that_cannot_be_its_own():
    rig = make_rig()
    rig = replace(rig, left=replace(rig.left, size=None), right=replace(rig.right, size=None))
    frame = np.zeros((960, 1280), np.uint8)
    with pytest.raises(CalibrationError, match="no image size"):
        rig.rectify(frame, frame)


def test_metres_need_a_calibration_and_a_unit():
    frame = np.zeros((480, 640, 3), np.uint8)
    assert unaligned(frame, baseline_mm=60).geometry is None
    assert unaligned(frame, make_rig(unit=None)).geometry is None
    assert unaligned(frame, make_rig(unit=None), baseline_mm=60).geometry.baseline_mm == 60


def test_seen_marks_the_margins():
    view = unaligned(np.full((480, 640, 3), 200, np.uint8), make_rig(distortion=[0.1, 0, 0, 0, 0]))
    assert 0.8 < view.seen.mean() < 0.99
    assert np.minimum(view.left, view.right)[view.seen].min() >= 100
    assert np.roll(view.right, 40, axis=1)[view.coverage.both(40)].min() >= 100
    assert (view.coverage.both(40) > view.seen).any()
    halved = view.coverage.both(np.full((240, 320), 40, np.float32))
    np.testing.assert_array_equal(halved, view.coverage.both(40)[::2, ::2])
    assert not view.only_resized


@pytest.mark.parametrize("megapixels", [1, 0.17, 0.08])
def test_an_ideal_rig_only_resizes(megapixels):
    frame, rig = np.zeros((480, 640, 3), np.uint8), Calibration.ideal((640, 480), 500, 60)
    assert unaligned(frame, rig, max_megapixels=megapixels).only_resized


@pytest.mark.parametrize(
    ("size", "working"), [((1280, 720), (1280, 720)), ((1920, 1080), (960, 540)), ((3841, 2161), (960, 540))]
)
def test_large_frames_are_averaged_down(size, working):
    stripes = np.zeros((*size[::-1], 3), np.uint8)
    stripes[:, ::2] = 200
    view = unaligned(stripes)
    assert (view.left.shape[1::-1], view.source_size) == (working, size)
    assert view.left is stripes if size == working else (view.left == 100).all()


def test_distance_does_not_depend_on_the_working_size():
    frame = np.zeros((480, 640, 3), np.uint8)
    full, small = (unaligned(frame, make_rig(), max_megapixels=limit) for limit in (1, 0.2))
    scale = small.left.shape[1] / 640
    assert 0.1e6 < small.left[..., 0].size <= 0.2e6
    assert small.geometry.depth_m(40 * scale) == pytest.approx(full.geometry.depth_m(40))


def test_depth_includes_the_offset_and_ends_at_the_horizon():
    geometry = DepthGeometry(500, 100, (1, 0), offset_px=10)
    disparity_px = np.array([[40, -10, -20, np.nan]], np.float32)
    np.testing.assert_allclose(geometry.depth_m(disparity_px), [[1, np.inf, np.inf, np.nan]])
    np.testing.assert_allclose(geometry.points_m(disparity_px)[0, 0], [-0.002, 0, 1])


@given(st.sampled_from([160, 640, 1242]), st.floats(-0.4, 0.4), st.floats(0, 0.5), st.booleans())
def test_the_range_covers_the_scene_and_then_stays(width_px, far, relief, zero_is_far):
    scene_px = far * width_px, (far + relief) * width_px
    low, high = place_range(width_px, scene_px, None, zero_is_far=zero_is_far)
    assert low < 0
    assert low < scene_px[0] <= scene_px[1] < high
    assert high >= min(scene_px[0], 0) + 0.28 * width_px  # a hand at 20 cm
    assert place_range(width_px, scene_px, (low, high), zero_is_far=zero_is_far) == (low, high)


@pytest.mark.parametrize("zero_is_far", [False, True])
def test_corners_on_one_near_object_do_not_rule_out_the_room(zero_is_far):
    assert place_range(640, (94, 95), None, zero_is_far=zero_is_far) == default_range(640) == (-32, 223)


def test_the_range_grows_for_a_deep_scene_and_shrinks_after_it():
    grown = place_range(640, (5, 290), default_range(640), zero_is_far=True)
    assert grown == (-32, 351)
    assert place_range(640, (5, 240), grown, zero_is_far=True) == grown
    assert place_range(640, (5, 60), grown, zero_is_far=True) == default_range(640)


def test_the_matcher_is_given_no_black_margin():
    view = unaligned(np.full((480, 640, 3), 200, np.uint8), make_rig(distortion=[0.1, 0, 0, 0, 0]))
    assert np.min(view.coverage.filled(view.left, view.right)) == 200
    assert view.left.min() == view.right.min() == 0
