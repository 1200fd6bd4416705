"""Binocular complex cells: how badly each cell's two eyes disagree at each disparity.

With each eye's responses already divided by its contrast, excitatory plus suppressive energy is
nearly constant, so the normalised cell ``E / (E + S)`` falls in step with ``S = |L - R|^2``. Its cost
is therefore S itself, saturating. The other variants need both energies, and take a slower road.
"""

import numpy as np
from numba import float32, uint8, uint16

from stereolive.disparity.gabor import BIAS, ENERGY, PAIRS, RESPONSE_PAD, respond_cell_row
from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import BLOCK, WORDS, clamp
from stereolive.disparity.simd import (
    average,
    convert,
    dot_bytes,
    load,
    maximum,
    minimum,
    smallest,
    splat,
    store,
    where,
)
from stereolive.disparity.variants import NORMALISED, SEMI_SATURATION, combine
from stereolive.frames import Floats

COST_SHIFT = 7
MAX_COST = 42
SATURATION = (MAX_COST << COST_SHIFT) // 2  # of S / 2 in one pixel; a cell sums two
UNSEEN_COST = 25  # where the partner lies outside the picture: worse than a match, better than a clash
EXCLUDED_COST = 255  # lanes past the end of the range
LINEAR_RMS = 30  # the length of a typical response vector where contrast is not normalised
CURVE_STEPS = 700  # the largest such response, twice 41, still fits 16 bits
CONSTANT = ENERGY + 1
LANE_NUMBERS = np.arange(BLOCK, dtype=np.uint8)

_combine = inlined(combine)


@inlined
def prepare_left(left: Floats) -> None:
    """Rewrite a row of responses so that `half_suppression` needs only multiply and add."""
    for x in range(RESPONSE_PAD, left.shape[1] - RESPONSE_PAD, WORDS):
        constant = load(left, (ENERGY, x), WORDS) + 1  # makes up for the two halved energies' rounding
        for pair in range(PAIRS):
            word = load(left, (pair, x), WORDS)
            negated = ((BIAS - word) & 255) | ((BIAS - (word >> 8)) << 8)
            store(left, (pair, x), negated)
            constant -= dot_bytes(splat(uint16(BIAS * 257), WORDS), negated)
        store(left, (CONSTANT, x), constant)


@inlined
def half_suppression(left: Floats, right: Floats, x: int, first_x: int) -> Floats:
    """``|L - R|^2 / 2`` between left pixel `x` and a block of right pixels."""
    energy = load(right, (ENERGY, RESPONSE_PAD + first_x), BLOCK) + left[CONSTANT, RESPONSE_PAD + x]
    for pair in range(PAIRS):
        partners = load(right, (pair, RESPONSE_PAD + first_x), BLOCK)
        energy += dot_bytes(partners, splat(left[pair, RESPONSE_PAD + x], BLOCK))
    return energy


@inlined
def _mark_impossible(cost: Floats, first_x: int, width: int, spare: int) -> Floats:
    """Overrule lanes whose partner is outside the picture, and all but the first `spare`."""
    lane = load(LANE_NUMBERS, 0, BLOCK)
    seen = (clamp(-first_x, 0, BLOCK) <= lane) & (lane < clamp(width - first_x, 0, BLOCK))
    return where(lane < min(spare, BLOCK), where(seen, cost, UNSEEN_COST), EXCLUDED_COST)


@inlined
def _normalised_row(responses: Floats, width: int, high_px: int, count: int, out: Floats) -> None:
    """A cell listens to two of its four pixels, on the diagonal: the others add almost nothing."""
    upper_left, upper_right, lower_left, lower_right = responses[0], responses[1], responses[2], responses[3]
    # With lanes as the inner loop, LLVM would hoist half of `dot_bytes` and lose the instruction.
    for lane in range(0, out.shape[1], BLOCK):
        for cell in range(out.shape[0]):
            x = 2 * cell
            first_x = x - high_px + lane
            cost = splat(uint8(0), BLOCK)
            if -BLOCK < first_x < width:
                upper = minimum(half_suppression(upper_left, upper_right, x, first_x), SATURATION)
                lower = minimum(half_suppression(lower_left, lower_right, x + 1, first_x + 1), SATURATION)
                cost = convert((upper + lower) >> COST_SHIFT, uint8)
            if first_x < 0 or first_x + BLOCK > width or lane + BLOCK > count:
                cost = _mark_impossible(cost, first_x, width, count - lane)
            store(out, (cell, lane), cost)


@inlined
def _pixel_response(variant: int, left: Floats, right: Floats, x: int, first_x: int) -> Floats:
    unit = 2 / LINEAR_RMS**2
    suppressive = convert(half_suppression(left, right, x, first_x), float32) * unit
    monocular = load(right, (ENERGY, RESPONSE_PAD + first_x), BLOCK) + left[ENERGY, RESPONSE_PAD + x]
    excitatory = maximum(convert(monocular, float32) * (2 * unit) - suppressive, 0)
    return _combine(variant, excitatory, suppressive, SEMI_SATURATION)


@inlined
def _variant_row(
    variant: int, responses: Floats, width: int, high_px: int, count: int, curve: Floats, out: Floats
) -> None:
    """Costs that fall from `MAX_COST` for a silent cell to 0 for the strongest at that place."""
    for cell in range(out.shape[0]):
        x, weakest = 2 * cell, uint16(65534)
        for lane in range(0, out.shape[1], BLOCK):
            first_x = x - high_px + lane
            response = splat(float32(0), BLOCK)
            for lower in range(2 if -BLOCK < first_x < width else 0):
                left, right = responses[2 * lower], responses[2 * lower + 1]
                response += _pixel_response(variant, left, right, x + lower, first_x + lower)
            possible = _mark_impossible(splat(uint8(0), BLOCK), first_x, width, count - lane) == 0
            level = convert(where(possible, response * CURVE_STEPS, 0), uint16)
            store(curve, lane, level)
            weakest = min(weakest, smallest(65535 - level))
        for lane in range(0, out.shape[1], BLOCK):
            share = convert(load(curve, lane, BLOCK), float32) * (1 / (65535 - weakest))
            cost = convert(MAX_COST + 0.5 - MAX_COST * share, uint8)
            store(out, (cell, lane), _mark_impossible(cost, x - high_px + lane, width, count - lane))


@inlined
def _blur(above: Floats, own: Floats, below: Floats, out: Floats) -> None:
    """Widen each cell's field over its eight neighbours, with weights 1, 2, 1 each way."""
    last = out.shape[0] - 1
    for lane in range(0, out.shape[1], BLOCK):
        before = here = splat(uint8(0), BLOCK)
        for cell in range(-1, last + 1):
            at = (min(cell + 1, last), lane)
            after = average(average(load(above, at, BLOCK), load(below, at, BLOCK)), load(own, at, BLOCK))
            if cell >= 0:
                store(out, (cell, lane), average(average(before, after), here))
            before, here = (here if cell >= 0 else after), after


@kernel
def cell_costs(
    left: Floats,
    right: Floats,
    variant: int,
    width: int,
    high_px: int,
    count: int,
    down: Floats,
    along: Floats,
    tuning: Floats,
    columns: Floats,
    responses: Floats,
    curve: Floats,
    recent: Floats,
    first_row: int,
    costs: Floats,
) -> None:
    """Fill `costs`, uint8 (rows, cells, lanes), for the rows of cells from `first_row` on."""
    last_row, stop = (left.shape[0] - 1) // 2, first_row + costs.shape[0]
    for row in range(max(first_row - 1, 0), stop + 1):
        if row <= last_row:
            respond_cell_row(left, right, row, down, along, tuning, columns, responses)
            prepare_left(responses[0])
            prepare_left(responses[2])
            for plane in range(ENERGY + 1):  # a cell's lower pixel may look one past the last
                responses[3, plane, RESPONSE_PAD + width] = responses[3, plane, RESPONSE_PAD + width - 1]
            if variant == NORMALISED:
                _normalised_row(responses, width, high_px, count, recent[row % 3])
            else:
                _variant_row(variant, responses, width, high_px, count, curve, recent[row % 3])
        if row > first_row:
            above, own, below = max(row - 2, 0), row - 1, min(row, last_row)
            _blur(recent[above % 3], recent[own % 3], recent[below % 3], costs[own - first_row])
