import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from stereolive.errors import CameraError
from stereolive.sources import open_source
from stereolive.sources.cameras import open_cameras, pinned
from stereolive.sources.cameras import source as source_module
from stereolive.sources.cameras.device import Mode, Trouble
from stereolive.sources.cameras.feed import MAX_HUNG_CONNECTIONS
from stereolive.sources.cameras.scripted import ScriptedCamera, plugged_in
from tests.cameras.helpers import BRISK, LEFT_LEVEL, RIGHT_LEVEL, camera_threads, levels, until

BOTH_LEVELS = LEFT_LEVEL, RIGHT_LEVEL


def drain(source):
    while source.read(0):
        pass


def test_cameras_of_different_sizes_and_rates_pair_in_order(left, right):
    right.sizes, right.formats, right.rate_fps = ((320, 180),), ("YUYV",), 50
    with plugged_in(left, right), open_cameras(0, "1") as source:
        pairs = [source.read() for _ in range(10)]
        status = source.status()
    assert {(levels(pair), pair.left.shape, pair.right.shape) for pair in pairs} == {
        (BOTH_LEVELS, (480, 640, 3), (180, 320, 3))
    }
    assert (np.diff([pair.time_s for pair in pairs]) > 0).all()
    assert np.median([abs(pair.time_s - pair.right_time_s) for pair in pairs]) <= 0.0061
    assert "left 640×480 MJPG" in status.summary
    assert "right 320×180 YUYV" in status.summary
    assert "skew" in status.summary
    assert (status.fault, status.notes, left.modes, right.modes) == ("", (), [], [])


def test_a_crowded_bus_gets_the_best_mode_that_fits(left, right):
    left.formats = right.formats = ("YUYV",)
    with plugged_in(left, right, bytes_per_s=24e6), open_cameras(0, 1) as source:
        assert left.modes == right.modes == [Mode((640, 480), 15, "YUYV")]
        assert "another USB port" in source.status().notes[0]


def test_a_bus_too_small_for_any_mode_is_blamed(left, right):
    left.formats = right.formats = ("YUYV",)
    with plugged_in(left, right, bytes_per_s=3e6), pytest.raises(CameraError, match="USB bandwidth"):
        open_cameras(0, 1)
    assert left.modes == right.modes == []


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"refusal": Trouble.DENIED}, "permission denied"),
        ({"refusal": Trouble.IN_USE}, "in use"),
        ({"corrupt_every": 1}, "sent no frames"),
    ],
)
def test_other_failures_are_not_blamed_on_the_bus(left, right, script, words):
    with plugged_in(left, replace(right, **script)), pytest.raises(CameraError) as caught:
        open_cameras(0, 1)
    assert "right camera (USB Camera, USB port 2)" in str(caught.value)
    assert words in str(caught.value)
    assert left.modes == []


@pytest.mark.parametrize(
    ("specs", "words"), [((0, 7), "no camera 7"), ((-1,), "no camera -1"), ((0, "0"), "same"), ((), "not 0")]
)
def test_impossible_choices_are_refused(left, right, specs, words):
    with plugged_in(left, right), pytest.raises(CameraError, match=words):
        open_cameras(*specs)


@pytest.mark.parametrize(
    ("sizes", "eye_shape"),
    [(((640, 480), (1280, 480)), (480, 640, 3)), (((1280, 720), (2560, 720)), (720, 1280, 3))],
)
def test_a_stereo_camera_is_opened_in_a_mode_with_both_eyes(left, sizes, eye_shape):
    with plugged_in(replace(left, sizes=sizes)), open_source(0) as source:
        pair = source.read()
    assert pair.left.shape == pair.right.shape == eye_shape


def test_a_chosen_size_is_asked_for(left, right):
    with plugged_in(left, right), open_source(0, 1, camera_size="1280x720") as source:
        assert source.read().right.shape == (720, 1280, 3)


def test_an_unplugged_camera_returns_to_its_own_eye_and_is_never_substituted(left, right):
    lid = ScriptedCamera(level=255)
    with plugged_in(left, right, lid, patience=BRISK), open_cameras(0, 1) as source:
        before = source.read()
        left.unplug()  # the right camera is now number 0, and the lid's number 1
        until(lambda: "left camera (USB Camera, USB port 1) is unplugged" in source.status().fault)
        until(lambda: "right" not in source.status().fault)
        drain(source)
        assert source.read(0.2) is None
        assert (len(right.modes), lid.modes) == (1, [])

        left.plug_in()
        after = source.read(30)
        assert (levels(after), after.restart, after.time_s > before.time_s) == (BOTH_LEVELS, True, True)
        assert left.modes == right.modes
        until(lambda: not source.status().fault and not source.read(30).restart)


def test_pinned_specs_reopen_the_same_cameras_after_the_indices_shift(left, right):
    lid = ScriptedCamera(level=255)
    with plugged_in(lid, left, right):
        specs = pinned("1"), pinned("2")
        lid.unplug()
        with open_source(*specs) as source:
            assert levels(source.read()) == BOTH_LEVELS
        left.unplug()
        with pytest.raises(CameraError, match="No camera is plugged into USB port 2"):
            open_source(*specs)


def test_a_fault_names_the_eye_that_the_user_sees(left, right):
    with plugged_in(left, right, patience=BRISK), open_source(0, 1, swap=True) as source:
        left.unplug()
        until(lambda: "right camera (USB Camera, USB port 1)" in source.status().fault)


def test_hung_reads_are_reported_abandoned_in_bounded_number_and_recovered_from(left, right):
    hasty = replace(BRISK, first_frame_s=0.05, retry_s=0)
    with plugged_in(left, right, patience=BRISK), open_cameras(0, 1) as source:
        source._feeds[1].connection._backend.patience = hasty
        right.hang()
        until(lambda: "right camera (USB Camera, USB port 2) has stopped" in source.status().fault)
        until(lambda: len(right.modes) > MAX_HUNG_CONNECTIONS)
        drain(source)
        assert source.read(0.4) is None
        assert len(right.modes) == MAX_HUNG_CONNECTIONS + 1
        right.resume()
        assert source.read(30).restart
        until(lambda: len(right.modes) == 1)


@pytest.mark.parametrize("driver_clock", [True, False])
def test_a_repeated_picture_is_not_live(left, right, rng, driver_clock):
    right.picture = lambda _: rng.integers(0, 256, (48, 64, 3), np.uint8)
    right.driver_clock = driver_clock
    with plugged_in(left, right, patience=BRISK), open_cameras(0, 1) as source:
        right.frozen = True
        until(lambda: "right camera" in source.status().fault)
        drain(source)
        assert source.read(0.1) is None


def test_a_covered_lens_and_some_damaged_frames_are_no_fault(left, right):
    right.level, right.driver_clock, left.corrupt_every = 0, False, 3
    with plugged_in(left, right), open_cameras(0, 1) as source:
        assert {levels(source.read()) for _ in range(40)} == {(LEFT_LEVEL, 0)}
        assert source.status().fault == ""
        assert source.status().summary.endswith("on arrival")


def test_a_reader_who_falls_behind_gets_the_newest_pair(left, right, monkeypatch):
    monkeypatch.setattr(source_module, "MAX_LAG_S", 0.1)
    with plugged_in(left, right), open_cameras(0, 1) as source:
        until(lambda: len(source._queue) > 25)
        newest_s = source._queue[-1][1].time_s
        assert source.read().time_s >= newest_s


def test_close_returns_and_wakes_the_reader_while_both_reads_hang(left, right):
    with plugged_in(left, right, patience=BRISK):
        source = open_cameras(0, 1)
        left.hang(), right.hang()
        until(lambda: source.status().fault.count("has stopped") == 2)
        reader = threading.Thread(target=lambda: sum(1 for _ in source))
        reader.start()
        source.close()
        reader.join(30)
        assert not reader.is_alive()
        assert camera_threads()
    until(lambda: left.modes == right.modes == [])


def test_exposure_is_restored_on_close(left, right, monkeypatch):
    monkeypatch.setattr("stereolive.sources.cameras.exposure.SETTLE_S", 0)
    with plugged_in(left, right), open_cameras(0, 1):
        until(lambda: left.exposure_held and right.exposure_held)
    until(lambda: not left.exposure_held and not right.exposure_held)


def test_python_exits_while_a_read_hangs_for_ever():
    program = (
        "from stereolive.sources.cameras import open_cameras, pinned\n"
        "from stereolive.sources.cameras.scripted import ScriptedCamera, plugged_in\n"
        "camera = ScriptedCamera(); bus = plugged_in(camera); bus.__enter__()\n"
        "camera.resume = lambda: None\n"
        "source = open_cameras(0); camera.hang()\n"
        "while source.read(0.1): pass\n"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
