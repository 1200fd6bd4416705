"""Where to look for disparities."""

import math


def default_length(width_px: int) -> int:
    """A fifth of the width reaches a hand at 30 cm. The kernel works in blocks of 64."""
    length = max(2, math.ceil(width_px / 5))
    return 64 * math.ceil(length / 64) if width_px >= 320 else length
