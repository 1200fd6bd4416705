"""Views of the two rectified pictures themselves."""

import cv2
import numpy as np

from stereolive.frames import Image
from stereolive.pipeline import Result
from stereolive.render import palette
from stereolive.render.picture import Picture, tiled
from stereolive.render.scale import DepthScale

GUIDE_COUNT = 7
GUIDE_OPACITY = 0.55
# Dubois's 2009 matrices for red and cyan glasses, flipped from RGB to BGR.
DUBOIS_LEFT = np.flip([[0.437, 0.449, 0.164], [-0.062, -0.062, -0.024], [-0.048, -0.050, -0.017]])
DUBOIS_RIGHT = np.flip([[-0.011, -0.032, -0.007], [0.377, 0.761, 0.009], [-0.026, -0.093, 1.234]])


def draw_left(result: Result, scale: DepthScale | None = None) -> Picture:
    return Picture(_add_guides(result.left.copy()))


def draw_right(result: Result, scale: DepthScale | None = None) -> Picture:
    return Picture(_add_guides(result.right.copy()))


def draw_side_by_side(result: Result, scale: DepthScale | None = None) -> Picture:
    picture = tiled(
        [result.left, result.right], ["Left eye", "Right eye"], note=result.view.alignment.message
    )
    _add_guides(picture.image)
    return picture


def draw_anaglyph(result: Result, scale: DepthScale | None = None) -> Picture:
    """What the model fixates lies in the plane of the screen, which keeps the rest easy to fuse."""
    return Picture(dubois(result.left, converged_right(result)), note="What is fixated lies at the screen")


def dubois(left: Image, right: Image) -> Image:
    """Dubois's least-squares anaglyph, with each eye's part clipped before the two are added."""
    return cv2.add(cv2.transform(left, DUBOIS_LEFT), cv2.transform(right, DUBOIS_RIGHT))


def converged_right(result: Result) -> Image:
    """The right view, moved so that the fixated depth lies on the left view. Beyond its edge: the left."""
    width = result.left.shape[1]
    shift_px = max(-width, min(width, round(result.fusion.fixation_px)))
    ahead, behind = max(shift_px, 0), max(-shift_px, 0)
    moved = result.left.copy()
    moved[:, ahead : width - behind] = result.right[:, behind : width - ahead]
    return moved


def _add_guides(image: Image) -> Image:
    height = len(image)
    rows = np.arange(1, GUIDE_COUNT + 1) * height // (GUIDE_COUNT + 1)
    colour = np.array(palette.bgr(palette.ACCENT), np.float32)
    for below in range(max(1, height // 400)):
        image[rows + below] = (1 - GUIDE_OPACITY) * image[rows + below] + GUIDE_OPACITY * colour
    return image
