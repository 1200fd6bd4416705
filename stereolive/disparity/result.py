"""What a matcher returns."""

from dataclasses import dataclass

from stereolive.frames import Floats, Mask


@dataclass(frozen=True, eq=False)
class DisparityMap:
    """Disparity in the left view. Every array has the image's height and width.

    Attributes
    ----------
    disparity_px : float32
        ``x_left - x_right``, with holes filled from their surroundings.
    valid : bool
        Measured, not filled.
    confidence : float32
        From 0 to 1, and 0 wherever not valid.
    min_disparity_px, max_disparity_px
        The inclusive range that was searched.
    """

    disparity_px: Floats
    valid: Mask
    confidence: Floats
    min_disparity_px: int
    max_disparity_px: int
