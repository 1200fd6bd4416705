"""Steadies the map where the picture keeps still, so that a close contest does not flicker."""

from numba import float32, int16

from stereolive.disparity.jit import kernel
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, repeat_ends
from stereolive.disparity.simd import convert, interleave, load, maximum, minimum, store, where
from stereolive.frames import Floats

DISPARITY, TRUST, DISSENT = range(3)  # planes of the memory; the last counts milliseconds
SAME_ANSWER = 2 * SUBPIXELS
CONVINCING = 500  # a new answer with this much trust is taken at once


@kernel
def steady(
    cells: Floats,
    trust: Floats,
    top: int,
    start: int,
    stop: int,
    count: int,
    frames: Floats,
    settled_frames: float,
    dt_ms: int,
    patience_ms: int,
    before: Floats,
    after: Floats,
) -> None:
    """Blend a band that starts at row `top` with the memory `before`; note `start` to `stop` in `after`.

    A still cell averages answers that agree, and keeps its old one until doubtful new ones have
    differed for `patience_ms`. A cell whose tile of the retina holds fewer than `settled_frames`,
    having moved lately, takes the new answer.
    """
    for row in range(max(start - 2, top), min(stop + 2, top + cells.shape[0])):
        y = row - top
        for x in range(PAD, PAD + count, WORDS):
            tiles = load(frames, (row // 2, 1 + (x - PAD) // 2), 16)
            worth = interleave(tiles, tiles)
            new, old = load(cells, (y, x), WORDS), load(before, (DISPARITY, row, x), WORDS)
            new_trust, old_trust = load(trust, (y, x), WORDS), load(before, (TRUST, row, x), WORDS)
            differs = abs(new - old) > SAME_ANSWER
            dissents = differs | ((new_trust == 0) ^ (old_trust == 0))
            waited_ms = load(before, (DISSENT, row, x), WORDS)
            waited_ms = where(dissents, waited_ms + dt_ms, maximum(waited_ms - dt_ms, 0))
            # Holding an unmeasured nearer answer would leave a trail behind whatever passed.
            outranked = (new_trust > minimum(2 * old_trust + 50, CONVINCING)) | (
                (old_trust < 100) & (new < old)
            )
            yields = (worth < settled_frames) | (dissents & (outranked | (waited_ms > patience_ms)))
            blended = old + convert(convert(new - old, float32) * maximum(1 / worth, 0.4), int16)
            chosen = where(yields, new, where(differs, old, blended))
            chosen_trust = where(yields, new_trust, where(dissents, old_trust, new_trust))
            store(cells, (y, x), chosen)
            store(trust, (y, x), chosen_trust)
            if start <= row < stop:
                store(after, (DISPARITY, row, x), chosen)
                store(after, (TRUST, row, x), chosen_trust)
                store(after, (DISSENT, row, x), where(yields, 0, waited_ms))
        repeat_ends(cells, y, count)
