import threading
from itertools import islice

import cv2
import numpy as np
import pytest

from stereolive import open_source, stimuli
from stereolive.disparity.order import order_evidence
from stereolive.frames import RawPair
from stereolive.rig import Calibration, Rectifier, load_calibration
from stereolive.rig.alignment.aligner import Aligner
from stereolive.settings.rig import RigSettings
from tests.rig.scenes import make_rig, misalign, photograph, room, row_error_px, sift_shifts_px, speckle

IDEAL = Calibration.ideal((640, 480), 554, 65)


def play(rectifier, left, right, seconds=0.0):
    """Show one pair for a while at 15 frames a second, and give the last views."""
    for _ in range(1 + round(15 * seconds)):
        view = rectifier.process(RawPair(left, right), 1 / 15)
    return view


def still(left, right, calibration=None, *, chosen=False, **settings):
    return Rectifier(calibration, RigSettings(**settings), judge=order_evidence).process(
        RawPair(left, right, order_chosen=chosen), 0
    )


@pytest.fixture(scope="module")
def recorded():
    """An unrectified rig, and its frames of the room."""
    rig = make_rig()
    return rig, photograph(rig, room(), stimuli.scene("room").focal_px)


@pytest.mark.parametrize("eye", [0, 1])
@pytest.mark.parametrize("error", [(5, 100, 60, 1.1), (-5, -100, -60, 0.9), (0, 0, 1, 1)])
def test_one_pair_is_enough_to_align_and_place_the_range(eye, error):
    frames = list(room())
    frames[eye] = misalign(frames[eye], *error)
    view = still(*frames)
    disparities_px, rows_px = sift_shifts_px(view.left, view.right).T
    far_px, near_px = np.percentile(disparities_px[np.abs(rows_px) < 1], [2, 98])
    low_px, high_px = view.search_px
    assert np.median(np.abs(rows_px)) < 0.25
    assert high_px - low_px in (255, 319)
    assert low_px < far_px < near_px < high_px
    assert high_px - far_px > 90
    assert not view.alignment.swapped


@pytest.mark.parametrize("name", stimuli.SCENES)
def test_built_in_scenes_stay_untouched_and_keep_their_metres(name):
    scene = stimuli.scene(name)
    rectifier = Rectifier(
        Calibration.ideal(scene.size, scene.focal_px, scene.baseline_mm), RigSettings(), judge=order_evidence
    )
    for time_s in range(0, 10, 2):
        left, right = scene.render(time_s)
        view = rectifier.process(RawPair(left, right), 2)
        assert view.left is left
        assert view.right is right
        assert (view.search_px, view.seen, view.alignment.swapped) == ((-32, 223), None, False)
        assert view.geometry.baseline_mm == scene.baseline_mm


def test_a_bump_is_mended_withdraws_metres_and_can_be_undone():
    left, right = room()
    bumped = misalign(right, 1, 0, 9)
    rectifier = Rectifier(IDEAL, RigSettings())
    assert play(rectifier, left, right, 2).geometry

    view = play(rectifier, left, bumped, 2)
    assert (view.alignment.state, view.alignment.can_undo, view.geometry) == ("bumped", True, None)
    assert "withdrawn" in view.alignment.message
    assert row_error_px(view.left, view.right) < 0.25

    rectifier.undo()
    view = play(rectifier, left, bumped, 4)
    assert view.right is bumped
    assert (view.alignment.state, view.alignment.can_undo, view.geometry) == ("undone", False, None)

    view = play(rectifier, left, right, 2)
    assert view.alignment.state == "aligned"
    assert view.geometry


def test_a_bump_from_one_extreme_to_the_other_is_mended():
    left, right = room()
    rectifier = Rectifier(None, RigSettings())
    play(rectifier, left, misalign(right, 5, 0, 60), 1)
    view = play(rectifier, left, misalign(right, -5, 0, -60), 2.9)
    assert row_error_px(view.left, view.right) < 0.25


def test_a_sideways_knock_withdraws_metres_until_it_is_put_right(recorded):
    rig, (left, right) = recorded
    rectifier = Rectifier(rig, RigSettings())
    assert play(rectifier, left, right, 1).geometry
    assert play(rectifier, left, misalign(right, right_px=-5), 2).geometry is None
    assert play(rectifier, left, right, 2).geometry


def held_up(view, down_px):
    """A card that each camera sees at another height."""
    view = view.copy()
    view[100 + down_px : 380 + down_px, 150:500] = speckle(3, (350, 280))
    return view


@pytest.mark.parametrize(
    "distraction",
    [
        lambda left, right: (left, np.zeros_like(right)),
        lambda left, right: (left, speckle(1) // 32),
        lambda left, right: (180 + speckle(1) // 64, 170 + speckle(2) // 64),
        lambda left, right: (speckle(1), speckle(2)),
        lambda left, right: (held_up(left, 0), held_up(right, 25)),
    ],
    ids=["black", "covered", "blank wall", "different pictures", "moving card"],
)
def test_what_is_not_a_bump_changes_nothing(recorded, distraction):
    rig, frames = recorded
    rectifier = Rectifier(rig, RigSettings())
    before = play(rectifier, *frames, 1)
    during = play(rectifier, *distraction(*frames), 4)
    after = play(rectifier, *frames, 1)
    assert during.alignment.state in ("holding", "aligned")
    assert during.geometry == before.geometry
    assert (after.revision, after.search_px, after.alignment.state) == (1, before.search_px, "aligned")


def test_a_slight_creep_is_followed_and_keeps_the_metres(recorded):
    rig, (left, right) = recorded
    rectifier = Rectifier(rig, RigSettings())
    play(rectifier, left, right, 1)
    view = play(rectifier, left, misalign(right, down_px=0.8), 2)
    assert row_error_px(view.left, view.right) < 0.25
    assert view.alignment.state == "aligned"
    assert view.geometry


def test_cameras_that_keep_moving_are_followed_and_named():
    left, right = room()
    rectifier = Rectifier(None, RigSettings())
    for step in range(8):
        view = rectifier.process(RawPair(left, misalign(right, down_px=4 * step)), 0.5)
    assert view.alignment.state == "unsteady"
    assert row_error_px(view.left, view.right) < 0.25


def test_alignment_waits_for_a_scene():
    left, right = room()
    rectifier = Rectifier(None, RigSettings())
    assert play(rectifier, 0 * left, 0 * right, 3).alignment.state == "searching"
    view = play(rectifier, left, misalign(right, 3, 0, 20), 1)
    assert row_error_px(view.left, view.right) < 0.25


def test_eyes_crossed_by_choice_are_named_and_lose_their_metres(recorded):
    rig, (left, right) = recorded
    for frames in (room()[::-1], (*room()[::-1], IDEAL), (right, left, rig)):
        view = still(*frames, chosen=True)
        assert view.alignment.swapped
        assert "swapped" in view.alignment.message
        assert view.geometry is None
        assert view.search_px[0] < -30


def test_crossed_eyes_are_swapped_at_once_and_keep_their_metres(recorded):
    rig, (left, right) = recorded
    for first, second, calibration in ((*room(), None), (*room(), IDEAL), (left, right, rig)):
        view, expected = still(second, first, calibration), still(first, second, calibration)
        assert (view.alignment.exchanged, expected.alignment.exchanged) == (True, False)
        assert "have been swapped" in view.alignment.message
        assert np.array_equal(view.left, expected.left)
        assert view.geometry == expected.geometry


def test_a_file_with_the_cameras_reversed_works_with_frames_in_either_order(recorded):
    rig, (left, right) = recorded
    expected = still(left, right, rig)
    for frames in ((right, left), (left, right)):
        view = still(*frames, rig.exchanged())
        assert view.geometry
        assert np.abs(view.left.astype(int) - expected.left).mean() < 1


def test_the_scene_decides_between_pinhole_and_fisheye(tmp_path):
    terms = [0.02, -0.01, 0.001, -0.001]
    rig = make_rig("fisheye", distortion=terms)
    cameras = {"K1": rig.left.matrix, "D1": rig.left.distortion, "K2": rig.right.matrix}
    np.savez(tmp_path / "rig.npz", **cameras, D2=rig.right.distortion, R=rig.rotation, T=rig.translation)
    ambiguous = load_calibration(tmp_path / "rig.npz")
    frames = photograph(rig, room(), 400)
    assert ambiguous.left.model == "pinhole"
    assert np.array_equal(still(*frames, ambiguous).left, rig.rectify(*frames)[0])


@pytest.mark.parametrize("change", [np.s_[:, :], np.s_[120:840], np.s_[:, 160:1120]])
def test_cameras_of_different_sizes_and_shapes(change):
    left, right = room()[0], room(size=(1280, 960))[1][change]
    view = still(left, right)
    assert view.left.shape == view.right.shape == left.shape
    assert row_error_px(view.left, view.right) < 0.3


def test_a_smaller_working_size_keeps_the_alignment():
    left, right = room()
    rectifier = Rectifier(None, RigSettings())
    before = play(rectifier, left, misalign(right, 4, -80, 30))
    rectifier.configure(RigSettings(max_megapixels=0.08))
    rectifier.restart()
    view = rectifier.process(RawPair(0 * left, 0 * right), 0)
    assert view.search_px[0] == pytest.approx(before.search_px[0] / 2, abs=2)
    assert (view.left.shape, view.source_size) == ((240, 320, 3), (640, 480))
    assert view.revision != before.revision
    view = rectifier.process(RawPair(left, misalign(right, 4, -80, 30)), 0)
    assert row_error_px(view.left, view.right) < 0.2


def test_switched_off_it_leaves_the_views_alone():
    left, right = room()[0], misalign(room()[1], down_px=10)
    view = still(left, right, align=False)
    assert view.right is right
    assert view.alignment.state == "off"


def test_runs_repeat_exactly():
    left, right = room()[0], misalign(room()[1], 2, 5, 12)
    first, second = (play(Rectifier(None, RigSettings()), left, right, 1) for _ in range(2))
    assert np.array_equal(first.right, second.right)


def test_live_frames_do_not_wait_for_a_look(monkeypatch):
    left, right = room()
    rectifier = Rectifier(None, RigSettings(), live=True)
    assert play(rectifier, left, right).alignment.state == "aligned"
    release, look = threading.Event(), Aligner.look

    def held_look(*arguments, **options):
        assert release.wait(30)
        return look(*arguments, **options)

    monkeypatch.setattr(Aligner, "look", held_look)
    assert play(rectifier, left, 0 * right, 3).alignment.state == "aligned"
    release.set()
    rectifier.undo()  # waits for the look
    assert rectifier.process(RawPair(left, right), 0).alignment.state == "holding"


def test_live_looks_share_one_thread_since_each_new_one_leaks(monkeypatch):
    left, right = room()
    rectifier = Rectifier(None, RigSettings(), live=True)
    play(rectifier, left, right)
    threads, look = [], Aligner.look

    def noted_look(*arguments, **options):
        threads.append(threading.current_thread())
        return look(*arguments, **options)

    monkeypatch.setattr(Aligner, "look", noted_look)
    for _ in range(4):
        play(rectifier, left, right, 3)
        rectifier.undo()  # waits for the look
    assert len(threads) > len(set(threads)) == 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (31, 33), (40, 2000)])
@pytest.mark.parametrize("megapixels", [0.01, 1])
def test_odd_frames_pass_through(shape, megapixels, rng):
    frame = rng.integers(0, 256, (*shape, 3), np.uint8)
    view = still(frame, frame, max_megapixels=megapixels)
    assert view.left.shape == view.right.shape
    assert view.search_px[0] < view.search_px[1]


def test_real_rectified_pairs_stay_untouched_and_in_range(data):
    for folder in sorted((data / "pairs").iterdir()):
        left, right = (cv2.imread(str(folder / f"{side}.png")) for side in ("left", "right"))
        truth_px = cv2.imread(str(folder / "disparity.png"), cv2.IMREAD_UNCHANGED) / 256
        view = still(left, right)
        assert view.left is left, folder.name
        assert view.right is right, folder.name
        assert -0.06 * left.shape[1] < view.search_px[0] < 0
        assert truth_px.max() < view.search_px[1] < left.shape[1] / 3 + 64
        assert not view.alignment.swapped


@pytest.mark.parametrize("calibrated", [False, True])
def test_real_video_is_aligned(data, calibrated):
    folder = data / "video" / "lenacv-office"
    calibration = load_calibration(folder / "stereo_cam.yml") if calibrated else None
    rectifier = Rectifier(calibration, RigSettings(baseline_mm=60))
    with open_source(*sorted(folder.glob("*.avi"))) as source:
        for pair in islice(source, 22):
            view = play(rectifier, pair.left, pair.right)
    assert row_error_px(view.left, view.right) < 0.4
    assert (view.geometry is not None) == calibrated
    assert view.search_px == (-32, 223)
