"""Lateral pooling and read-out: cells support their neighbours, and the strongest wins.

Support travels along four paths, as in semi-global matching (Hirschmüller, 2008). It allows a step
of one pixel cheaply and any larger jump at a price, which falls where the picture has an edge.
"""

import numpy as np
from numba import float32, int16, int64, uint8

from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import BLOCK, MAX_CANDIDATES, PAD, SUBPIXELS, WORDS, clamp, repeat_ends
from stereolive.disparity.simd import (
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

# Planes of the read-out: the winning disparity; its lead over any rival, or 0 if another cell has a
# better claim to the same right pixel; and that lead as far as the cell's own tuning bears it out.
WINNER, MARGIN, EVIDENCE = range(3)
# Rows of notes on each cell: the winning lane, its pooled cost and its best rival's, how its own cost dips
# against lanes three away, and how costs rise one lane nearer and farther.
LANE, BEST, RIVAL, DIP, NEARER, FARTHER = range(6)
# Prices of a step of one pixel, and of a larger jump in a flat place and at the sharpest edge; the
# difference in colour that halves the price of a jump.
STEP, FLAT_JUMP, EDGE_JUMP, HALVING_EDGE = range(4)
OWN_WEIGHT = 8  # pooled costs alone would pull disparities towards whole pixels
MAX_EVIDENCE = 100
# A mask of the three lanes around a winner, for any winner: load it at the right offset.
NEIGHBOURS = np.zeros(2 * MAX_CANDIDATES + 2 * BLOCK, np.uint8)
NEIGHBOURS[MAX_CANDIDATES - 1 : MAX_CANDIDATES + 2] = 255


@inlined
def _jump_prices(guide: Floats, row: int, other_row: int, offset: int, prices: Floats, out: Floats) -> None:
    """The price of a jump between each cell and its neighbour `offset` along in `other_row`."""
    for x in range(0, out.shape[0], WORDS):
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
def _advance(
    state: Floats,
    at: int,
    least: int,
    costs: Floats,
    cell: int,
    step: int,
    jump: int,
    support: Floats,
    add: bool,
    lanes: int,
) -> int:
    """Carry the path in ``state[at]``, whose lowest value is `least`, on to `cell`; return its new lowest."""
    wall = splat(uint8(255), BLOCK)
    before, here, lowest = wall, load(state, (at, 0), BLOCK), wall
    for lane in range(0, lanes, BLOCK):
        after = load(state, (at, lane + BLOCK), BLOCK) if lane + BLOCK < lanes else wall
        beside = minimum(window(before, here, 63), window(here, after, 1))
        given = minimum(minimum(here, add_saturating(beside, step)) - least, jump)
        value = add_saturating(given, load(costs, (cell, lane), BLOCK))
        store(state, (at, lane), value)
        store(
            support, (cell, lane), add_saturating(given, load(support, (cell, lane), BLOCK)) if add else given
        )
        lowest = minimum(lowest, value)
        before, here = here, after
    return smallest(lowest)


@inlined
def _clear(state: Floats, least: Floats) -> None:
    for at in range(state.shape[0]):
        least[at] = 0
        for lane in range(0, state.shape[1], BLOCK):
            store(state, (at, lane), splat(uint8(0), BLOCK))


@inlined
def _find_winners(costs: Floats, totals: Floats, notes: Floats, lanes: int) -> None:
    """Add `costs` to `totals`, and note each cell's winning lane and its lead."""
    for cell in range(costs.shape[0]):
        lowest = splat(uint8(255), BLOCK)
        for lane in range(0, lanes, BLOCK):
            total = add_saturating(load(totals, (cell, lane), BLOCK), load(costs, (cell, lane), BLOCK))
            store(totals, (cell, lane), total)
            lowest = minimum(lowest, total)
        notes[BEST, cell] = smallest(lowest)
    # Separate loops keep each chain of dependent steps short, which is faster.
    for cell in range(costs.shape[0]):
        best, winner = notes[BEST, cell], 0
        for lane in range(lanes - BLOCK, -1, -BLOCK):
            found = first_true(load(totals, (cell, lane), BLOCK) == best)
            winner = lane + found if found < BLOCK else winner
        notes[LANE, cell] = winner
    for cell in range(costs.shape[0]):
        winner, rival = notes[LANE, cell], splat(uint8(255), BLOCK)
        for lane in range(0, lanes, BLOCK):
            spared = load(NEIGHBOURS, MAX_CANDIDATES + lane - winner, BLOCK)
            rival = minimum(rival, load(totals, (cell, lane), BLOCK) | spared)
        notes[RIVAL, cell] = smallest(rival)


@inlined
def _note_neighbourhoods(
    costs: Floats, totals: Floats, width: int, high_px: int, count: int, notes: Floats
) -> None:
    for cell in range(costs.shape[0]):
        winner = notes[LANE, cell]
        nearer, farther = max(winner - 1, 0), min(winner + 1, count - 1)
        own = int16(costs[cell, winner])
        # Lanes that look outside the picture cost more whatever it shows, so they are no flanks.
        first = clamp(high_px - 2 * cell + 2, 0, winner)
        last = clamp(high_px - 2 * cell + width - 3, winner, count - 1)
        flanks = int16(costs[cell, max(winner - 3, first)]) + costs[cell, min(winner + 3, last)]
        notes[DIP, cell] = flanks - 2 * own
        notes[NEARER, cell] = OWN_WEIGHT * (costs[cell, nearer] - own) + totals[cell, nearer]
        notes[FARTHER, cell] = OWN_WEIGHT * (costs[cell, farther] - own) + totals[cell, farther]


@inlined
def _publish(
    notes: Floats, cells: int, row: int, width: int, high_px: int, count: int, claims: Floats, out: Floats
) -> None:
    """Refine the winners below a pixel, and let each right pixel keep only its best claimant."""
    for x in range(0, cells, WORDS):
        best = load(notes, (BEST, x), WORDS)
        nearer = convert(load(notes, (NEARER, x), WORDS) - best, float32)
        farther = convert(load(notes, (FARTHER, x), WORDS) - best, float32)
        # Two lines of equal slope, since a saturating cost is more a V than a parabola.
        fraction = (farther - nearer) / maximum(maximum(nearer, farther), 1) * (SUBPIXELS / 2)
        fraction = minimum(maximum(fraction, -0.75 * SUBPIXELS), 0.75 * SUBPIXELS)
        whole = (count - 1 - load(notes, (LANE, x), WORDS)) * SUBPIXELS
        refined = whole + convert(fraction + (SUBPIXELS + 0.5), int16) - SUBPIXELS
        store(out, (WINNER, row, PAD + x), minimum(maximum(refined, 0), (count - 1) * SUBPIXELS))
    for at in range(claims.shape[0]):
        claims[at] = 1 << 30
    for cell in range(cells):
        at, claim = 2 * cell + notes[LANE, cell], (notes[BEST, cell] << 16) + notes[LANE, cell]
        claims[at] = min(claims[at], claim)
        claims[at + 1] = min(claims[at + 1], claim)
    for cell in range(cells):
        lane = notes[LANE, cell]
        at = 2 * cell + lane
        rival = max(abs((claims[at] & 0xFFFF) - lane), abs((claims[at + 1] & 0xFFFF) - lane))
        visible = (rival <= 2) & (at >= high_px) & (at - high_px < width)
        out[MARGIN, row, PAD + cell] = (notes[RIVAL, cell] - notes[BEST, cell]) * visible
    for x in range(0, cells, WORDS):
        borne_out = minimum(load(out, (MARGIN, row, PAD + x), WORDS), 8 * load(notes, (DIP, x), WORDS))
        store(out, (EVIDENCE, row, PAD + x), minimum(maximum(borne_out, 0), MAX_EVIDENCE))
    for plane in range(3):
        repeat_ends(out[plane], row, cells)


@inlined
def _pool_row(
    costs: Floats,
    totals: Floats,
    state: Floats,
    least: Floats,
    step: int,
    jumps: Floats,
    notes: Floats,
    last: bool,
    lanes: int,
) -> None:
    """Take the vertical paths on by a row, which on its `last` visit gets sideways paths and winners."""
    cells = costs.shape[0]
    if not last:
        for x in range(cells):
            least[x] = _advance(state, x, least[x], costs, x, step, jumps[0, x], totals, False, lanes)
        return
    _clear(state[cells:], least[cells:])
    rightward = leftward = uint8(0)
    # Each sideways step waits for the one before, so the three paths share one loop.
    for x in range(cells):
        back = cells - 1 - x
        rightward = _advance(state, cells, rightward, costs, x, step, jumps[1, x], totals, True, lanes)
        leftward = _advance(
            state, cells + 1, leftward, costs, back, step, jumps[1, back + 1], totals, True, lanes
        )
        least[x] = _advance(state, x, least[x], costs, x, step, jumps[0, x], totals, True, lanes)
    _find_winners(costs, totals, notes, lanes)


@kernel
def pool_and_read(
    costs: Floats,
    guide: Floats,
    first_row: int,
    start: int,
    stop: int,
    width: int,
    high_px: int,
    count: int,
    prices: Floats,
    totals: Floats,
    state: Floats,
    least: Floats,
    jumps: Floats,
    notes: Floats,
    claims: Floats,
    out: Floats,
) -> None:
    """Read out rows `start` to `stop` of `costs`, whose other rows only lend support.

    `totals` is left holding those rows' pooled costs.
    """
    rows, cells, lanes = costs.shape
    step = uint8(prices[STEP])
    for visit in range(stop + rows - start):  # down to the band's end, then up from the very bottom
        upward = visit >= stop
        row = rows - 1 - (visit - stop) if upward else visit
        y, last = first_row + row, upward and row < stop
        if visit in (0, stop):
            _clear(state, least)
        _jump_prices(guide, y, clamp(y + 1 if upward else y - 1, 0, guide.shape[1] - 1), 0, prices, jumps[0])
        if last:
            _jump_prices(guide, y, y, -1, prices, jumps[1])
        cost, total = costs[row], totals[row]
        # The two usual sizes get code of their own, without loops over lanes.
        if lanes == BLOCK:
            _pool_row(cost, total, state, least, step, jumps, notes, last, int64(BLOCK))
        elif lanes == 2 * BLOCK:
            _pool_row(cost, total, state, least, step, jumps, notes, last, int64(2 * BLOCK))
        else:
            _pool_row(cost, total, state, least, step, jumps, notes, last, lanes)
        if last:
            _note_neighbourhoods(cost, total, width, high_px, count, notes)
            _publish(notes, cells, y, width, high_px, count, claims, out)
