import pytest

from stereolive.cli import main
from stereolive.sources.cameras.device import Trouble
from stereolive.sources.cameras.scripted import plugged_in


def test_cameras_prints_one_line_each_that_starts_with_the_source(left, right, capsys):
    with plugged_in(left, right):
        main(["cameras"])
    assert capsys.readouterr().out == "0  USB Camera  (USB port 1)\n1  USB Camera  (USB port 2)\n"


def test_cameras_says_when_there_are_none(capsys):
    with plugged_in():
        main(["cameras"])
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "No camera found" in printed.err


@pytest.mark.parametrize(("refusal", "words"), [(None, "skew"), (Trouble.DENIED, "permission denied")])
def test_doctor_reports_every_section_whatever_fails(
    left, right, refusal, words, capsys, monkeypatch, tmp_path
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STEREOLIVE_CONFIG_DIR", str(tmp_path / "file" / "below"))
    monkeypatch.setattr("stereolive.cli.doctor.quick_speed", lambda: 1 / 0)
    right.refusal = refusal
    with plugged_in(left, right):
        main(["doctor"])
    report = capsys.readouterr().out
    headings = [line[:20].strip() for line in report.splitlines() if line[0] != " "]
    assert headings == ["Versions", "Vector instructions", "Display", "Cameras", "Write access", "Speed"]
    for expected in ("numba ", "ok: 640x480 MJPG", words, "PROBLEM: settings", "ZeroDivisionError"):
        assert expected in report
    assert report.count("the check failed") == 1
