import csv
import errno
import json
import re
import threading
from dataclasses import fields, replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import stereolive.export.run as run
from stereolive import compute
from stereolive.cli import main
from stereolive.errors import CalibrationError, OutputError, SettingsError, SourceError
from stereolive.export import ExportCancelled, Outputs, export, save_ply
from stereolive.export.formats import VERTEX
from stereolive.export.run import QUEUE_FRAMES
from stereolive.sources import Source
from tests.render.results import RIG, SETTINGS, SQUARE_PX, WALL_PX, square_before_wall, square_result

EVERYTHING = Outputs(**{entry.name: entry.name != "completed" for entry in fields(Outputs)})
FIXTURE = Path(__file__).parents[1] / "fixtures" / "export-v1"


class Clip(Source):
    name, kind, rate_fps = "clip", "file", 10.0

    def __init__(self, count, failure=None):
        self.count, self.failure, self.given, self.pair = count, failure, 0, square_before_wall()

    def read(self, timeout_s=None):
        if self.given == self.count:
            if self.failure:
                raise self.failure
            return None
        self.given += 1
        return replace(self.pair, time_s=(self.given - 1) / self.rate_fps)

    def close(self):
        pass


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def pfm(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def ply(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    vertices = np.frombuffer(body, VERTEX)
    assert f"element vertex {len(vertices)}\n".encode() in header
    return header.decode(), vertices


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    export(Clip(3), folder, settings=SETTINGS, calibration=RIG, outputs=EVERYTHING)
    return folder


def test_every_frame_is_in_the_video_and_the_table(out):
    with av.open(str(out / "overlay.mp4")) as video:
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx([0, 0.1, 0.2])
    table = rows(out / "frames.csv")
    assert [row["frame"] for row in table] == ["0", "1", "2"]
    assert float(table[2]["median_depth_m"]) == pytest.approx(18 / WALL_PX, rel=0.02)
    described = json.loads((out / "run.json").read_text())["units"]
    assert ", ".join(described["frames.csv"]).split(", ") == list(table[0])
    assert list(described["files"]) == list(EVERYTHING.meanings())


def test_maps_open_in_opencv_with_their_stated_units_and_sign(out):
    disparity, depth, fused = (pfm(out / name / "000002.pfm") for name in ("disparity", "depth", "fusion"))
    assert disparity[[40, 100], 210] == pytest.approx([WALL_PX, SQUARE_PX], abs=0.3)
    assert np.isposinf(disparity[120, 150:168]).mean() > 0.5  # hidden from the right eye
    assert np.allclose(depth[np.isfinite(disparity)], 18 / disparity[np.isfinite(disparity)], rtol=1e-4)
    assert np.isposinf(depth[np.isinf(disparity)]).all()
    assert fused[5, 26] > 0.9 > 0.1 > fused[14, 26]
    assert np.array_equal(cv2.imread(str(out / "right" / "000000.png")), square_before_wall().right)


def test_completed_surface_is_saved_only_when_asked(out, tmp_path):
    export(Clip(1), tmp_path, settings=SETTINGS, calibration=RIG, outputs=replace(EVERYTHING, completed=True))
    found = square_result(metric=True).disparity
    assert (found.shown > found.valid).any()
    assert np.array_equal(cv2.imread(str(tmp_path / "measured" / "000000.png"), 0) > 0, found.valid)
    for folder, kept, words in (
        (out, found.valid, "measured"),
        (tmp_path, found.shown, "measured and completed"),
    ):
        assert np.array_equal(np.isfinite(pfm(folder / "disparity" / "000000.pfm")), kept)
        ahead = kept & (found.disparity_px > 0)
        assert np.array_equal(np.isfinite(pfm(folder / "depth" / "000000.pfm")), ahead)
        assert len(ply(folder / "cloud" / "000000.ply")[1]) == ahead.sum()
        assert json.loads((folder / "run.json").read_text())["pixels_saved"] == words


def test_the_unmixed_pictures_and_weights_match_the_eye_that_the_table_names(out):
    picture = rows(out / "frames.csv")[2]["left_picture"]
    left, unmixed = (cv2.imread(str(out / name / "000002.png"), 0) for name in ("left", f"unmixed_{picture}"))
    assert np.corrcoef(left.ravel(), unmixed.ravel())[0, 1] > 0.9
    for row in rows(out / "weights.csv")[-5:]:
        assert float(row[f"estimated_{picture}"]) == pytest.approx(float(row["true_left"]), abs=0.1)


def test_clouds_are_in_metres_only_when_those_are_known(out, tmp_path):
    header, vertices = ply(out / "cloud" / "000000.ply")
    assert "units: metres" in header
    assert np.median(vertices["position"][:, 2]) == pytest.approx(18 / WALL_PX, rel=0.02)
    save_ply(square_result(), tmp_path / "cloud.ply")
    header, vertices = ply(tmp_path / "cloud.ply")
    assert "units: pixels" in header
    columns, lines = vertices["position"][:, :2].astype(int).T
    assert np.array_equal(vertices["rgb"], square_result().left[lines, columns, ::-1])


def test_another_thread_count_gives_the_same_bytes(out, tmp_path, monkeypatch):
    monkeypatch.setenv("STEREOLIVE_THREADS", "1" if compute.thread_count() > 1 else "3")
    compute.thread_count.cache_clear()
    try:
        export(Clip(3), tmp_path, settings=SETTINGS, calibration=RIG, outputs=EVERYTHING)
    finally:
        compute.thread_count.cache_clear()
    for path in out.rglob("*.*"):
        assert path.read_bytes() == (tmp_path / path.relative_to(out)).read_bytes(), path.name


def test_version_1_keeps_its_keys_and_columns(out):
    old, new = (json.loads((folder / "run.json").read_text()) for folder in (FIXTURE, out))
    assert new["version"] == old["version"]
    assert set(old) <= set(new)
    for name in ("frames.csv", "weights.csv"):
        assert set(rows(FIXTURE / name)[0]) <= set(rows(out / name)[0])
    old_header, vertices = ply(FIXTURE / "cloud.ply")
    assert vertices["position"].tolist() == [[0, 0, 1], [0.5, -0.25, 2]]
    assert re.sub(r"vertex \d+", "vertex 2", ply(out / "cloud" / "000000.ply")[0]) == old_header


@pytest.mark.parametrize("failure", [SourceError("damaged"), KeyboardInterrupt()])
def test_a_failure_midway_leaves_nothing(tmp_path, failure):
    with pytest.raises(type(failure)):
        export(Clip(4, failure), tmp_path / "out", settings=SETTINGS)
    assert not any(tmp_path.iterdir())
    assert not [thread for thread in threading.enumerate() if "export" in thread.name]


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def refuse(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(OutputError, match=r"000000\.pfm: No space"):
        export(Clip(2), tmp_path, settings=SETTINGS, outputs=Outputs(disparity=True))
    assert not any(tmp_path.iterdir())


def refuse(*_):
    raise PermissionError(errno.EACCES, "In use by another process")


def hold_open(monkeypatch, name):
    rename = Path.rename
    monkeypatch.setattr(Path, "rename", lambda path, to: refuse() if path.name == name else rename(path, to))


def names(folder):
    return sorted(path.name for path in folder.rglob("*.*"))


@pytest.mark.parametrize("held", ["overlay.mp4", "disparity", "run.json"])
def test_a_viewer_that_holds_a_file_open_does_not_spoil_the_export(held, tmp_path, monkeypatch):
    hold_open(monkeypatch, held)
    export(Clip(1), tmp_path, settings=SETTINGS, outputs=Outputs(disparity=True))
    assert names(tmp_path) == ["000000.pfm", "frames.csv", "overlay.mp4", "run.json"]
    assert not (tmp_path / "unfinished").exists()


def test_finished_files_that_can_be_neither_moved_nor_copied_are_kept(tmp_path, monkeypatch):
    hold_open(monkeypatch, "overlay.mp4")
    monkeypatch.setattr(Path, "copy", refuse)
    with pytest.raises(OutputError, match=r"complete.*unfinished: In use"):
        export(Clip(1), tmp_path / "out", settings=SETTINGS)
    assert names(tmp_path) == ["frames.csv", "overlay.mp4", "run.json"]


class Cameras(Clip):
    kind = "camera"


def test_cameras_are_read_while_the_models_are_busy(tmp_path):
    cameras, all_read = Cameras(100), threading.Event()
    read = cameras.read
    cameras.read = lambda timeout_s: (read(), cameras.given == 6 and all_read.set())[0]
    waits = []
    export(cameras, tmp_path, settings=SETTINGS, frames=6, progress=lambda: waits.append(all_read.wait(2)))
    assert waits == [True] * 6


def test_a_full_backlog_ends_the_export_with_no_frame_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CAMERA_BACKLOG_BYTES", 4 * 2 * square_before_wall().left.nbytes)
    summary = export(Cameras(100), tmp_path, settings=SETTINGS, frames=50)
    assert "fell too far behind" in " ".join(summary.notes)
    times_s = [float(row["time_s"]) for row in rows(tmp_path / "frames.csv")]
    assert times_s == pytest.approx(np.arange(summary.frames) / 10)


def test_what_came_before_a_camera_fell_silent_is_kept(tmp_path):
    summary = export(Cameras(2), tmp_path, settings=SETTINGS, frames=50)
    assert (summary.frames, len(rows(tmp_path / "frames.csv"))) == (2, 2)
    assert "sent nothing" in (tmp_path / "run.json").read_text()


def test_cancelling_stops_at_once_and_nothing_looked_finished_before(tmp_path):
    clip, cancel, seen = Clip(1000), threading.Event(), []

    def progress():
        seen.append([path.name for path in tmp_path.iterdir()])
        if len(seen) == 5:
            cancel.set()

    with pytest.raises(ExportCancelled):
        export(clip, tmp_path, settings=SETTINGS, progress=progress, cancel=cancel)
    assert seen == [["unfinished"]] * 5
    assert clip.given <= 5 + QUEUE_FRAMES
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("request_", "error", "words"),
    [
        ({"frames": 0}, SettingsError, "1 or more"),
        ({"view": "x-ray"}, SettingsError, "percept"),
        ({"outputs": Outputs(depth=True)}, CalibrationError, "--calibration"),
        (
            {"outputs": Outputs(depth=True), "calibration": replace(RIG, unit=None)},
            CalibrationError,
            "--baseline",
        ),
        ({}, SourceError, "no stereo pair"),
    ],
)
def test_impossible_requests_are_explained(tmp_path, request_, error, words):
    with pytest.raises(error, match=words):
        export(Clip(0), tmp_path / "out", **request_)
    assert not any(tmp_path.iterdir())


def test_the_command_stops_early_and_never_overwrites(tmp_path, capsys):
    command = ["process", "demo", "--out", str(tmp_path / "résultats"), "--frames", "2", "--view", "percept"]
    main([*command, "--save-disparity"])
    assert sorted(path.name for path in tmp_path.glob("*/disparity/*")) == ["000000.pfm", "000001.pfm"]
    with pytest.raises(SystemExit):
        main(command)
    assert "already exists" in capsys.readouterr().err
    assert len(rows(tmp_path / "résultats" / "frames.csv")) == 2
