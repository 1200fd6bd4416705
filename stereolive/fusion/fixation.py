"""Which disparity the model's eyes converge on."""

import cv2
import numpy as np

from stereolive.frames import Floats

TRUSTED_CORRELATION = 0.7
OBJECT_REGIONS = 6
# Disparity grows down a floor or desk by baseline / camera height a pixel: 0.04 for 60 mm at 1.5 m.
GROUND_SLOPE = 0.025


def scene_disparity_px(disparity_px: Floats) -> float | None:
    """The median over the measured regions, if there are any."""
    measured = disparity_px[np.isfinite(disparity_px)]
    return float(np.median(measured)) if measured.size else None


def nearest_disparity_px(disparity_px: Floats, correlation: Floats, region_height_px: float) -> float | None:
    """The disparity of the nearest thing that is several regions large, well matched and not the ground."""
    trusted = np.where(correlation > TRUSTED_CORRELATION, disparity_px, np.float32(np.nan))
    rising = np.diff(trusted, axis=0) / region_height_px
    # A neighbour that is missing says nothing against the ground; one that is level does.
    rising = np.pad(rising, ((1, 1), (0, 0)), constant_values=np.nan)
    ground = np.fmin(rising[:-1], rising[1:]) > GROUND_SLOPE
    for candidates in (np.where(ground, np.float32(np.nan), trusted), trusted):
        # A region counts as no nearer than most of its 3 x 3 neighbourhood, which stray matches are not.
        supported = cv2.medianBlur(np.nan_to_num(candidates, nan=-1e9), 3)
        nearest = np.partition(supported, -OBJECT_REGIONS, axis=None)[-OBJECT_REGIONS]
        if nearest > -1e9:
            return float(nearest)
    return None
