"""Where to look for disparities."""

import math

type Range = tuple[int, int]  # inclusive

BLOCK = 64  # the disparity kernel's unit of work
MIN_BLOCKED_WIDTH_PX = 320
# In widths of the picture: from the horizon to a hand at 20 cm, for 60 degree lenses 7 cm apart.
REACH = 0.31
BEYOND = 0.05  # what lies behind the point that the eyes converge on has a negative disparity


def default_range(width_px: int) -> Range:
    return place_range(width_px, (0, 0), None, zero_is_far=True)


def place_range(
    width_px: int, scene_px: tuple[float, float], current: Range | None, *, zero_is_far: bool
) -> Range:
    """A range from beyond the far wall to a hand at the lens, whether or not the scene's corners show either.

    `current` stays for as long as it serves, since each change clears the model's memory.
    `zero_is_far` says that the views are as a calibration or their maker left them.
    """
    far_px, near_px = scene_px
    # Corners gather on whatever is sharpest, which may be near, so they never rule out the horizon.
    lowest_px, margin_px = min(far_px, 0), BEYOND * width_px
    horizon_px = lowest_px if zero_is_far else min(far_px, max(near_px - REACH * width_px / 2, lowest_px))
    highest_px = max(horizon_px + REACH * width_px, near_px + margin_px)
    step = BLOCK if width_px >= MIN_BLOCKED_WIDTH_PX else 1
    usual = (math.floor(-margin_px), math.floor(-margin_px) + _length(REACH * width_px + margin_px, step) - 1)
    placed = math.floor(lowest_px - margin_px)
    length = _length(highest_px - placed, step)

    def serves(low: int, high: int, idle: int) -> bool:
        covers = low <= lowest_px - margin_px / 2 and highest_px - margin_px / 2 <= high + 1
        return covers and high - low < length + idle

    if current and serves(*current, idle=BLOCK):
        return current
    return usual if serves(*usual, idle=0) else (placed, placed + length - 1)


def _length(needed_px: float, step: int) -> int:
    return max(2, step * math.ceil(needed_px / step))
