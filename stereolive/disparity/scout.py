"""A first look at a quarter of the size, which tells each part of a large picture where to search."""

import cv2
import numpy as np

from stereolive.disparity._kernels.layout import BLOCK, CELL_PX, PAD, SCOUTED
from stereolive.disparity._kernels.pooling import DIP, OWN_LEAD
from stereolive.disparity._kernels.trust import DISPARITY, SURE
from stereolive.disparity.population import Level
from stereolive.disparity.tuning import Search
from stereolive.frames import Floats, Image

AROUND = np.ones((5, 5), np.uint8)  # of the scout's cells
MISFIT_COST, NEIGHBOURS = 6, 9  # over the median cost of this many cells a side
ROW_MISFIT_COST = 2  # the same, on average along as many cells
MARGIN_PX = 12
SHARP_DIP, TIED_LEAD = 20, 1  # a sharply tuned cell with an equal rival sees a pattern that repeats
REPEATING_SHARE = 0.25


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


def wanted_spans(cells: Floats, finest: Level, own: Search, whole: Search) -> Floats:
    """For each of the scout's `cells`, the lanes that hold whatever it found nearby.

    Where it is unsure, or sees a pattern repeat, all that are in view: a narrow span would hide the rivals.
    Where its surface fits badly, all that are nearer; where it does so along a row, all that are farther.
    """
    found_px, sure = cells[[DISPARITY, SURE], :, PAD : PAD + own.cells]
    surface = (own.count - 1 - found_px).clip(0, own.count - 1)
    ends = np.dstack([cv2.erode(surface, AROUND), cv2.dilate(surface, AROUND)])
    ends = SCOUTED * ends + whole.high_px % SCOUTED + [-MARGIN_PX, MARGIN_PX]
    # A pencil is too thin to be matched here, but it spoils the fit of the wall behind.
    cost = np.take_along_axis(finest.costs, surface.round().astype(int)[..., None], axis=2)[..., 0]
    excess = cost.astype(np.float32) - cv2.medianBlur(cost, NEIGHBOURS)
    # So does a gap between slats or fingers. Only through a level one do both eyes see the same far thing.
    rod, gap = excess > MISFIT_COST, cv2.blur(excess, (NEIGHBOURS, 1)) > ROW_MISFIT_COST
    first_x = SCOUTED * CELL_PX * np.arange(own.cells) - whole.high_px  # of each cell's partner in lane 0
    dip, lead = finest.read_out[[DIP, OWN_LEAD], :, PAD : PAD + own.cells]
    repeats = cv2.blur(((dip > SHARP_DIP) & (lead <= TIED_LEAD)).astype(np.float32), AROUND.shape)
    lost = (cv2.blur(sure, AROUND.shape) < 0) | (repeats > REPEATING_SHARE)
    np.minimum(ends[..., 0], -first_x - SCOUTED * CELL_PX, out=ends[..., 0], where=lost | rod)
    np.maximum(ends[..., 1], whole.width - first_x, out=ends[..., 1], where=lost | gap)
    blocks = ends.clip(0, whole.count - 1).astype(np.int16) // BLOCK
    return (blocks + np.arange(2, dtype=np.int16)) * BLOCK
