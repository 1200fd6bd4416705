"""The ways a video can be compressed, and the pixels that each is fed."""

from dataclasses import dataclass
from typing import Literal

import av
import cv2
import numpy as np

from stereolive.frames import Image


@dataclass(frozen=True)
class Coding:
    """How H.264 is to store the pictures.

    Attributes
    ----------
    pixels
        "tv" squeezes brightness into 16..235, as players expect; "full" keeps all 256 levels. Both halve
        the resolution of colour. "rgb" converts nothing.
    quantiser
        From 0 (exact) to 51.
    preset
        x264's. The default spends the least time.
    key_interval_s
        A seek decodes at most this much.
    """

    pixels: Literal["tv", "full", "rgb"]
    quantiser: int
    preset: str = "ultrafast"
    key_interval_s: float = 0.5

    def pixel_format(self, width: int, height: int) -> str:
        if self.pixels == "rgb":
            return "bgr24"
        return ("yuvj" if self.pixels == "full" else "yuv") + ("444p" if width % 2 or height % 2 else "420p")


FOR_VIEWING = Coding("tv", 23, key_interval_s=2.0)
# The energy model matches blank walls by texture of a single grey level, which any quantiser erases.
EXACT_BRIGHTNESS = Coding("full", 0)
COMPACT = Coding("full", 16)
LOSSLESS = Coding("rgb", 0)


def to_frame(image: Image, pixel_format: str) -> av.VideoFrame:
    """OpenCV converts for the usual formats, several times faster than FFmpeg would."""
    if pixel_format == "yuv420p":
        planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
        return av.VideoFrame.from_numpy_buffer(planes, pixel_format)
    if pixel_format == "yuvj420p":
        height, width = image.shape[:2]
        planes = np.empty((height * 3 // 2, width), np.uint8)
        cv2.cvtColor(image, cv2.COLOR_BGR2GRAY, dst=planes[:height])
        small = cv2.resize(image, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        _, red, blue = cv2.split(cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb))
        colour = planes[height:].reshape(2, height // 2, width // 2)
        colour[0], colour[1] = blue, red
        return av.VideoFrame.from_numpy_buffer(planes, pixel_format)
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
