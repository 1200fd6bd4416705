"""Decoded frames as arrays."""

import threading

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from stereolive.frames import Image

BYTE_PLANES = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p")


class Converter:
    """Any thread may call it. Reformatters are kept, since making one costs more than a small frame."""

    def __init__(self) -> None:
        self._reformatters: dict[int, tuple[threading.Lock, VideoReformatter]] = {}

    def bgr(self, frame: av.VideoFrame, reduction: int = 1) -> Image:
        """`reduction` times smaller each way, a power of two."""
        size = max(1, frame.width // reduction), max(1, frame.height // reduction)
        exact = frame.width % (2 * reduction) == frame.height % (2 * reduction) == 0
        if reduction > 1 and exact and frame.format.name in BYTE_PLANES and frame.planes[0].line_size > 0:
            frame = _averaged(frame, size)
        return self._convert(reduction, frame, size, "bgr24")

    def grey(self, frame: av.VideoFrame, size: tuple[int, int]) -> Image:
        return self._convert(0, frame, size, "gray")

    def _convert(self, key: int, frame: av.VideoFrame, size: tuple[int, int], form: str) -> Image:
        if key not in self._reformatters:
            self._reformatters[key] = threading.Lock(), VideoReformatter()
        lock, reformatter = self._reformatters[key]
        method = None if size == (frame.width, frame.height) else "AREA"
        with lock:
            return reformatter.reformat(frame, *size, form, interpolation=method, threads=1).to_ndarray()


def _averaged(frame: av.VideoFrame, size: tuple[int, int]) -> av.VideoFrame:
    """OpenCV halves planes in under half the time that FFmpeg takes to scale them."""
    small = av.VideoFrame(*size, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for plane, target in zip(frame.planes, small.planes, strict=True):
        pixels = _pixels(plane)
        while len(pixels) > target.height:
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        _pixels(target)[:] = pixels
    return small


def _pixels(plane: VideoPlane) -> Image:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: plane.height, : plane.width]
