"""Li and Atick's (1994) sum and difference of the two eyes."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

HALF_POWER = math.sqrt(0.5)
# Below this, in squared units of the 0..1 range, a picture is uniform.
MIN_VARIANCE = 1e-10


@dataclass(frozen=True)
class Channels:
    """The statistics are NaN where a uniform picture leaves them undefined."""

    sum: np.ndarray
    """float32 ``(L + R) / sqrt(2)`` of pictures in 0..1, so 0..1.41."""
    difference: np.ndarray
    """float32 ``(L - R) / sqrt(2)``, so within ±0.71."""
    eye_correlation: float
    channel_correlation: float
    variance_ratio: float
    """Variance of the sum over that of the difference; infinite for identical views."""


def sum_and_difference(
    left_grey: np.ndarray, right_grey: np.ndarray, disparity_px: np.ndarray | float | None = None
) -> Channels:
    """The two channels of a pair of grey pictures, uint8 or floats in 0..1.

    `disparity_px` (``x_left - x_right``: one number, or a map in the left view) first moves the right
    picture onto the left. Pixels that then have no partner are compared with themselves.
    """
    if left_grey.ndim != 2 or left_grey.shape != right_grey.shape:
        raise ValueError(f"need two grey pictures of one size, not {left_grey.shape} and {right_grey.shape}")
    left, right = _unit_range(left_grey), _unit_range(right_grey)
    if disparity_px is not None:
        right = _moved_onto(left, right, disparity_px)
    total = cv2.addWeighted(left, HALF_POWER, right, HALF_POWER, 0)
    difference = np.subtract(left, right)
    difference *= HALF_POWER
    left_var, right_var, sum_var, difference_var = map(_variance, (left, right, total, difference))
    # The transform is a rotation by 45 degrees, so each covariance follows from the other pair's variances.
    return Channels(
        total,
        difference,
        _correlation((sum_var - difference_var) / 2, left_var, right_var),
        _correlation((left_var - right_var) / 2, sum_var, difference_var),
        sum_var / difference_var if difference_var else math.inf if sum_var else math.nan,
    )


def best_shift_px(left: np.ndarray, right: np.ndarray) -> int:
    """The one disparity, within a quarter of the width, at which the pictures correlate best."""
    reach = left.shape[1] // 4
    middle = _unit_range(left)[:, reach : left.shape[1] - reach]
    return reach - int(cv2.matchTemplate(_unit_range(right), middle, cv2.TM_CCOEFF_NORMED).argmax())


def verge(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parts of two grey pictures that overlap at their best shift, as when the eyes converge."""
    shift_px, width = best_shift_px(left, right), left.shape[1]
    ahead, behind = max(shift_px, 0), max(-shift_px, 0)
    return left[:, ahead : width - behind], right[:, behind : width - ahead]


def _unit_range(grey: np.ndarray) -> np.ndarray:
    if grey.dtype == np.uint8:
        return np.multiply(grey, np.float32(1 / 255), dtype=np.float32)
    return np.asarray(grey, np.float32)


def _moved_onto(left: np.ndarray, right: np.ndarray, disparity_px: np.ndarray | float) -> np.ndarray:
    height, width = left.shape
    columns = np.empty_like(left)
    np.subtract(np.arange(width, dtype=np.float32), disparity_px, out=columns)
    unmatched = ~((columns >= 0) & (columns <= width - 1))
    columns[unmatched] = 0
    rows = np.repeat(np.arange(height, dtype=np.float32)[:, None], width, axis=1)
    moved = cv2.remap(right, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.copyto(moved, left, where=unmatched)
    return moved


def _variance(image: np.ndarray) -> float:
    variance = float(cv2.meanStdDev(image)[1][0, 0]) ** 2
    return variance if variance > MIN_VARIANCE else 0.0


def _correlation(covariance: float, first_var: float, second_var: float) -> float:
    if not (first_var and second_var):
        return math.nan
    return min(1.0, max(-1.0, covariance / math.sqrt(first_var * second_var)))
