"""From each cell's winner to a clean map: doubtful winners go, holes are filled, surfaces smoothed."""

from numba import int16

from stereolive.disparity.jit import inlined, kernel, subroutine
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, clamp, repeat_ends
from stereolive.disparity.simd import load, minimum, store, where
from stereolive.disparity.voting import colour_distance, vote
from stereolive.frames import Floats

HOLE = 32767
MIN_MARGIN = 14
AGREEMENT = SUBPIXELS * 5 // 4  # how far a winner may lie from its neighbours' choice
FILL_REACH = 6  # cells between the places searched for a hole's own colour
HALO_ROWS = 14  # rows beyond a band that matter to it


@subroutine
def _smooth(
    source: Floats,
    guide: Floats,
    top: int,
    cells: int,
    reach: int,
    spare: int,
    likeness: int,
    ballot: Floats,
    out: Floats,
) -> None:
    """Give each cell its neighbours' choice, unless it is within `spare` of that already."""
    for y in range(source.shape[0]):
        for x in range(PAD, PAD + cells, WORDS):
            own, chosen = load(source, (y, x), WORDS), vote(source, guide, top, y, x, reach, likeness, ballot)
            store(out, (y, x), where(abs(own - chosen) > spare, chosen, own))
        repeat_ends(out, y, cells)


@inlined
def _reject(winner: Floats, margin: Floats, consensus: Floats, cells: int, out: Floats) -> None:
    for y in range(winner.shape[0]):
        for x in range(PAD, PAD + cells, WORDS):
            own = load(winner, (y, x), WORDS)
            stray = abs(own - load(consensus, (y, x), WORDS)) > AGREEMENT
            store(out, (y, x), where(stray | (load(margin, (y, x), WORDS) < MIN_MARGIN), HOLE, own))
        repeat_ends(out, y, cells)


@inlined
def _fill_along_row(kept: Floats, y: int, cells: int, out: Floats) -> None:
    """What one eye alone sees lies behind its neighbour, so take the farther of the two nearest."""
    nearest = int16(HOLE)
    for x in range(PAD, PAD + cells):
        nearest = nearest if kept[y, x] == HOLE else kept[y, x]
        out[y, x] = nearest
    nearest = int16(HOLE)
    for x in range(PAD + cells - 1, PAD - 1, -1):
        nearest = nearest if kept[y, x] == HOLE else kept[y, x]
        out[y, x] = min(out[y, x], nearest)


@inlined
def _fill(kept: Floats, fallback: Floats, guide: Floats, top: int, cells: int, out: Floats) -> None:
    """Fill holes along rows, unless a farther surface of their own colour lies near by."""
    for y in range(kept.shape[0]):
        _fill_along_row(kept, y, cells, out)
        for x in range(PAD, PAD + cells, WORDS):
            along_row = load(out, (y, x), WORDS)
            along_row = where(along_row == HOLE, load(fallback, (y, x), WORDS), along_row)
            # A pixel of disparity weighs as much as a level of colour, or two cells of distance.
            chosen, best = along_row, along_row >> 4
            for down in range(-2 * FILL_REACH, 2 * FILL_REACH + 1, FILL_REACH):
                other_y = clamp(y + down, 0, kept.shape[0] - 1)
                for across in range(-2 * FILL_REACH, 2 * FILL_REACH + 1, FILL_REACH):
                    value = load(kept, (other_y, x + across), WORDS)
                    score = colour_distance(guide, top + y, x, top + other_y, x + across)
                    score += (value >> 4) + (abs(down) + abs(across)) // 2
                    chosen, best = where(score < best, value, chosen), minimum(score, best)
            store(out, (y, x), where(load(kept, (y, x), WORDS) == HOLE, chosen, along_row))
        repeat_ends(out, y, cells)


@kernel
def refine(
    winner: Floats,
    margin: Floats,
    guide: Floats,
    top: int,
    cells: int,
    likeness: int,
    ballot: Floats,
    first: Floats,
    second: Floats,
    out: Floats,
) -> None:
    """Clean a band of rows that starts at row `top` of `guide`. `first` and `second` are scratch."""
    _smooth(winner, guide, top, cells, 5, -1, likeness, ballot, first)
    _smooth(first, guide, top, cells, 2, -1, likeness, ballot, second)
    _reject(winner, margin, second, cells, first)
    _fill(first, second, guide, top, cells, out)
    # The widest vote only mends outliers: averaging that far would flatten fine relief.
    _smooth(out, guide, top, cells, 4, 3 * SUBPIXELS, likeness, ballot, first)
    _smooth(first, guide, top, cells, 2, -1, likeness, ballot, second)
    _smooth(second, guide, top, cells, 1, -1, likeness, ballot, out)
