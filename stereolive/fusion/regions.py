"""What each region of the left view tells the fusion filter: its disparity, and how well the eyes match."""

import math
from functools import lru_cache

import cv2
import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats, Image, Mask

GRID_SHAPE = (30, 40)
# Each region is read at 8 x 8 points, so a frame costs the same at any size.
SIDE = 8
POINTS = SIDE * SIDE
MIN_VALID_SHARE = 0.25
MIN_CONTRAST = 0.01 * 255  # SD, in grey levels


def smoothed(grey: Image) -> Image:
    """Averaged between the points that are read. Else a dim camera's noise passes for unmatched texture."""
    return cv2.blur(grey, (3, 3)) if grey.shape[-1] >= 1.5 * SIDE * GRID_SHAPE[1] else grey


def measure_regions(left: Image, right: Image, disparity_px: Floats, valid: Mask) -> Floats:
    """Median disparity and match correlation, shape (2, rows, columns); NaN without enough to go on.

    The correlation is zero-mean and normalised, between the left view and the right view warped by disparity.
    """
    if left.ndim != 2 or not left.size or not left.shape == right.shape == disparity_px.shape == valid.shape:
        shapes = ", ".join(str(array.shape) for array in (left, right, disparity_px, valid))
        raise ValueError(f"Both grey eyes, the disparity and its mask must have one shape, not {shapes}.")
    measured = np.full((2, *GRID_SHAPE), np.nan, np.float32)
    _measure(
        np.ascontiguousarray(left),
        np.ascontiguousarray(right),
        np.ascontiguousarray(disparity_px, np.float32),
        np.ascontiguousarray(valid, np.bool_),
        sample_points(left.shape[0], GRID_SHAPE[0]),
        sample_points(left.shape[1], GRID_SHAPE[1]),
        measured,
    )
    return measured


@lru_cache(maxsize=8)
def sample_points(length_px: int, regions: int) -> np.ndarray:
    """Where each region is read along one axis, shape (regions, SIDE). In a small frame, regions overlap."""
    centres = (np.arange(regions) + 0.5) * length_px / regions
    offsets = (np.arange(SIDE) - (SIDE - 1) / 2) * max(1.0, length_px / regions / SIDE)
    return np.clip(centres[:, None] + offsets, 0, length_px - 1).astype(np.uint32)


@kernel
def _lower_median(values: Floats, count: int) -> float:
    """Of the `count` finite values among POINTS. Counting vectorises where sorting would mispredict."""
    rank, low, high = (count - 1) // 2, np.float32(-np.inf), np.float32(np.inf)
    for step in range(POINTS):
        # A scattered order, or a slanted surface would offer its values from least to greatest.
        pivot = values[(27 + 37 * step) % POINTS]
        if low < pivot < high:
            below = up_to = 0
            for i in range(POINTS):
                below += values[i] < pivot
                up_to += values[i] <= pivot
            if below <= rank < up_to:
                return pivot
            low, high = (low, pivot) if below > rank else (pivot, high)
    return np.nan


@kernel
def _measure(
    left: Image, right: Image, disparity_px: Floats, valid: Mask, ys: np.ndarray, xs: np.ndarray, out: Floats
) -> None:
    last = left.shape[1] - 1
    disparities = np.empty(POINTS, np.float32)
    for row in range(len(ys)):
        for column in range(len(xs)):
            count, sum_l, sum_r, sum_ll, sum_lr, sum_rr = 0, 0.0, 0.0, 0.0, 0.0, 0.0
            for i in range(SIDE):
                y = ys[row, i]
                for j in range(SIDE):
                    x = xs[column, j]
                    match_x = np.float32(x) - disparity_px[y, x]
                    if not (valid[y, x] and 0 <= match_x <= last):
                        disparities[i * SIDE + j] = np.inf
                        continue
                    disparities[i * SIDE + j] = disparity_px[y, x]
                    whole = np.uint32(match_x)
                    before, after = np.float32(right[y, whole]), np.float32(right[y, min(whole + 1, last)])
                    seen_l, seen_r = float(left[y, x]), before + (match_x - whole) * (after - before)
                    count, sum_l, sum_r = count + 1, sum_l + seen_l, sum_r + seen_r
                    sum_ll += seen_l * seen_l
                    sum_lr += seen_l * seen_r
                    sum_rr += seen_r * seen_r
            if count < MIN_VALID_SHARE * POINTS:
                continue
            spread_l, spread_r = sum_ll - sum_l * sum_l / count, sum_rr - sum_r * sum_r / count
            if spread_l >= count * MIN_CONTRAST**2:
                out[0, row, column] = _lower_median(disparities, count)
                correlation = (sum_lr - sum_l * sum_r / count) / math.sqrt(spread_l * max(spread_r, 1e-3))
                out[1, row, column] = min(max(correlation, -1.0), 1.0)
