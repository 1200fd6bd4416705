"""The edge-aware median that cleans, smooths and enlarges the disparity map.

Neighbours vote for their disparities, each with a weight that falls as its colour departs from
the voted-on pixel's. The weighted median wins, and the votes close to it are averaged.
"""

from typing import Any

from numba import float32, int16

from stereolive.disparity.jit import inlined
from stereolive.disparity.layout import SUBPIXELS, WORDS, clamp
from stereolive.disparity.simd import (
    convert,
    load,
    maximum,
    minimum,
    splat,
    store,
    where,
)
from stereolive.frames import Floats

SAME_SURFACE = 3 * SUBPIXELS
VALUES, WEIGHTS = range(2)  # planes of a ballot, int16 (2, voters, WORDS)


@inlined
def colour_distance(guide: Floats, y: int, x: int, other_y: int, other_x: int) -> Floats:
    apart = splat(int16(0), WORDS)
    for plane in range(3):
        apart += abs(load(guide, (plane, y, x), WORDS) - load(guide, (plane, other_y, other_x), WORDS))
    return apart


@inlined
def elect(ballot: Floats, voters: int) -> Any:
    """The weighted median of the first `voters`, averaged with the votes on its surface."""
    everyone = splat(int16(0), WORDS)
    for voter in range(voters):
        everyone += load(ballot, (WEIGHTS, voter, 0), WORDS)
    median = splat(int16(32767), WORDS)
    for voter in range(voters):
        value, below = load(ballot, (VALUES, voter, 0), WORDS), splat(int16(0), WORDS)
        for other in range(voters):
            higher = load(ballot, (VALUES, other, 0), WORDS) > value
            below += where(higher, 0, load(ballot, (WEIGHTS, other, 0), WORDS))
        median = minimum(median, where(everyone > below + below, 32767, value))
    pull = weight = splat(int16(0), WORDS)
    for voter in range(voters):
        offset = load(ballot, (VALUES, voter, 0), WORDS) - median
        counted = where(abs(offset) > SAME_SURFACE, 0, load(ballot, (WEIGHTS, voter, 0), WORDS))
        pull += counted * offset
        weight += counted
    mean = convert(pull, float32) / convert(weight, float32)
    return median + convert(mean + (SAME_SURFACE + 0.5), int16) - SAME_SURFACE


@inlined
def vote(
    disparity: Floats,
    guide: Floats,
    top: int,
    y: int,
    x: int,
    reach: int,
    likeness: int,
    least: int,
    ballot: Floats,
) -> Any:
    """Elect among the nine cells `reach` apart around a vector of cells in row `y` of `disparity`.

    That row is row ``top + y`` of `guide`. Unlike colours lower a weight from `likeness` to `least`.
    """
    for voter in range(9):
        other_y = clamp(y + (voter // 3 - 1) * reach, 0, disparity.shape[0] - 1)
        other_x = x + (voter % 3 - 1) * reach
        apart = colour_distance(guide, top + y, x, top + other_y, other_x)
        store(ballot, (VALUES, voter, 0), load(disparity, (other_y, other_x), WORDS))
        store(ballot, (WEIGHTS, voter, 0), maximum(likeness - apart, least))
    return elect(ballot, 9)
