import base64
import re
import shutil
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pytest

from stereolive.cli import main
from stereolive.errors import CalibrationError
from stereolive.frames import RawPair
from stereolive.rig import load_calibration
from stereolive.rig.board import Board, Collector
from stereolive.rig.board.detect import find_corners
from stereolive.rig.board.printing import PAPERS_MM, printable_pdf
from stereolive.sources import Source
from stereolive.video import VideoWriter
from tests.board.rigs import BASELINE_MM, photograph, poses


def calibrate(*arguments, out):
    main(["calibrate", *map(str, arguments), "--out", str(out)])
    return load_calibration(out)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Nine pairs, of which the fourth has the wrong right picture."""
    root = tmp_path_factory.mktemp("boards")
    pairs = [photograph(Board(), *pose) for pose in poses(9)]
    pairs[3] = replace(pairs[3], right=pairs[4].right)
    for side in ("left", "right"):
        (root / side).mkdir()
        for number, pair in enumerate(pairs):
            cv2.imwrite(str(root / side / f"{side}{number}.png"), getattr(pair, side))
    return root / "left", root / "right"


def test_two_folders_give_a_file_and_name_the_bad_pair(folders, tmp_path, capsys):
    # 10x7 counts the squares, as people often do.
    flags = "--board", "10x7", "--square-mm", 25, "--ros", tmp_path / "ros"
    rig = calibrate(*folders, *flags, out=tmp_path / "rig.yml")
    said = capsys.readouterr().err
    assert rig.baseline_mm == pytest.approx(BASELINE_MM, abs=0.5)
    assert "Rejected left3.png + right3.png" in said
    assert "chessboard of 9x6" in said
    assert (tmp_path / "ros" / "right.yaml").is_file()


def test_a_wrong_size_is_told_the_right_one_and_nothing_is_saved(folders, tmp_path, capsys):
    with pytest.raises(SystemExit):
        calibrate(
            *(side / f"{side.name}0.png" for side in folders), "--board", "12x9", out=tmp_path / "rig.yml"
        )
    assert "seem to show 9x6" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("shift_mm", [(-330, -60), (130, -60), (-100, -255), (-335, -250), (-355, -60)])
def test_a_board_partly_out_of_shot_suggests_no_other_size(shift_mm):
    collector = Collector(Board())
    picture = photograph(Board(), np.eye(3), np.array([*shift_mm, 520])).left
    collector.gather([("", RawPair(picture, picture), None)])
    assert collector.board == Board()
    with pytest.raises(CalibrationError, match="keep the whole board in view"):
        collector.calibrate()


def test_every_pair_is_accounted_for(folders, tmp_path, capsys):
    for side in folders:
        for number, source in enumerate([0, 0, 1]):
            shutil.copy(side / f"{side.name}{source}.png", tmp_path / f"{side.name}{number}.png")
        cv2.imwrite(str(tmp_path / f"{side.name}3.png"), np.zeros((480, 640), np.uint8))
    with pytest.raises(SystemExit):
        calibrate(tmp_path / "left*.png", tmp_path / "right*.png", out=tmp_path / "rig.yml")
    said = capsys.readouterr().err
    assert "Skipped left0.png + right0.png. The board is where" in said
    assert "Skipped left3.png + right3.png. Neither" in said
    assert "examined: 4; 2 skipped, 2 left" in said


def test_an_earlier_calibration_is_kept(folders, tmp_path):
    (out := tmp_path / "rig.yml").write_text("mine")
    with pytest.raises(SystemExit):
        calibrate(*folders, out=out)
    assert out.read_text() == "mine"


def test_a_video_of_someone_elses_charuco_board_partly_out_of_shot(tmp_path):
    board = Board(charuco=True, dictionary=cv2.aruco.DICT_5X5_100)
    with VideoWriter(tmp_path / "board.mkv", (1280, 480), 5) as video:
        for step, pose in enumerate(poses(9, distance_mm=400, reach_mm=(130, 100), tilt=0.4)):
            pair = photograph(board, *pose)
            video.write(np.hstack([pair.left, pair.right]), step / 5)
    rig = calibrate(tmp_path / "board.mkv", "--charuco", "--square-mm", 25, out=tmp_path / "rig.yml")
    assert rig.baseline_mm == pytest.approx(BASELINE_MM, abs=0.7)


def test_a_charuco_board_is_noticed_without_the_flag():
    collector = Collector(Board())
    assert collector.watch(photograph(Board(charuco=True), *next(poses(1, 450, (0, 0))))).shot
    assert collector.board == Board(charuco=True)


def test_live_capture_waits_for_stillness_and_a_new_pose():
    first, second = (photograph(Board(), *pose) for pose in poses(2))
    collector = Collector(Board())
    shown = [first, second, first, first, first, first]
    captured = [collector.watch(replace(pair, time_s=0.3 * i)).captured for i, pair in enumerate(shown)]
    assert captured == [False, False, False, False, True, False]


def test_cameras_are_guided_until_there_is_enough(tmp_path, capsys, monkeypatch):
    class Cameras(Source):
        name, kind = "two cameras", "camera"
        # The second round only tilts the board differently.
        held = (photograph(Board(), *pose) for pose in poses(18))
        pairs = (replace(pair, time_s=2 * i + step) for i, pair in enumerate(held) for step in (0, 1))

        def read(self, timeout_s=None):
            return next(self.pairs) if timeout_s else None

        def close(self):
            pass

    monkeypatch.setattr("stereolive.cli.options.open_source", lambda *specs, settings: Cameras())
    rig = calibrate(0, 1, "--square-mm", 25, out=tmp_path / "rig.yml")
    assert rig.baseline_mm == pytest.approx(BASELINE_MM, abs=0.5)
    assert "0 captured. Hold the board at the middle" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "flags", "baseline_mm", "rejected"),
    [
        ("lenacv", ("--board", "8x11", "--square-mm", 20), 60, ["left_000.jpg", "left_001.jpg"]),
        ("sourishg-1", ("--square-mm", 24.23), None, []),
        ("stereopi-fisheye-sbs", (), None, []),
    ],
)
def test_real_boards_line_up_their_rows(data, tmp_path, capsys, name, flags, baseline_mm, rejected):
    rig = calibrate(data / "boards" / name, *flags, out=tmp_path / "rig.yml")
    said = capsys.readouterr().err
    assert float(re.search(r"Row error: (\S+)", said)[1]) <= 0.2
    assert re.findall(r"Rejected (\S+)", said) == rejected
    assert baseline_mm is None or rig.baseline_mm == pytest.approx(baseline_mm, abs=1)


def test_real_unsynchronised_pictures_are_refused_with_the_cause(data, tmp_path, capsys):
    with pytest.raises(SystemExit):
        calibrate(data / "boards" / "jbeta02", out=tmp_path / "rig.yml")
    assert "moved between the left and the right picture" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("paper", PAPERS_MM)
@pytest.mark.parametrize("charuco", [False, True])
def test_the_printed_boards_are_at_true_scale(paper, charuco):
    pdf = printable_pdf(Board(), paper).decode("latin-1")
    page_pt = np.array(re.search(r"MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups(), float)
    assert page_pt / 72 * 25.4 == pytest.approx(PAPERS_MM[paper], abs=0.01)
    stream = re.findall(r"stream\n(.*?~>)endstream", pdf, re.DOTALL)[charuco]
    drawing = zlib.decompress(base64.a85decode(stream, adobe=True)).decode()
    unit_pt = np.prod([float(scale) for scale in re.findall(r"(\S+) 0 0 \1 0 0 cm", drawing)])
    px_per_mm = 4
    px_per_unit = float(unit_pt) / 72 * 25.4 * px_per_mm
    page = np.full((216 * px_per_mm, 297 * px_per_mm), 255, np.uint8)
    for x, y, width, height in (
        np.array(re.findall(r"(\S+) (\S+) (\S+) (\S+) re", drawing), float) * px_per_unit
    ):
        page[round(y) : round(y + height), round(x) : round(x + width)] = 0
    corners = find_corners(Board(charuco=charuco), page[::-1].copy()).points_px
    assert len(corners) == 54
    assert np.ptp(corners, axis=0) / px_per_mm == pytest.approx([8 * 25, 5 * 25], abs=0.3)


def test_board_writes_both_papers_with_the_stands_pages_and_overwrites_nothing(tmp_path):
    main(["board", "--out", str(tmp_path)])
    assert (tmp_path / "board-letter.pdf").read_bytes().count(b"/Type /Page\n") == 4
    before = (tmp_path / "board-a4.pdf").read_bytes()
    with pytest.raises(SystemExit):
        main(["board", "--out", str(tmp_path), "--no-cards"])
    assert (tmp_path / "board-a4.pdf").read_bytes() == before
