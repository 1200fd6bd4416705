"""Binocular complex cells: how badly each cell's two eyes disagree at each disparity.

With each eye's responses already divided by its contrast, excitatory plus suppressive energy varies far
less than either, so the normalised cell ``E / (E + S)`` falls roughly in step with ``S = |L - R|^2``.
Its cost is therefore S itself, saturating. The other variants need both energies, and take a slower road.
"""

import numpy as np
from numba import float32, int16, uint8, uint16, uint64

from stereolive.disparity._kernels.gabor import (
    BIAS,
    ENERGY,
    EVERY_COLUMN,
    FULL_RESPONSE,
    PAIRS,
    RESPONSE_PAD,
    SCALES,
    SIGN_BITS,
    respond,
)
from stereolive.disparity._kernels.jit import inlined, kernel
from stereolive.disparity._kernels.layout import BLOCK, CELL_PX, PAD, SCOUTED, WORDS, clamp, set_span
from stereolive.disparity._kernels.simd import (
    add_saturating,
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

# A cell's subunits, one on each row of each scale's picture: their scale, row and column within the cell.
SUBUNITS = np.array([(0, 0, 1), (0, 1, 3), (0, 2, 0), (0, 3, 2), (1, 0, 3), (1, 1, 0), (2, 0, 2)])
FIRST_SUBUNITS = (0, 4, 6, 7)  # of each scale
MAX_COST = 63  # four of them fit a byte
SATURATION = 2200  # of S / 2 in one subunit; unrelated patterns give 8100
SUM_SHIFT, WEIGHT_SHIFT, GRADED_SHIFT = 4, 9, 7
FULL_CONTRAST = 64
UNSEEN = SCALES  # the column after the scales' weights holds the cost of a partner outside the picture
EXCLUDED_COST = 255  # lanes past the end of the range
LINEAR_RMS = 30  # the length of a typical response vector where contrast is not normalised
CURVE_STEPS = 200  # the largest such response, seven times 41, still fits 16 bits
CONSTANT = ENERGY + 1
LANE_NUMBERS = np.arange(BLOCK, dtype=np.uint8)

_combine = inlined(combine)


@inlined
def _prepare_left(left: Floats, cells: int) -> None:
    """Rewrite a row of responses so that `_half_suppression` needs only multiply and add."""
    for x in range(RESPONSE_PAD, RESPONSE_PAD + cells, WORDS):
        constant = load(left, (ENERGY, x), WORDS) + 1  # makes up for the two halved energies' rounding
        for pair in range(PAIRS):
            word = load(left, (pair, x), WORDS) ^ SIGN_BITS
            negated = ((BIAS - word) & 255) | ((BIAS - (word >> 8)) << 8)
            store(left, (pair, x), negated)
            constant -= dot_bytes(splat(uint16(BIAS * 257 ^ SIGN_BITS), WORDS), negated)
        store(left, (CONSTANT, x), constant)


@inlined
def _half_suppression(left: Floats, right: Floats, unit: int, cell: int, first_x: int) -> Floats:
    """``|L - R|^2 / 2`` for one subunit of a cell, against a block of right positions."""
    own, other = uint64(RESPONSE_PAD + cell), RESPONSE_PAD + first_x + SUBUNITS[unit, 2]
    # Written out, here and for the subunits, because LLVM does not unroll loops of such wide vectors.
    return (
        load(right, (unit, ENERGY, other), BLOCK)
        + left[unit, CONSTANT, own]
        + dot_bytes(load(right, (unit, 0, other), BLOCK), splat(left[unit, 0, own], BLOCK))
        + dot_bytes(load(right, (unit, 1, other), BLOCK), splat(left[unit, 1, own], BLOCK))
        + dot_bytes(load(right, (unit, 2, other), BLOCK), splat(left[unit, 2, own], BLOCK))
    )


@inlined
def _two_subunits(left: Floats, right: Floats, unit: int, cell: int, first_x: int) -> tuple[Floats, Floats]:
    """Their energies summed with saturation, and without."""
    one, two = (
        _half_suppression(left, right, unit, cell, first_x),
        _half_suppression(left, right, unit + 1, cell, first_x),
    )
    return minimum(one, SATURATION) + minimum(two, SATURATION), one + two


@inlined
def _note_contrasts(left: Floats, row: int, cells: int, contrasts: Floats) -> None:
    """How far each scale's left responses stand above the noise, from 0 to `FULL_CONTRAST`."""
    for scale in range(SCALES):
        first, stop = FIRST_SUBUNITS[scale], FIRST_SUBUNITS[scale + 1]
        share = float32(2 * FULL_CONTRAST / FULL_RESPONSE**2 / (stop - first))
        for x in range(0, cells, WORDS):
            energy = splat(uint16(0), WORDS)
            for unit in range(first, stop):
                energy += load(left, (unit, ENERGY, RESPONSE_PAD + x), WORDS)
            level = convert(convert(energy, float32) * share, int16)
            store(contrasts, (scale, row, PAD + x), minimum(level, FULL_CONTRAST))


@inlined
def _normalised_row(
    left: Floats,
    right: Floats,
    high_px: int,
    contrast: Floats,
    weights: Floats,
    spans: Floats,
    out: Floats,
    graded: Floats,
) -> None:
    """Scales are summed with weights that follow the finest one's contrast: coarse fields blur edges.

    `graded` gets the energies without saturation, which would pull disparities towards whole pixels.
    """
    # With lanes as the inner loop, LLVM would hoist half of `dot_bytes` and lose the instruction.
    for lane in range(0, out.shape[1], BLOCK):
        for cell in range(out.shape[0]):
            first_x = CELL_PX * cell - high_px + lane
            if not (spans[cell, 0] <= lane < spans[cell, 1] and -BLOCK < first_x < CELL_PX * out.shape[0]):
                continue
            level = uint64(contrast[uint64(PAD + cell)])
            fine, whole = _two_subunits(left, right, 0, cell, first_x)
            saturated, graded_two = _two_subunits(left, right, 2, cell, first_x)
            fine, whole = fine + saturated, whole + graded_two
            middle, graded_two = _two_subunits(left, right, 4, cell, first_x)
            whole, energy = (
                add_saturating(whole, graded_two),
                _half_suppression(left, right, 6, cell, first_x),
            )
            cost = (fine >> SUM_SHIFT) * weights[level, 0] + (middle >> SUM_SHIFT) * weights[level, 1]
            cost += (minimum(energy, SATURATION) >> SUM_SHIFT) * weights[level, 2]
            store(out, (cell, lane), convert(minimum(cost >> WEIGHT_SHIFT, MAX_COST), uint8))
            store(graded, (cell, lane), convert(minimum(whole >> GRADED_SHIFT, 255), uint8))


@inlined
def _possible(first_x: int, last_x: int, spare: int) -> Floats:
    """The lanes, among the first `spare`, whose partner starts inside the picture."""
    lane = load(LANE_NUMBERS, 0, BLOCK)
    return (clamp(-first_x, 0, BLOCK) <= lane) & (lane < clamp(min(last_x + 1 - first_x, spare), 0, BLOCK))


@inlined
def _variant_row(
    variant: int,
    left: Floats,
    right: Floats,
    high_px: int,
    count: int,
    weights: Floats,
    curve: Floats,
    out: Floats,
) -> None:
    """Costs that fall from `MAX_COST` for a silent cell to 0 for the strongest at that place."""
    last_x, gain = CELL_PX * (out.shape[0] - 1), 2 / LINEAR_RMS**2
    for cell in range(out.shape[0]):
        x, weakest = CELL_PX * cell, uint16(65534)
        for lane in range(0, out.shape[1], BLOCK):
            first_x = x - high_px + lane
            response = splat(float32(0), BLOCK)
            for unit in range(len(SUBUNITS) if -BLOCK < first_x <= last_x else 0):
                if weights[0, SUBUNITS[unit, 0]]:
                    at = RESPONSE_PAD + SUBUNITS[unit, 2]
                    suppressive = convert(_half_suppression(left, right, unit, cell, first_x), float32) * gain
                    monocular = (
                        load(right, (unit, ENERGY, at + first_x), BLOCK)
                        + left[unit, ENERGY, RESPONSE_PAD + cell]
                    )
                    excitatory = maximum(convert(monocular, float32) * (2 * gain) - suppressive, 0)
                    response += _combine(variant, excitatory, suppressive, SEMI_SATURATION)
            level = convert(
                where(_possible(first_x, last_x, count - lane), response * CURVE_STEPS, 0), uint16
            )
            store(curve, lane, level)
            weakest = min(weakest, smallest(65535 - level))
        for lane in range(0, out.shape[1], BLOCK):
            share = convert(load(curve, lane, BLOCK), float32) * (1 / (65535 - weakest))
            store(out, (cell, lane), convert(MAX_COST + 0.5 - MAX_COST * share, uint8))


@inlined
def _mark_impossible(
    high_px: int, count: int, contrast: Floats, weights: Floats, spans: Floats, out: Floats
) -> None:
    """Overrule lanes whose partner is outside the picture, and those past the end of the range."""
    cells = out.shape[0]
    last_x = CELL_PX * (cells - 1)
    for cell in range(cells):
        first_x, unseen, first_lane = CELL_PX * cell - high_px, uint8(0), count // BLOCK * BLOCK
        if first_x < 0 or first_x + count - 1 > last_x:
            unseen, first_lane = uint8(weights[contrast[PAD + cell], UNSEEN]), 0
        for lane in range(max(first_lane, spans[cell, 0]), spans[cell, 1], BLOCK):
            cost = where(_possible(first_x + lane, last_x, BLOCK), load(out, (cell, lane), BLOCK), unseen)
            listed = load(LANE_NUMBERS, 0, BLOCK) < min(count - lane, BLOCK)
            store(out, (cell, lane), where(listed, cost, EXCLUDED_COST))


@kernel
def respond_cell_row(
    pictures: tuple[Floats, ...],
    row: int,
    down: Floats,
    along: Floats,
    eye: Floats,
    columns: Floats,
    out: Floats,
    everywhere: bool,
) -> None:
    """One eye's responses along the picture row of each subunit in a row of cells.

    They are `everywhere` along it, or only at the subunits, which is all that the left eye needs.
    """
    for unit in range(len(SUBUNITS)):
        scale = SUBUNITS[unit, 0]
        y = min((CELL_PX >> scale) * row + SUBUNITS[unit, 1], pictures[scale].shape[0] - 1)
        column = EVERY_COLUMN if everywhere else SUBUNITS[unit, 2]
        respond(pictures[scale], scale, y, column, down, along, eye, columns, out[unit])


@kernel
def cell_costs(
    left: tuple[Floats, ...],
    right: tuple[Floats, ...],
    variant: int,
    high_px: int,
    count: int,
    down: Floats,
    along: Floats,
    eyes: Floats,
    weights: Floats,
    columns: Floats,
    responses: Floats,
    curve: Floats,
    start: int,
    stop: int,
    wanted: Floats,
    spans: Floats,
    contrasts: Floats,
    costs: Floats,
    graded: Floats,
) -> None:
    """Fill rows `start` to `stop` of `costs`, uint8 (rows, cells, lanes), and of `contrasts` and `graded`.

    `wanted` has a span for each `SCOUTED` cells each way. Cells are silent outside it.
    """
    for row in range(start, stop):
        for cell in range(costs.shape[1]):
            span = wanted[row // SCOUTED, cell // SCOUTED]
            set_span(costs[row], spans[row], cell, span[0], span[1], MAX_COST)
        for eye, pictures in enumerate((left, right)):
            respond_cell_row(pictures, row, down, along, eyes[eye], columns, responses[eye], eye == 1)
        for unit in range(len(SUBUNITS)):
            _prepare_left(responses[0, unit], costs.shape[1])
        _note_contrasts(responses[0], row, costs.shape[1], contrasts)
        if variant == NORMALISED:
            _normalised_row(
                responses[0],
                responses[1],
                high_px,
                contrasts[0, row],
                weights,
                spans[row],
                costs[row],
                graded[row],
            )
        else:
            _variant_row(variant, responses[0], responses[1], high_px, count, weights, curve, costs[row])
        _mark_impossible(high_px, count, contrasts[0, row], weights, spans[row], costs[row])


@kernel
def widen_fields(costs: Floats, spans: Floats, start: int, stop: int, out: Floats, out_spans: Floats) -> None:
    """Rows `start` to `stop` of the next level, whose cells each sum 2x2 of these.

    Averaging lowers the noise, so each level doubles the differences from its best disparity.
    """
    rows, cells, _ = costs.shape
    for row in range(start, stop):
        below = min(2 * row + 1, rows - 1)
        upper, lower, above, under = costs[2 * row], costs[below], spans[2 * row], spans[below]
        for cell in range(out.shape[1]):
            lowest, beside = splat(uint8(255), BLOCK), min(2 * cell + 1, cells - 1)
            first = min(above[2 * cell, 0], above[beside, 0], under[2 * cell, 0], under[beside, 0])
            end = max(above[2 * cell, 1], above[beside, 1], under[2 * cell, 1], under[beside, 1])
            set_span(out[row], out_spans[row], cell, first, end, MAX_COST)
            for lane in range(first, end, BLOCK):
                total = add_saturating(
                    add_saturating(load(upper, (2 * cell, lane), BLOCK), load(upper, (beside, lane), BLOCK)),
                    add_saturating(load(lower, (2 * cell, lane), BLOCK), load(lower, (beside, lane), BLOCK)),
                )
                store(out, (row, cell, lane), total)
                lowest = minimum(lowest, total)
            least = smallest(lowest)
            for lane in range(first, end, BLOCK):
                total = load(out, (row, cell, lane), BLOCK)
                cost = minimum((total - least) >> 1, MAX_COST)
                store(out, (row, cell, lane), where(total == EXCLUDED_COST, total, cost))
