"""Cameras through Video4Linux."""

import errno
import os
import re
import struct
from contextlib import suppress
from pathlib import Path
lazy import fcntl  # absent on Windows, where this module must still import

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from stereolive.sources.cameras.capture import Capture, request_mode
from stereolive.sources.cameras.device import Backend, CameraInfo, Device, DeviceError, Mode, Trouble

SYSFS = Path("/sys/class/video4linux")
VIDIOC_QUERYCAP, VIDIOC_REQBUFS = 0x80685600, 0xC0145608
NO_CAPTURE_BUFFERS = struct.pack("5I", 0, 1, 1, 0, 0)  # count, V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_MMAP
EXPOSURE_MANUAL, EXPOSURE_AUTOMATIC = 1, (0, 2, 3)


class LinuxCameras(Backend):
    def list(self) -> list[CameraInfo]:
        cameras: list[CameraInfo] = []
        for found in sorted(enumerate_cameras(cv2.CAP_V4L2), key=lambda found: found.index):
            path = str(found.path)
            node = SYSFS / Path(path).name
            usb = re.fullmatch(r"(\d+-[\d.]+):\d+\.(\d+)", (node / "device").resolve().name)
            rank = _rank(node)
            # Without permission nobody can ask a node what it is; a webcam's second node is its metadata.
            if usb and rank and not os.access(path, os.R_OK):
                continue
            if usb:
                port = f"USB port {usb[1]}" + (f" ({usb[2]}.{rank})" if rank or usb[2] != "0" else "")
            else:
                port = _bus(path) or path
            twin = any(camera.port == port for camera in cameras)
            cameras.append(CameraInfo(path, found.name or "Camera", path if twin else port))
        return cameras

    def open(self, camera: CameraInfo, mode: Mode) -> Device:
        # By default a read of a silent camera keeps the device for ten seconds.
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")
        _check_free(camera.spec)
        capture = cv2.VideoCapture(camera.spec, cv2.CAP_V4L2)
        if not capture.isOpened():
            _check_free(camera.spec)
            raise DeviceError(Trouble.SILENT, "OpenCV knows none of its picture formats. Try another camera.")
        # Sizes depend on the format, and rates on both; a rate set before them is replaced by the nearest.
        request_mode(capture, mode, ("format", "size", "rate"))
        found = capture.get(cv2.CAP_PROP_AUTO_EXPOSURE)
        exposure_values = (EXPOSURE_MANUAL, found) if found in EXPOSURE_AUTOMATIC else None
        return Capture(capture, driver_clock=True, exposure_values=exposure_values)


def _rank(node: Path) -> int:
    """Which of its device's nodes this is."""
    try:
        return int((node / "index").read_text())
    except OSError:
        return 0


def _bus(path: str) -> str:
    with suppress(OSError):
        return _ioctl(path, VIDIOC_QUERYCAP, bytes(104))[48:80].rstrip(b"\0").decode(errors="replace")
    return ""


def _check_free(path: str) -> None:
    """Raise the kernel's reason for refusing a camera, which OpenCV does not pass on."""
    try:
        _ioctl(path, VIDIOC_REQBUFS, NO_CAPTURE_BUFFERS)
    except PermissionError:
        advice = "Run `sudo usermod -aG video $USER`, then log out and in again."
        raise DeviceError(Trouble.DENIED, advice) from None
    except OSError as error:
        if error.errno == errno.EBUSY:
            raise DeviceError(Trouble.IN_USE) from None
        if error.errno in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
            raise DeviceError(Trouble.UNPLUGGED) from None


def _ioctl(path: str, request: int, argument: bytes) -> bytes:
    descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
    try:
        return fcntl.ioctl(descriptor, request, argument)
    finally:
        os.close(descriptor)
