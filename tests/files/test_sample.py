from pathlib import Path

import cv2
import numpy as np
import pytest

from stereolive.cli import main
from stereolive.recording.sample import write_sample
from stereolive.rig import load_calibration
from stereolive.sources import open_source

ROOT = Path(__file__).parents[2]
TAKE, RIG = ROOT / "recordings" / "sample", ROOT / "calibration" / "sample-rig.yml"


def row_error_px(left, right):
    (first, one), (second, other) = (
        cv2.SIFT_create(300).detectAndCompute(view, None) for view in (left, right)
    )
    matches = cv2.BFMatcher(crossCheck=True).match(one, other)
    return np.median([abs(first[match.queryIdx].pt[1] - second[match.trainIdx].pt[1]) for match in matches])


def assert_rectifies(take, calibration):
    with open_source(take) as source:
        pair = source.read()
        assert source.status().notes == ()
    assert row_error_px(pair.left, pair.right) > 5
    assert row_error_px(*calibration.rectify(pair.left, pair.right)) < 0.3


def test_the_shipped_rig_file_rectifies_the_shipped_take():
    assert_rectifies(TAKE, load_calibration(RIG))
    assert sum(path.stat().st_size for path in (RIG, *TAKE.iterdir())) < 4_000_000


def test_a_fresh_sample_is_rectified_by_its_calibration(tmp_path):
    assert_rectifies(tmp_path, write_sample(tmp_path, seconds=0.1))


def test_the_command_overwrites_nothing(capsys):
    with pytest.raises(SystemExit):
        main(["sample", "--out", str(ROOT)])
    assert "already exists" in capsys.readouterr().err
