"""From what a file or camera delivers to a left and a right eye: split, swap and turn."""

from dataclasses import dataclass, field, replace

import cv2

from stereolive.errors import SourceError
from stereolive.frames import Image, RawPair
from stereolive.settings import SourceSettings
from stereolive.video.common import Packing

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
# Above this, a squeezed eye gets its shape back by halving the other side: a quarter of the work.
MAX_STRETCHED_PIXELS = 4_000_000
AXIS_WORDS = {"sbs": "side by side", "tb": "top and bottom"}


@dataclass(frozen=True)
class Arrangement:
    """With a `packing`, the pair's left picture holds both eyes."""

    settings: SourceSettings = field(default_factory=SourceSettings)
    packing: Packing | None = None

    @property
    def summary(self) -> str:
        if self.packing is None:
            return ""
        return AXIS_WORDS[self.packing.axis] + (" (half size)" if self.packing.half else "")

    def apply(self, pair: RawPair) -> RawPair:
        left, right = (pair.left, pair.right) if self.packing is None else split(pair.left, self.packing)
        if self.settings.swap:
            left, right = right, left
        left = _turned(left, self.settings.rotate_left_deg)
        right = _turned(right, self.settings.rotate_right_deg)
        return replace(pair, left=left, right=right)


def split(picture: Image, packing: Packing) -> tuple[Image, Image]:
    """The left and right eye: views of `picture`, unless they were squeezed."""
    height, width = picture.shape[:2]
    if packing.axis == "sbs":
        eyes = [picture[:, : width // 2], picture[:, width - width // 2 :]]
    else:
        eyes = [picture[: height // 2], picture[height - height // 2 :]]
    if not eyes[0].size:
        raise SourceError(f"A {width}x{height} picture is too small to hold two eyes. Choose another.")
    if packing.half:
        shrink = 2 if width * height > MAX_STRETCHED_PIXELS else 1
        size = width // shrink, height // shrink
        eyes = [cv2.resize(eye, size, interpolation=cv2.INTER_LINEAR) for eye in eyes]
    return (eyes[1], eyes[0]) if packing.right_first else (eyes[0], eyes[1])


def _turned(image: Image, clockwise_deg: int) -> Image:
    return cv2.rotate(image, TURNS[clockwise_deg]) if clockwise_deg else image
