"""The product's colours, as (red, green, blue). Images are BGR: `bgr` converts.

Fused and double are the sky blue and orange of Okabe and Ito's colour-blind-safe set. The ramps rise
steadily in lightness, so that they keep their order without any colour vision.
"""

import cv2
import numpy as np

from stereolive.frames import Image

type Colour = tuple[int, int, int]

BACKGROUND: Colour = (14, 17, 22)
PANEL: Colour = (23, 27, 34)
LINE: Colour = (48, 55, 66)
TEXT: Colour = (230, 234, 240)
MUTED: Colour = (146, 156, 170)
ACCENT: Colour = (86, 180, 233)
GOOD: Colour = (64, 196, 154)
WARNING: Colour = (240, 200, 80)
DANGER: Colour = (240, 98, 84)

FUSED: Colour = (86, 180, 233)
DOUBLE: Colour = (240, 150, 30)
UNKNOWN: Colour = (52, 54, 58)
COMPLETED: Colour = (214, 216, 222)
LEFT_EYE: Colour = (224, 140, 184)
RIGHT_EYE: Colour = (64, 196, 154)


def bgr(colour: Colour) -> Colour:
    return colour[2], colour[1], colour[0]


def css(colour: Colour) -> str:
    """``#rrggbb``, for Qt and matplotlib."""
    return "#{:02x}{:02x}{:02x}".format(*colour)


def _ramp(colormap: int, darkest: int) -> Image:
    """256 BGR colours, without the map's darkest ones, which would pass for unknown."""
    levels = np.linspace(darkest, 255, 256).round().astype(np.uint8)
    return cv2.applyColorMap(levels[None], colormap)[0]


NEARNESS_RAMP = _ramp(cv2.COLORMAP_PLASMA, 0)  # far to near
DEPTH_RAMP = _ramp(cv2.COLORMAP_VIRIDIS, 24)  # far to near
CONFIDENCE_RAMP = _ramp(cv2.COLORMAP_CIVIDIS, 0)
