"""From each cell's winner to a clean map: doubtful winners go, holes are filled, surfaces smoothed."""

from numba import int16, int64

from stereolive.disparity.confidence import box_mean
from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, clamp, repeat_ends
from stereolive.disparity.simd import load, minimum, store, where
from stereolive.disparity.voting import colour_distance, vote
from stereolive.frames import Floats

HOLE = 32767
MIN_MARGIN = 8
FULL_MARGIN, MIN_COMPANY = 60, 13  # a winner needs the 5x5 around it to average this much margin
AGREEMENT = SUBPIXELS * 5 // 4  # how far a winner may lie from its neighbours' choice
FILL_REACH = 6  # cells between the places searched for a hole's own colour
HALO_ROWS = 14  # rows beyond a band that matter to it


@kernel
def smooth(
    source: Floats,
    guide: Floats,
    top: int,
    cells: int,
    reach: int,
    spare: int,
    likeness: int,
    least: int,
    ballot: Floats,
    out: Floats,
) -> None:
    """Give each cell its neighbours' choice, unless it is within `spare` of that already."""
    for y in range(source.shape[0]):
        for x in range(PAD, PAD + cells, WORDS):
            own, chosen = (
                load(source, (y, x), WORDS),
                vote(source, guide, top, y, x, reach, likeness, least, ballot),
            )
            store(out, (y, x), where(abs(own - chosen) > spare, chosen, own))
        repeat_ends(out, y, cells)


@inlined
def _reject(
    winner: Floats, margin: Floats, consensus: Floats, cells: int, line: Floats, own: Floats, company: Floats
) -> None:
    """Overwrite `company` with the winners that are clear, like their neighbours and not alone."""
    rows, length = winner.shape
    for y in range(rows):
        for x in range(0, length, WORDS):
            lead = load(margin, (y, x), WORDS)
            stray = abs(load(winner, (y, x), WORDS) - load(consensus, (y, x), WORDS)) > AGREEMENT
            store(own, (y, x), where(stray | (lead < MIN_MARGIN), 0, minimum(lead, FULL_MARGIN)))
    box_mean(own, cells, int64(1), line, company)
    for y in range(rows):
        for x in range(0, length, WORDS):
            doubtful = (load(own, (y, x), WORDS) == 0) | (load(company, (y, x), WORDS) < MIN_COMPANY)
            store(company, (y, x), where(doubtful, HOLE, load(winner, (y, x), WORDS)))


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
def mend(
    winner: Floats,
    margin: Floats,
    consensus: Floats,
    guide: Floats,
    top: int,
    cells: int,
    line: Floats,
    kept: Floats,
    out: Floats,
) -> None:
    _reject(winner, margin, consensus, cells, line, out, kept)
    _fill(kept, consensus, guide, top, cells, out)
