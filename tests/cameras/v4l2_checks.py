"""Checks against two cameras of Linux's vivid driver, run as a program inside the machine that has them."""

import fcntl
import os
import struct
import sys
import tempfile
import time
from pathlib import Path

import cv2

from stereolive.cli import main
from stereolive.errors import CameraError
from stereolive.sources import open_source
from stereolive.sources.cameras import list_cameras, open_cameras, pinned

VIDIOC_S_CTRL, VIVID_DISCONNECT, BRIGHTNESS = 0xC008561C, 0x00F0F041, 0x00980900
NOBODY = 65534


def control(path, identifier, value):
    with Path(path).open("rb+", buffering=0) as device:
        fcntl.ioctl(device, VIDIOC_S_CTRL, struct.pack("Ii", identifier, value))


def refusal(*specs):
    try:
        open_cameras(*specs).close()
    except CameraError as error:
        print(error)
        return str(error)
    raise AssertionError(f"{specs} opened")


def check_listing():
    main(["cameras"])
    cameras = list_cameras()
    assert [camera.name[-7:] for camera in cameras] == ["vid-cap"] * 2
    assert cameras[0].port != cameras[1].port
    return [camera.spec for camera in cameras]


def check_refusals(left, right):
    assert "gives pictures" in refusal(left, "/dev/video1")
    rival = cv2.VideoCapture(right, cv2.CAP_V4L2)
    assert rival.read()[0]
    assert "in use" in refusal(left, right)
    rival.release()
    Path("/").chmod(0o755)  # the usual mode, which a minimal virtual machine may lack
    os.seteuid(NOBODY)
    try:
        assert "permission denied" in refusal(left, right)
    finally:
        os.seteuid(0)


def check_unplug_and_return(left, right):
    control(left, BRIGHTNESS, 60)
    control(right, BRIGHTNESS, 200)
    with open_source(pinned(left), pinned(right)) as source:
        pairs = [source.read(30) for _ in range(20)]
        print(source.status())
        assert pairs[-1].left.mean() < pairs[-1].right.mean()
        assert "skew" in source.status().summary
        assert "on arrival" not in source.status().summary

        with Path(right).open("rb"):  # the camera stays away until every handle is closed
            control(right, VIVID_DISCONNECT, 1)
            started_s = time.monotonic()
            while "unplugged" not in source.status().fault:
                assert time.monotonic() < started_s + 60
                source.read(0.05)
            print(source.status())
            while source.read(1):
                pass
            assert source.read(3) is None
            assert source.status().fault.startswith("The right camera")
        after = source.read(60)
        assert after.restart
        assert after.left.mean() < after.right.mean()
        assert after.right.shape == pairs[0].right.shape
        print(source.status())


def check_recording(left, right):
    with tempfile.TemporaryDirectory() as folder:
        main(["record", left, right, "--out", f"{folder}/take", "--seconds", "2"])
        with open_source(f"{folder}/take") as take:
            pairs = list(take)
    print(len(pairs), "pairs replayed")
    assert len(pairs) >= 5
    assert pairs[-1].left.mean() < pairs[-1].right.mean()
    assert "numba" not in sys.modules


if __name__ == "__main__":
    specs = check_listing()
    for check in (check_refusals, check_unplug_and_return, check_recording):
        check(*specs)
    print("all passed")
