"""From cells to pixels, so that depth edges fall where the picture's edges do."""

from numba import float32, int64

from stereolive.disparity.confidence import FULL_TRUST
from stereolive.disparity.intake import GREY
from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, clamp
from stereolive.disparity.simd import every, interleave, load, maximum, store
from stereolive.disparity.voting import VALUES, WEIGHTS, elect
from stereolive.frames import Floats, Mask


@inlined
def _pixels(
    cells: Floats,
    guide: Floats,
    grey: Floats,
    top: int,
    y: int,
    x: int,
    down: int,
    across: int,
    likeness: int,
    ballot: Floats,
) -> Floats:
    """Elect among the four cells around the pixels that lie `down` and `across` in their own."""
    for voter in range(4):
        other_y, other_x = clamp(y + voter // 2 * down, 0, cells.shape[0] - 1), x + voter % 2 * across
        apart = abs(load(guide, (GREY, top + other_y, other_x), WORDS) - grey)
        store(ballot, (VALUES, voter, 0), load(cells, (other_y, other_x), WORDS))
        store(ballot, (WEIGHTS, voter, 0), maximum(likeness - apart, 1) * (2 if voter else 3))
    return elect(ballot, 4)


@kernel
def enlarge(
    cells: Floats,
    trust: Floats,
    guide: Floats,
    picture: Floats,
    top: int,
    start: int,
    stop: int,
    low_px: int,
    likeness: int,
    ballot: Floats,
    lines: Floats,
    disparity_px: Floats,
    valid: Mask,
    confidence: Floats,
) -> None:
    """Write the pixels of cell rows `start` to `stop`, from a band that starts at row `top`."""
    height, width = disparity_px.shape
    for row in range(2 * start, min(2 * stop, height)):
        y, down = row // 2 - top, 2 * (row % 2) - 1
        for x in range(0, (width + 1) // 2, WORDS):
            grey = load(picture, (row, PAD + 2 * x), 64) >> 4
            even = _pixels(
                cells, guide, every(grey, 0, 2), top, y, PAD + x, down, int64(-1), likeness, ballot
            )
            odd = _pixels(cells, guide, every(grey, 1, 2), top, y, PAD + x, down, int64(1), likeness, ballot)
            store(lines, (0, 2 * x), interleave(even, odd))
            level = load(trust, (y, PAD + x), WORDS)
            store(lines, (1, 2 * x), interleave(level, level))
        for x in range(width):
            disparity_px[row, x] = float32(lines[0, x]) * float32(1 / SUBPIXELS) + float32(low_px)
        for x in range(width):
            confidence[row, x] = float32(lines[1, x]) / float32(FULL_TRUST)
        for x in range(width):
            valid[row, x] = lines[1, x] > 0
