import struct

import cv2
import numpy as np
import pytest

from stereolive.errors import LayoutError
from stereolive.sources import open_source
from stereolive.sources.arrange import split
from stereolive.sources.cameras.scripted import ScriptedCamera, plugged_in
from stereolive.sources.layout import choose_packing, packing_in_name
from stereolive.video import read_image
from stereolive.video.common import Packing
from tests.files.media import difference, room, write_image, write_video

LAYOUTS = ("sbs", "sbs-half", "tb", "tb-half")


def packed(left, right, layout):
    both = np.hstack([left, right]) if layout.startswith("sbs") else np.vstack([left, right])
    return cv2.resize(both, left.shape[1::-1], interpolation=cv2.INTER_AREA) if "half" in layout else both


def assert_shows_room(path, **settings):
    with open_source(path, **settings) as source:
        pair = source.read()
    left, right = room()
    assert (pair.time_s, pair.restart) == (0, False)
    assert difference(pair.left, left) < 0.6 * difference(pair.left, right)
    assert difference(pair.right, right) < 0.6 * difference(pair.right, left)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_picture_alone_shows_the_layout(tmp_path, layout):
    assert_shows_room(write_video(tmp_path / "clip.mp4", [packed(*room(), layout)] * 2))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stated_layout_with_swap(tmp_path, layout):
    path = write_image(tmp_path / "picture.png", packed(*room()[::-1], layout))
    assert_shows_room(path, layout=layout, swap=True)


@pytest.mark.parametrize(("mode", "layout"), [("right_left", "sbs"), ("bottom_top", "tb-half")])
def test_matroska_metadata_gives_the_order(tmp_path, mode, layout):
    frames = [packed(*room()[::-1], layout)] * 2
    assert_shows_room(
        write_video(tmp_path / "a.mkv", frames, prepare=lambda s: s.metadata.update(stereo_mode=mode))
    )


def test_h264_frame_packing_settles_a_blank_picture(tmp_path):
    blank = [np.zeros((96, 64, 3), np.uint8)] * 2
    with open_source(write_video(tmp_path / "a.mp4", blank, **{"x264-params": "frame-packing=4"})) as source:
        assert source.read().left.shape == (48, 64, 3)


def test_jps_is_cross_eyed_unless_its_descriptor_says_otherwise(tmp_path):
    assert_shows_room(write_image(tmp_path / "usual.JPS", packed(*room()[::-1], "sbs")))
    path = write_image(tmp_path / "described.jps", packed(*room(), "tb"))
    segment = b"\xff\xe3\x00\x10_JPSJPS_\x00\x04" + bytes([0, 4, 3, 1])
    path.write_bytes(b"\xff\xd8" + segment + path.read_bytes()[2:])
    assert_shows_room(path)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Film.2010.3D.Half-SBS.x264.mkv", Packing("sbs", True)),
        ("film_3DHSBS.mp4", Packing("sbs", True)),
        ("walk side-by-side.mp4", Packing("sbs")),
        ("walk_sbs_half_RL.mp4", Packing("sbs", True, True)),
        ("film.Full-OU.mkv", Packing("tb", False)),
        ("film.HTAB.mkv", Packing("tb", True)),
        ("table tennis tournament.mp4", None),
        ("sbs/holiday.mp4", None),
    ],
)
def test_names(name, expected):
    assert packing_in_name(name) == expected


def test_a_name_gives_the_order(tmp_path):
    assert_shows_room(write_image(tmp_path / "room_RL.png", packed(*room()[::-1], "sbs")))


def test_a_black_opening_is_looked_past(tmp_path):
    picture = packed(*room(), "sbs")
    with open_source(write_video(tmp_path / "fade.mp4", [0 * picture] * 2 + [picture] * 6)) as source:
        assert [pair.left.shape for pair in source] == [(240, 320, 3)] * 8


@pytest.mark.parametrize("name", ["holiday.mp4", "SBS evening news.mp4"])
def test_a_one_eyed_video_is_told_so(tmp_path, name):
    with pytest.raises(LayoutError, match=rf"{name}.*one-eyed.*--layout"):
        open_source(write_video(tmp_path / name, [room()[0]] * 3))


@pytest.mark.parametrize("picture", [np.zeros((48, 128, 3)), np.full((48, 128, 3), 255)])
def test_a_blank_picture_asks(tmp_path, picture):
    with pytest.raises(LayoutError, match=r"Cannot tell.*--layout"):
        open_source(write_image(tmp_path / "blank.png", picture.astype(np.uint8)))


def test_wallpaper_is_not_taken_for_two_eyes(rng):
    tile = cv2.resize(rng.integers(0, 256, (6, 8, 3), np.uint8), (40, 30))
    with pytest.raises(LayoutError):
        choose_packing("wall.png", "auto", [np.tile(tile, (16, 16, 1))])


def test_each_eye_turns_after_the_swap(tmp_path):
    left, right = room()
    paths = write_image(tmp_path / "a.png", right), write_image(tmp_path / "b.png", np.rot90(left))
    with open_source(*paths, swap=True, rotate_left_deg=90) as source:
        pair = source.read()
    assert difference(pair.left, left) == difference(pair.right, right) == 0


def test_real_pairs_are_recognised_and_their_single_views_are_not(data):
    for folder in sorted((data / "pairs").glob("mb*"))[::2]:
        left, right = read_image(folder / "left.png"), read_image(folder / "right.png")
        for layout in LAYOUTS:
            found = choose_packing("a.png", "auto", [packed(left, right, layout)])
            assert found == Packing(layout.split("-")[0], "half" in layout), (folder.name, layout)
        with pytest.raises(LayoutError, match="one-eyed"):
            choose_packing("a.png", "auto", [left])


def test_squeezed_4k_is_not_stretched_further():
    eyes = split(np.zeros((2160, 3840, 3), np.uint8), Packing("sbs", half=True))
    assert [eye.shape for eye in eyes] == [(1080, 1920, 3)] * 2


def test_a_camera_that_starts_black_is_watched_until_its_layout_shows():
    pictures = [np.zeros((480, 640, 3), np.uint8)] * 3
    both = cv2.resize(packed(*room(), "sbs-half"), (640, 480))
    camera = ScriptedCamera(picture=lambda _: pictures.pop() if pictures else both, sizes=((640, 480),))
    with plugged_in(camera), open_source(0) as source:
        assert "side by side (half size)" in source.status().summary


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [(1242, 375), (1241, 376), (360, 640), (640, 360), (640, 480)])
def test_the_usual_shapes_of_an_eye_are_told_full_from_squeezed(layout, size):
    eye, axis = np.zeros((*size[::-1], 3), np.uint8), layout.split("-")[0]
    found = choose_packing("a.png", "auto", [packed(eye, eye, layout)], stated=Packing(axis))
    assert found == Packing(axis, "half" in layout)


@pytest.mark.parametrize(("mode", "axis"), [(1, "tb"), (2, "sbs")])
def test_an_mp4_stereo_box_settles_a_blank_picture(tmp_path, mode, axis):
    path = write_video(tmp_path / "a.mp4", [np.zeros((96, 128, 3), np.uint8)] * 2)
    content, box = bytearray(path.read_bytes()), struct.pack(">I4sIB", 13, b"st3d", 0, mode)
    start = content.rindex(b"moov")
    for parent in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        start = content.index(parent, start) - 4
        (size,) = struct.unpack_from(">I", content, start)
        struct.pack_into(">I", content, start, size + len(box))
    path.write_bytes(content[: start + size] + box + content[start + size :])
    with open_source(path) as source:
        assert source.arrangement.packing.axis == axis
