"""A first look at a quarter of the size, which tells each part of a large picture where to search."""

import cv2
import numpy as np

from stereolive.disparity._kernels.layout import BLOCK, CELL_PX, PAD, SCOUTED
from stereolive.disparity._kernels.trust import DISPARITY, SURE
from stereolive.disparity.tuning import Search
from stereolive.frames import Floats, Image

AROUND = np.ones((5, 5), np.uint8)  # of the scout's cells
MARGIN_PX = 12


def search_for(whole: Search) -> Search:
    height, width = (-(-length // SCOUTED) for length in (whole.height, whole.width))
    return Search(height, width, whole.low_px // SCOUTED, whole.high_px // SCOUTED)


def reduced(image: Image) -> Image:
    spare_rows, spare_columns = (-length % SCOUTED for length in image.shape[:2])
    if spare_rows or spare_columns:
        image = cv2.copyMakeBorder(image, 0, spare_rows, 0, spare_columns, cv2.BORDER_REPLICATE)
    for _ in range(2):  # halving is the one case of area averaging that OpenCV does quickly
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def wanted_spans(cells: Floats, own: Search, whole: Search) -> Floats:
    """For each of the scout's `cells`, the lanes that hold whatever it found nearby; where it is lost, all in view.

    A narrow span would hide the rivals that show a repeating pattern to be ambiguous.
    """
    found_px, sure = cells[[DISPARITY, SURE], :, PAD : PAD + own.cells]
    lanes = whole.high_px - SCOUTED * (found_px + own.low_px)
    ends = np.dstack([cv2.erode(lanes, AROUND) - MARGIN_PX, cv2.dilate(lanes, AROUND) + MARGIN_PX])
    first_x = SCOUTED * CELL_PX * np.arange(own.cells) - whole.high_px  # of each cell's partner in lane 0
    lost = cv2.blur(sure, AROUND.shape) < 0
    np.minimum(ends[..., 0], -first_x - SCOUTED * CELL_PX, out=ends[..., 0], where=lost)
    np.maximum(ends[..., 1], whole.width - first_x, out=ends[..., 1], where=lost)
    return (ends.clip(0, whole.count - 1).astype(np.int16) // BLOCK + np.int16([0, 1])) * BLOCK
