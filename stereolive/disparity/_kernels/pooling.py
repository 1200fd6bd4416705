"""Lateral pooling and read-out: cells support their neighbours, and the strongest wins.

Support travels along four paths, as in semi-global matching (Hirschmüller, 2008). It allows a step
of one pixel cheaply and any larger jump at a price, which falls where the picture has an edge.
"""

import numpy as np
from numba import float32, int16, int64, uint8, uint64

from stereolive.disparity._kernels.energy import MAX_COST
from stereolive.disparity._kernels.jit import inlined, kernel
from stereolive.disparity._kernels.layout import (
    BLOCK,
    CELL_PX,
    MAX_CANDIDATES,
    PAD,
    SUBPIXELS,
    WORDS,
    clamp,
    repeat_ends,
    set_span,
)
from stereolive.disparity._kernels.simd import (
    add_saturating,
    convert,
    first_true,
    load,
    maximum,
    minimum,
    smallest,
    splat,
    store,
    window,
)
from stereolive.frames import Floats

# Planes of the read-out: the winning disparity; its pooled lead over any rival; its own cost, that cost's
# lead over any rival's and its dip against lanes two away; and how many pixels nearer the cell lies that
# has the best claim to the same part of the right picture.
WINNER, MARGIN, OWN_COST, OWN_LEAD, DIP, CLAIMANT = range(6)
# Rows of notes on each cell: those planes, with a lane for the winner; then its pooled cost, and how
# costs rise one lane nearer and farther.
BEST, NEARER, FARTHER = range(6, 9)
# Prices of a step of one pixel, and of a larger jump in a flat place and at the sharpest edge; the
# difference in colour that halves the price of a jump.
STEP, FLAT_JUMP, EDGE_JUMP, HALVING_EDGE = range(4)
LEAD_ROWS = 8  # support reaches a band from this far outside it
SPANNED = 0  # in place of a number of lanes: each cell has its own span
OWN_WEIGHT = 5  # pooled costs alone would pull disparities towards whole pixels
# A mask of the five lanes around a winner, for any winner: load it at the right offset.
NEIGHBOURS = np.zeros(2 * MAX_CANDIDATES + 2 * BLOCK, np.uint8)
NEIGHBOURS[MAX_CANDIDATES - 2 : MAX_CANDIDATES + 3] = 255


@inlined
def _jump_prices(
    guide: Floats, row: int, other_row: int, offset: int, cells: int, prices: Floats, out: Floats
) -> None:
    """The price of a jump between each cell and its neighbour `offset` along in `other_row`."""
    for x in range(0, cells, WORDS):
        edge = splat(int16(0), WORDS)
        for plane in range(3):
            here, there = (
                load(guide, (plane, row, PAD + x), WORDS),
                load(guide, (plane, other_row, PAD + x + offset), WORDS),
            )
            edge = maximum(edge, abs(here - there))
        price = prices[FLAT_JUMP] * prices[HALVING_EDGE] / (convert(edge, float32) + prices[HALVING_EDGE])
        store(out, x, convert(maximum(price, prices[EDGE_JUMP]), uint8))


@inlined
def _span(spans: Floats, cell: int, lanes: int) -> tuple[int, int]:
    """A cell's span: all of `lanes`, unless that is `SPANNED`."""
    return (0, lanes) if lanes else (int64(spans[uint64(cell), 0]), int64(spans[uint64(cell), 1]))


@inlined
def _advance(
    paths: tuple[Floats, Floats],
    at: int,
    least: int,
    row: tuple[Floats, Floats],
    cell: int,
    step: int,
    jump: int,
    support: Floats,
    add: bool,
    lanes: int,
) -> int:
    """Carry path `at`, whose lowest value is `least`, on to `cell`; return its new lowest."""
    (state, held), (costs, spans) = paths, row
    first, stop = _span(spans, cell, lanes)
    if lanes == SPANNED:
        set_span(state, held, uint64(at), first, stop, 255)
    wall = splat(uint8(255), BLOCK)
    before, here, lowest, lane = wall, load(state, (at, first), BLOCK), wall, first
    while True:
        more = lane + BLOCK < stop
        after = load(state, (at, lane + BLOCK), BLOCK) if more else wall
        beside = minimum(window(before, here, 63), window(here, after, 1))
        given = minimum(minimum(here, add_saturating(beside, step)) - least, jump)
        value = add_saturating(given, load(costs, (cell, lane), BLOCK))
        store(state, (at, lane), value)
        store(
            support, (cell, lane), add_saturating(given, load(support, (cell, lane), BLOCK)) if add else given
        )
        lowest = minimum(lowest, value)
        if not more:
            return smallest(lowest)
        before, here, lane = here, after, lane + BLOCK


@inlined
def _clear(paths: tuple[Floats, Floats], start: int, stop: int, least: Floats) -> None:
    state, held = paths
    for at in range(start, stop):
        least[at], held[at, 0], held[at, 1] = 0, 0, state.shape[1]
        for lane in range(0, state.shape[1], BLOCK):
            store(state, (at, lane), splat(uint8(0), BLOCK))


@inlined
def _find_winners(costs: Floats, spans: Floats, totals: Floats, notes: Floats, lanes: int) -> None:
    """Add `costs` to `totals`, and note each cell's winning lane and its lead."""
    for cell in range(costs.shape[0]):
        (first, stop), lowest = _span(spans, cell, lanes), splat(uint8(255), BLOCK)
        for lane in range(first, stop, BLOCK):
            total = add_saturating(load(totals, (cell, lane), BLOCK), load(costs, (cell, lane), BLOCK))
            store(totals, (cell, lane), total)
            lowest = minimum(lowest, total)
        notes[BEST, cell] = smallest(lowest)
    # Separate loops keep each chain of dependent steps short, which is faster.
    for cell in range(costs.shape[0]):
        (first, stop), best, winner = _span(spans, cell, lanes), notes[BEST, cell], 0
        for lane in range(stop - BLOCK, first - 1, -BLOCK):
            found = first_true(load(totals, (cell, lane), BLOCK) == best)
            winner = lane + found if found < BLOCK else winner
        notes[WINNER, cell] = winner
    for cell in range(costs.shape[0]):
        (first, stop), winner = _span(spans, cell, lanes), notes[WINNER, cell]
        rival = own_rival = splat(uint8(255), BLOCK)
        for lane in range(first, stop, BLOCK):
            spared = load(NEIGHBOURS, MAX_CANDIDATES + lane - winner, BLOCK)
            rival = minimum(rival, load(totals, (cell, lane), BLOCK) | spared)
            own_rival = minimum(own_rival, load(costs, (cell, lane), BLOCK) | spared)
        notes[MARGIN, cell] = smallest(rival) - notes[BEST, cell]
        notes[OWN_LEAD, cell] = min(smallest(own_rival), MAX_COST)


@inlined
def _note_neighbourhoods(
    costs: Floats,
    spans: Floats,
    graded: Floats,
    totals: Floats,
    high_px: int,
    count: int,
    level: int,
    notes: Floats,
) -> None:
    cells, cell_px = costs.shape[0], CELL_PX << level
    for cell in range(cells):
        winner = notes[WINNER, cell]
        own = int16(costs[cell, winner])
        flanks = int16(costs[cell, max(winner - 2, 0)]) + costs[cell, min(winner + 2, count - 1)]
        notes[OWN_COST, cell], notes[DIP, cell] = own, flanks - 2 * own
        notes[OWN_LEAD, cell] -= own
        notes[NEARER, cell] = notes[FARTHER, cell] = 0
        # A fraction needs a measured neighbour on both sides.
        flanked = spans[cell, 0] < winner < min(spans[cell, 1], count) - 1
        if flanked and 0 < cell_px * cell - high_px + winner < cell_px * (cells - 1):
            for side in range(2):
                lane = winner + 2 * side - 1
                rise = OWN_WEIGHT * (int16(graded[cell, lane]) - graded[cell, winner])
                notes[NEARER + side, cell] = rise + totals[cell, lane] - notes[BEST, cell]


@inlined
def _publish(
    notes: Floats, cells: int, row: int, level: int, count: int, claims: Floats, out: Floats
) -> None:
    """Refine the winners below a pixel, and note who best claims each one's place in the right picture."""
    for at in range(2 * cells + 2 + (count >> (level + 1))):
        claims[at] = 1 << 30
    for cell in range(cells):  # places are half a cell wide
        lane = notes[WINNER, cell]
        at, claim = 2 * cell + (lane >> (level + 1)), (notes[BEST, cell] << 16) + lane
        claims[at] = min(claims[at], claim)
        claims[at + 1] = min(claims[at + 1], claim)
    for cell in range(cells):
        lane = notes[WINNER, cell]
        at = 2 * cell + (lane >> (level + 1))
        notes[CLAIMANT, cell] = lane - (max(claims[at], claims[at + 1]) & 0xFFFF)
    for x in range(0, cells, WORDS):
        nearer = convert(load(notes, (NEARER, x), WORDS), float32)
        farther = convert(load(notes, (FARTHER, x), WORDS), float32)
        # Two lines of equal slope: with the neighbours' support, that leaves less bias than a parabola.
        fraction = (farther - nearer) / maximum(maximum(nearer, farther), 1) * (SUBPIXELS / 2)
        fraction = minimum(maximum(fraction, -0.75 * SUBPIXELS), 0.75 * SUBPIXELS)
        whole = (count - 1 - load(notes, (WINNER, x), WORDS)) * SUBPIXELS
        refined = whole + convert(fraction + (SUBPIXELS + 0.5), int16) - SUBPIXELS
        store(notes, (WINNER, x), minimum(maximum(refined, 0), (count - 1) * SUBPIXELS))
        for plane in range(out.shape[0]):
            store(out, (plane, row, PAD + x), load(notes, (plane, x), WORDS))
    for plane in range(out.shape[0]):
        repeat_ends(out[plane], row, cells)


@inlined
def _pool_row(
    row: tuple[Floats, Floats],
    totals: Floats,
    paths: tuple[Floats, Floats],
    least: Floats,
    step: int,
    jumps: Floats,
    notes: Floats,
    last: bool,
    lanes: int,
) -> None:
    """Take the vertical paths on by a row, which on its `last` visit gets sideways paths and winners."""
    cells = row[0].shape[0]
    if not last:
        for x in range(cells):
            least[x] = _advance(paths, x, least[x], row, x, step, jumps[0, x], totals, False, lanes)
        return
    _clear(paths, cells, cells + 2, least)
    rightward = leftward = uint8(0)
    # Each sideways step waits for the one before, so the three paths share one loop.
    for x in range(cells):
        back = cells - 1 - x
        rightward = _advance(paths, cells, rightward, row, x, step, jumps[1, x], totals, True, lanes)
        leftward = _advance(
            paths, cells + 1, leftward, row, back, step, jumps[1, back + 1], totals, True, lanes
        )
        least[x] = _advance(paths, x, least[x], row, x, step, jumps[0, x], totals, True, lanes)
    _find_winners(row[0], row[1], totals, notes, lanes)


@kernel
def pool_and_read(
    costs: Floats,
    spans: Floats,
    graded: Floats,
    colours: Floats,
    level: int,
    start: int,
    stop: int,
    high_px: int,
    count: int,
    prices: Floats,
    totals: Floats,
    paths: tuple[Floats, Floats],
    least: Floats,
    jumps: Floats,
    notes: Floats,
    claims: Floats,
    out: Floats,
) -> None:
    """Read out rows `start` to `stop` of a level, with support from `LEAD_ROWS` beyond them.

    `paths` holds each path's costs and span. `totals` is left holding those rows' pooled costs, with a
    spare row after them.
    """
    rows, cells, lanes = costs.shape
    step, top, bottom = uint8(prices[STEP]), max(start - LEAD_ROWS, 0), min(stop + LEAD_ROWS, rows)
    for visit in range(top, stop + bottom - start):  # down to the band's end, then up from below it
        upward = visit >= stop
        row = bottom - 1 - (visit - stop) if upward else visit
        last = upward and row < stop
        if visit in (top, stop):
            _clear(paths, 0, cells, least)
        before = clamp(row + 1 if upward else row - 1, 0, rows - 1)
        _jump_prices(colours, row, before, 0, cells, prices, jumps[0])
        if last:
            _jump_prices(colours, row, row, -1, cells + 1, prices, jumps[1])
        own, total = (costs[row], spans[row]), totals[row - start if start <= row < stop else stop - start]
        # The two usual sizes get code of their own, without loops over lanes. No scout narrows them.
        if lanes == BLOCK:
            _pool_row(own, total, paths, least, step, jumps, notes, last, BLOCK)
        elif lanes == 2 * BLOCK:
            _pool_row(own, total, paths, least, step, jumps, notes, last, 2 * BLOCK)
        else:
            _pool_row(own, total, paths, least, step, jumps, notes, last, SPANNED)
        if last:
            _note_neighbourhoods(costs[row], spans[row], graded[row], total, high_px, count, level, notes)
            _publish(notes, cells, row, level, count, claims, out)
