"""The values that travel from a source to the models."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

# Named for the reader; dtypes stay open because OpenCV's stubs return unions.
type Image = NDArray[Any]  # uint8, (height, width) grey or (height, width, 3) BGR
type Floats = NDArray[Any]
type Mask = NDArray[Any]  # bool

MAX_FRAME_PIXELS = 100_000_000


def as_grey(image: Image) -> Image:
    """A BGR image as grey; a grey one as it is."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def checked_bgr(image: Image, name: str) -> Image:
    """A caller's picture as C-ordered BGR. Raises `ValueError` unless it is uint8, and grey or BGR."""
    image = np.asarray(image)
    if image.dtype != np.uint8:
        raise ValueError(f"{name} is {image.dtype}; scale it to 0..255 and convert it to uint8")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)) or image.size == 0:
        raise ValueError(f"{name} has shape {image.shape}, not uint8 (height, width) or (height, width, 3)")
    image = np.ascontiguousarray(image)
    return image if image.shape[2:] == (3,) else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def stimulus_pair(left: ArrayLike, right: ArrayLike) -> tuple[Image, Image]:
    """Two pictures of one size, uint8 or in 0..1, as BGR uint8. Raises `ValueError` for any others."""
    eyes = []
    for name, image in (("left", np.asarray(left)), ("right", np.asarray(right))):
        if image.dtype.kind in "fb" and image.size:
            levels = np.rint(255.0 * image)
            if not 0 <= levels.min() <= levels.max() <= 255:
                raise ValueError(f"{name} runs from {image.min():g} to {image.max():g}; scale it to 0..1")
            image = levels.astype(np.uint8)
        eyes.append(checked_bgr(image, name))
    if eyes[0].shape != eyes[1].shape:
        raise ValueError(f"left is {eyes[0].shape[:2]} but right is {eyes[1].shape[:2]}")
    return eyes[0], eyes[1]


class Untimed(float):
    """The time of a pair that was given none: zero, but to be told from a given zero."""


UNTIMED_S = Untimed()


class Reduced(NamedTuple):
    """How many times smaller than the source's a pair's pictures are each way, and the way to those."""

    factor: int
    whole: Callable[[], tuple[Image, Image]]


@dataclass(frozen=True, eq=False)
class RawPair:
    """Both eyes at one moment: uint8 BGR, unrectified, possibly of different sizes.

    Attributes
    ----------
    time_s
        The left frame's time on the source's own clock. Without one, a pipeline takes the pair to
        follow the last by a thirtieth of a second.
    right_time_s
        The right frame's, where it has its own.
    arrival_s
        ``time.perf_counter()`` when a live pair became complete.
    restart
        True on the first pair after a seek, loop or reconnection: models forget the past.
    stored
        Both pictures before they were stretched, where pixels are not square or eyes are squeezed.
    order_chosen
        Someone has said which eye is which, so a pipeline does not exchange them.
    reduced
        Only in the window, which has large videos converted at the working size.
    """

    left: Image
    right: Image
    time_s: float = UNTIMED_S
    right_time_s: float | None = field(default=None, kw_only=True)
    arrival_s: float | None = field(default=None, kw_only=True)
    restart: bool = field(default=False, kw_only=True)
    stored: tuple[Image, Image] | None = field(default=None, kw_only=True)
    order_chosen: bool = field(default=False, kw_only=True)
    reduced: Reduced | None = field(default=None, kw_only=True)

    @property
    def reduction(self) -> int:
        return self.reduced.factor if self.reduced else 1

    def whole(self) -> Self:
        """At the source's own size."""
        if self.reduced is None:
            return self
        left, right = self.reduced.whole()
        return replace(self, left=left, right=right, reduced=None)

    def exchanged(self) -> Self:
        """With each picture in the other eye."""
        given = self.reduced
        reduced = given and Reduced(given.factor, lambda: given.whole()[::-1])
        return replace(self, left=self.right, right=self.left, reduced=reduced)
