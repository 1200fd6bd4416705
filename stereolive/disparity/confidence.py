"""Which cells count as measured, and how far to trust each."""

from numba import float32, int16, int64

from stereolive.disparity.jit import kernel, subroutine
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, clamp, repeat_ends
from stereolive.disparity.pooling import MAX_EVIDENCE
from stereolive.disparity.simd import convert, load, maximum, minimum, splat, store, where
from stereolive.frames import Floats

FULL_TRUST = 1000
AGREEMENT = 2 * SUBPIXELS
MIN_AGREEING = 30  # per cent of the 5x5 cells around
HALVING_RELIEF = 4 * SUBPIXELS  # errors gather at depth edges


def regional_floor(mean_evidence: float, candidates: int) -> int:
    """The evidence that a region needs: little in a pair that matches overall, much where it does not.

    Unrelated pictures match here and there by chance, and average 2 to 8; real pairs, 20 to 70.
    Chance does better among fewer candidates.
    """
    luck = min(240 / candidates, 25)
    return round(min(max(46 - 2.5 * (mean_evidence - luck), 6), 30 + luck))


@subroutine
def box_mean(source: Floats, cells: int, reach: int, line: Floats, out: Floats) -> None:
    """The mean of 5x5 cells that lie `reach` apart."""
    rows = source.shape[0]
    for y in range(rows):
        for x in range(0, source.shape[1], WORDS):
            column = splat(int16(0), WORDS)
            for step in range(-2, 3):
                column += load(source, (clamp(y + step * reach, 0, rows - 1), x), WORDS)
            store(line, x, column)
        for x in range(PAD, PAD + cells, WORDS):
            total = splat(int16(0), WORDS)
            for step in range(-2, 3):
                total += load(line, x + step * reach, WORDS)
            store(out, (y, x), convert(convert(total, float32) * (1 / 25) + 0.5, int16))
        repeat_ends(out, y, cells)


@kernel
def weigh(
    winner: Floats,
    margin: Floats,
    evidence: Floats,
    refined: Floats,
    cells: int,
    floor: int,
    line: Floats,
    agreeing: Floats,
    local: Floats,
    trust: Floats,
) -> None:
    """Fill `trust`: 0 where the refined map rests on no match, otherwise 1 to `FULL_TRUST`."""
    rows = winner.shape[0]
    near, wide = int64(1), int64(5)
    for y in range(rows):
        for x in range(0, winner.shape[1], WORDS):
            strayed = abs(load(winner, (y, x), WORDS) - load(refined, (y, x), WORDS)) > AGREEMENT
            store(local, (y, x), where(strayed, 0, minimum(load(margin, (y, x), WORDS), 1) * 100))
            store(trust, (y, x), where(strayed, 0, load(evidence, (y, x), WORDS)))
    box_mean(local, cells, near, line, agreeing)
    box_mean(trust, cells, near, line, local)
    box_mean(local, cells, wide, line, trust)
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(PAD, PAD + cells, WORDS):
            relief = maximum(
                abs(load(refined, (y, x + 2), WORDS) - load(refined, (y, x - 2), WORDS)),
                abs(load(refined, (above, x), WORDS) - load(refined, (below, x), WORDS)),
            )
            regional = load(trust, (y, x), WORDS)
            strength = convert(3 * load(local, (y, x), WORDS) + regional, float32) * (
                FULL_TRUST / 4 / MAX_EVIDENCE
            )
            level = convert(strength * HALVING_RELIEF / (convert(relief, float32) + HALVING_RELIEF), int16)
            unmatched = (regional < floor) | (load(agreeing, (y, x), WORDS) < MIN_AGREEING)
            store(trust, (y, x), where(unmatched, 0, maximum(level, 1)))
        repeat_ends(trust, y, cells)
