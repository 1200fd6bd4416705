import shutil
import socket

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stereolive.errors import OutputError, SourceError
from stereolive.sources import open_source
from stereolive.sources.files.pairing import pair_by_time
from stereolive.video import VideoWriter
from stereolive.video.common import Shot
from tests.files.media import difference, notes_of, number_of, numbered, numbers, room, write_video

FORMATS = [
    ("mp4", "libx264"),
    ("mkv", "libx264"),
    ("ts", "libx264"),
    ("avi", "libx264"),
    ("h264", "libx264"),
    ("flv", "libx264"),
    ("avi", "mpeg4"),
    ("avi", "mjpeg"),
    ("mpg", "mpeg2video"),
]


def twin(path):
    return shutil.copy(path, path.with_stem("twin"))


@pytest.mark.parametrize(("suffix", "codec"), FORMATS)
def test_every_frame_plays_and_every_seek_is_exact(tmp_path, suffix, codec):
    path = write_video(tmp_path / f"clip.{suffix}", 60, 25, codec=codec)
    with open_source(path, twin(path)) as source:
        pairs = list(source)
        assert numbers(pairs) == [(n, n) for n in range(60)]
        assert [pair.time_s for pair in pairs] == pytest.approx(np.arange(60) / 25, abs=1e-3)
        assert notes_of(source) == ""
        for number in (59, 0, 26, 25, 24, 1, 49, 13):
            source.seek(pairs[number].time_s)
            first, second = source.read(), source.read()
            assert (numbers([first]), first.time_s) == ([(number, number)], pairs[number].time_s)
            assert first.restart
            assert second is None if number == 59 else numbers([second]) == [(number + 1, number + 1)]
        source.seek(1e9)
        assert number_of(source.read().left) == 59


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_variable_rate_keeps_its_times_and_seeks_to_the_frame_on_show(tmp_path, rng, suffix):
    times_ms = np.cumsum([0, *rng.choice([16, 33, 70, 900], 79)]).tolist()
    path = write_video(tmp_path / f"phone.{suffix}", 80, times_ms=times_ms)
    with open_source(path, twin(path)) as source:
        assert [1000 * pair.time_s for pair in source] == pytest.approx(times_ms)
        assert notes_of(source) == ""
        for wanted_ms in rng.uniform(0, times_ms[-1], 20):
            source.seek(wanted_ms / 1000)
            assert number_of(source.read().left) == np.searchsorted(times_ms, wanted_ms) - 1


@pytest.mark.parametrize(
    ("left_fps", "right_fps", "offset_s", "expected"),
    [
        (30, 30, 0, [(n, n) for n in range(10)]),
        (30, 30, 0.1, [(n + 3, n) for n in range(9)]),
        (30, 30, -0.1, [(n, n + 3) for n in range(7)]),
        (30, 15, 0, [(2 * n, n) for n in range(6)]),
        (15, 30, 0, [(n, 2 * n) for n in range(5)]),
    ],
)
def test_two_files_are_paired_by_time(tmp_path, left_fps, right_fps, offset_s, expected):
    paths = write_video(tmp_path / "a.mp4", 12, left_fps), write_video(tmp_path / "b.mp4", 10, right_fps)
    with open_source(*paths, offset_s=offset_s) as source:
        pairs = list(source)
        assert numbers(pairs) == expected
        assert pairs[0].time_s == 0
        source.seek(pairs[3].time_s)
        assert numbers([source.read()]) == [expected[3]]


def test_an_offset_that_leaves_no_overlap_is_refused(tmp_path):
    path = write_video(tmp_path / "a.mp4", 5)
    with pytest.raises(SourceError, match="no moment in common"):
        open_source(path, path, offset_s=5)


@given(*[st.sets(st.integers(0, 200))] * 2, st.integers(0, 20))
def test_pairing_equals_a_search_of_all_frames(lefts, rights, tolerance):
    shots = [[Shot(time, None) for time in sorted(times)] for times in (lefts, rights)]
    found = [(left.time_s, right.time_s) for left, right in pair_by_time(*shots, tolerance)]
    nearest = [(a, min(sorted(rights), key=lambda b: abs(a - b))) for a in sorted(lefts) if rights]
    assert found == [(a, b) for a, b in nearest if abs(a - b) <= tolerance]


@pytest.mark.parametrize(("degrees", "mirror"), [(90, False), (180, False), (270, False), (0, True)])
def test_rotation_metadata_is_applied_before_the_eyes_are_split(tmp_path, degrees, mirror):
    upright = np.hstack(room())
    stored = upright[:, ::-1] if mirror else np.rot90(upright, -degrees // 90)
    path = write_video(
        tmp_path / "phone.mp4", [stored] * 2, prepare=lambda s: s.set_display_rotation(degrees, hflip=mirror)
    )
    with open_source(path) as source:
        pair = source.read()
    assert difference(pair.left, room()[0]) < 4
    assert difference(pair.right, room()[1]) < 4


def test_upper_case_and_non_ascii_paths(tmp_path):
    (tmp_path / "données 眼 [1]").mkdir()
    path = tmp_path / "données 眼 [1]" / "ÄUGE%d.MP4"
    with VideoWriter(path, (64, 48), 30) as writer:
        for number in range(3):
            writer.write(numbered(number), number / 30)
    with open_source(path, path) as source:
        assert numbers(source) == [(0, 0), (1, 1), (2, 2)]
    with pytest.raises(OutputError, match="exists"):
        VideoWriter(path, (64, 48), 30)


@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "libx264"), ("mkv", "libx264"), ("avi", "mpeg4")])
def test_a_truncated_file_plays_as_far_as_it_goes_and_says_so(tmp_path, rng, suffix, codec):
    frames = [numbered(n) ^ rng.integers(0, 32, (48, 64, 1), np.uint8) for n in range(90)]
    indexed_first = {"movflags": "faststart"} if suffix == "mp4" else {}
    path = write_video(tmp_path / f"cut.{suffix}", frames, codec=codec, container_options=indexed_first)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with open_source(path, path) as source:
        source.seek(2.9)
        last = source.read()
        source.seek(0)
        pairs = list(source)
        assert 25 < len(pairs) < 80
        assert numbers(pairs[:25]) == [(n, n) for n in range(25)]
        assert last.time_s == pairs[-1].time_s
        assert notes_of(source).count(f"cut.{suffix} is truncated") == 1
        assert source.duration_s == pytest.approx(last.time_s, abs=0.1)


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    def add_sound(stream):
        sound = stream.container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        stream.container.mux(sound.encode(silence))

    path = write_video(tmp_path / "talk.mkv", 10, prepare=add_sound)
    with open_source(path, twin(path)) as source:
        assert len(list(source)) == 10
        assert notes_of(source) == ""


@pytest.mark.parametrize("second_starts_ms", [0, 360])
def test_timestamps_that_repeat_or_run_backwards_are_played_in_order(tmp_path, second_starts_ms):
    parts = [
        write_video(
            tmp_path / f"{first}.ts",
            [numbered(first + n) for n in range(10)],
            25,
            times_ms=[start_ms + 40 * n for n in range(10)],
            bf="0",
        ).read_bytes()
        for first, start_ms in ((0, 0), (10, second_starts_ms))
    ]
    path = tmp_path / "joined.ts"
    path.write_bytes(b"".join(parts))
    with open_source(path, path) as source:
        pairs = list(source)
        assert numbers(pairs) == [(n, n) for n in range(20)]
        assert min(np.diff([pair.time_s for pair in pairs])) > 0.01
        assert pairs[-1].time_s == pytest.approx(0.72, abs=0.02)
        assert "repeat or run backwards" in notes_of(source)
        source.seek(pairs[15].time_s)
        assert number_of(source.read().left) == 15


@pytest.mark.parametrize(
    "content", [b"", b"not a video\n" * 50, bytes(5000), b"\0\0\0\x18ftypmp42" + bytes(40)]
)
def test_what_is_no_video_is_refused_by_name(tmp_path, content):
    good = write_video(tmp_path / "good.mp4", 2)
    (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(SourceError, match=r"bad\.mp4"):
        open_source(good, tmp_path / "bad.mp4")


def test_a_huge_frame_is_refused(tmp_path):
    path = tmp_path / "huge.y4m"
    path.write_bytes(b"YUV4MPEG2 W12000 H12000 F30:1 C420\nFRAME\n")
    with pytest.raises(SourceError, match="100 megapixels"):
        open_source(path)


def test_playlists_open_nothing_else(tmp_path):
    write_video(tmp_path / "real.ts", 5)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlists = {
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
            "list.mp4": "ffconcat version 1.0\nfile real.ts\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(SourceError, match="not a video"):
                open_source(tmp_path / name, layout="sbs")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@given(st.sampled_from(["mp4", "mkv", "avi"]), st.randoms(use_true_random=False))
def test_damage_gives_pairs_in_time_order_or_a_clear_error(tmp_path_factory, suffix, random):
    path = write_video(tmp_path_factory.mktemp("damage") / f"clip.{suffix}", 12)
    content = bytearray(path.read_bytes())
    for _ in range(8):
        content[random.randrange(len(content))] = random.randrange(256)
    path.write_bytes(content)
    try:
        with open_source(path, layout="sbs") as source:
            times_s = [pair.time_s for pair in source]
            source.seek(0.2)
            source.read()
    except SourceError as error:
        assert "clip" in str(error)  # noqa: PT017
    else:
        assert times_s[0] == 0
        assert times_s == sorted(set(times_s))


def test_real_videos_of_unequal_length(data):
    with open_source(data / "video" / "clancy-house") as source:
        assert (source.pair_count, source.rate_fps) == (313, 30)
        source.seek(10.3)
        assert len(list(source)) == 4
        assert "313 frames" in notes_of(source)
