"""The values that travel from a source to the models."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cv2
from numpy.typing import NDArray

# Named for the reader; dtypes stay open because OpenCV's stubs return unions.
Image: TypeAlias = NDArray[Any]  # uint8, (height, width) grey or (height, width, 3) BGR
Floats: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]  # bool

MAX_FRAME_PIXELS = 100_000_000


def as_grey(image: Image) -> Image:
    """A BGR image as grey; a grey one as it is."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


@dataclass(frozen=True, eq=False)
class RawPair:
    """Both eyes at one moment: uint8 BGR, unrectified, possibly of different sizes.

    Attributes
    ----------
    time_s
        The left frame's time on the source's own clock.
    right_time_s
        The right frame's, where it has its own.
    arrival_s
        ``time.perf_counter()`` when a live pair became complete.
    restart
        True on the first pair after a seek, loop or reconnection: models forget the past.
    """

    left: Image
    right: Image
    time_s: float = 0.0
    right_time_s: float | None = field(default=None, kw_only=True)
    arrival_s: float | None = field(default=None, kw_only=True)
    restart: bool = field(default=False, kw_only=True)
