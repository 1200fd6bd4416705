"""Shows the right eye as it was at the left eye's moment, for cameras that are not synchronised.

Movement is measured between the right camera's last two frames, on a reduced picture whose pixels are
called cells. Cells that moved are copied along their way by whole pixels. All others stay as they are.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from stereolive.compiled import inlined, kernel
from stereolive.frames import Floats, Image, Mask, RawPair, as_grey

MIN_SKEW_S = 0.0011  # video files round their times to milliseconds
MAX_STEP_S = 0.25  # between two frames
MAX_CELLS = 226  # along the longer side: 160 for most cameras
BLOCK = 8  # cells a side that share one movement
REACH_X, REACH_Y = 16, 12  # cells a frame
ACROSS, DOWN = 2 * REACH_X, 2 * REACH_Y + 1
SAMPLES = 8  # changed cells of a block that are followed
# In grey levels:
MIN_CHANGE = 5
OUTLIER = 20  # covered and uncovered cells fit no movement, and must not outvote the rest
NOISE = 2
MISFIT_SHARE = 0.6  # of a cell's change, that a movement may leave unexplained


class _Frame(NamedTuple):
    time_s: float
    cells: Image  # grey, with a margin of the reach


class SkewCompensator:
    """Give it every pair in order. It keeps none of the caller's arrays."""

    def __init__(self) -> None:
        self._last: _Frame | None = None

    def reset(self) -> None:
        self._last = None

    def update(self, pair: RawPair) -> RawPair:
        """The BGR pair with what moves put in its place, or the pair itself if nothing needs that."""
        before, self._last = self._last, None
        if pair.right_time_s is None or not MIN_SKEW_S < abs(pair.right_time_s - pair.time_s) < MAX_STEP_S:
            return pair
        skew_s, picture = pair.right_time_s - pair.time_s, pair.right
        cells, cell_px = _reduced(picture)
        self._last = _Frame(pair.right_time_s, cells)
        if before is None or before.cells.shape != cells.shape:
            return pair
        step_s = pair.right_time_s - before.time_s
        if not abs(skew_s) <= step_s <= MAX_STEP_S:
            return pair
        earlier = cv2.convertScaleAbs(before.cells, alpha=_gain(before.cells, cells))
        change = cv2.absdiff(cells, earlier)
        if change.max() < MIN_CHANGE:
            return pair
        steps, misfit = _follow(cells, earlier, cv2.flip(earlier, -1), change)
        shifts_px = np.rint(steps * (-skew_s / step_s * cell_px)).astype(np.int64)
        if not shifts_px.any():
            return pair
        allowed = cv2.convertScaleAbs(cv2.blur(change, (3, 3)), alpha=MISFIT_SHARE, beta=NOISE)
        fits = cv2.compare(cv2.blur(misfit, (3, 3)), allowed, cv2.CMP_LE)
        # Without holes and with a rim, so that a hand keeps its outline.
        moving = cv2.dilate(cv2.morphologyEx(fits, cv2.MORPH_CLOSE, _square(7)), _square(3))
        changed = cv2.morphologyEx(cv2.dilate(change, _square(3)), cv2.MORPH_CLOSE, _square(5)) >= MIN_CHANGE
        moved, height = picture.copy(), len(picture)
        rows = np.require(picture, requirements=["C", "W"]).reshape(height, -1)  # so that one build serves
        _carry(rows, moved.reshape(height, -1), cell_px, shifts_px, changed, moving)
        return replace(pair, right=moved)


def warm_up() -> None:
    dots, compensator = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8), SkewCompensator()
    for frame in range(2):
        picture = np.roll(dots, 4 * frame, axis=1)
        compensator.update(RawPair(picture, picture, frame / 30, right_time_s=frame / 30 + 0.015))


def _square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


def _reduced(picture: Image) -> tuple[Image, int]:
    cells, cell_px = as_grey(picture), 1
    while max(cells.shape) > MAX_CELLS and min(cells.shape) > 1:
        height, width = (length // 2 for length in cells.shape)
        cells = cv2.resize(cells[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        cell_px *= 2
    cells = cv2.GaussianBlur(cells, (3, 3), 0)
    return cv2.copyMakeBorder(cells, REACH_Y, REACH_Y, REACH_X, REACH_X, cv2.BORDER_REPLICATE), cell_px


@kernel
def _gain(before: Image, now: Image) -> float:
    """A change of exposure, or a lamp's flicker, is no movement."""
    counts, total = np.zeros(128, np.int64), 0
    for y in range(0, now.shape[0], 6):
        for x in range(0, now.shape[1], 6):
            counts[min(127, max(0, int(200 * (now[y, x] + 1.0) / (before[y, x] + 1.0) - 135.5)))] += 1
            total += 1
    middle, below = 0, counts[0]
    while 2 * below < total:
        middle += 1
        below += counts[middle]
    return (middle + 136) / 200


@kernel
def _follow(now: Image, before: Image, turned: Image, change: Image) -> tuple[Floats, Image]:
    """Each block's movement (y, x) in cells, and how badly it explains each cell.

    `turned` is `before` upside down, so that both pictures are searched in the order of memory.
    """
    height, width = now.shape
    rows, columns = -((2 * REACH_Y - height) // BLOCK), -((2 * REACH_X - width) // BLOCK)
    costs = np.empty((rows, columns, DOWN * ACROSS), np.uint16)
    counts = np.zeros((rows, columns), np.int64)
    places = np.empty((BLOCK * BLOCK, 2), np.int64)
    cost = np.empty(DOWN * ACROSS, np.uint16)
    ahead, behind = now.ravel(), turned.ravel()
    for row in range(rows):
        top = REACH_Y + row * BLOCK
        for column in range(columns):
            left, found = REACH_X + column * BLOCK, 0
            for y in range(top, min(top + BLOCK, height - REACH_Y)):
                for x in range(left + y % 2, min(left + BLOCK, width - REACH_X), 2):
                    places[found, 0], places[found, 1] = y, x
                    found += change[y, x] >= MIN_CHANGE
            counts[row, column] = count = min(found, SAMPLES)
            if count == 0:
                continue
            cost[:] = 0
            for sample in range(count):
                at = (2 * sample + 1) * found // (2 * count)
                y, x = places[at, 0], places[at, 1]
                is_now, was = now[y, x], before[y, x]
                # Where what was here has gone, and where what is here came from.
                gone = (y - REACH_Y) * width + x - REACH_X
                came = (height - 1 - y - REACH_Y) * width + width - 1 - x - REACH_X
                for down in range(DOWN):
                    to, start = np.uint64(gone + down * width), np.uint64(came + down * width)
                    for across in range(np.uint64(ACROSS)):
                        both = _apart(was, ahead[to + across]) + _apart(is_now, behind[start + across])
                        cost[np.uint64(down * ACROSS) + across] += np.uint8(both)
            kept = costs[row, column]
            for index in range(DOWN * ACROSS):
                kept[index] = cost[index]

    steps, misfit = np.zeros((rows, columns, 2)), np.full(now.shape, 255, np.uint8)
    lengths = np.empty(DOWN * ACROSS, np.uint16)
    for index in range(DOWN * ACROSS):
        lengths[index] = abs(index // ACROSS - REACH_Y) + abs(index % ACROSS - REACH_X)
    for row in range(rows):
        for column in range(columns):
            samples = np.uint16(0)
            cost[:] = 0
            for near_row in range(max(0, row - 1), min(rows, row + 2)):
                for near_column in range(max(0, column - 1), min(columns, column + 2)):
                    if counts[near_row, near_column]:
                        samples = np.uint16(samples + counts[near_row, near_column])
                        kept = costs[near_row, near_column]
                        for index in range(DOWN * ACROSS):
                            cost[index] += kept[index]
            if samples < SAMPLES // 2:
                continue
            # A plain surface fits many movements, of which the shortest is likeliest.
            least = np.int32(2**30)
            for index in range(DOWN * ACROSS):
                total = np.uint16(cost[index] + (np.uint16(samples * lengths[index]) >> np.uint16(2)))
                least = min(least, np.int32(np.int32(total) << np.int32(10) | np.int32(index)))
            best = int(least) % 1024
            down, across = best // ACROSS, best % ACROSS
            if not (0 < down < DOWN - 1 and 0 < across < ACROSS - 1):
                continue
            if cost[best] >= 0.85 * cost[REACH_Y * ACROSS + REACH_X]:
                continue
            step_y, step_x = down - REACH_Y, across - REACH_X
            steps[row, column, 0] = step_y + _between(cost[best - ACROSS], cost[best], cost[best + ACROSS])
            steps[row, column, 1] = step_x + _between(cost[best - 1], cost[best], cost[best + 1])
            top, left = REACH_Y + row * BLOCK, REACH_X + column * BLOCK
            for y in range(top, min(top + BLOCK, height - REACH_Y)):
                for x in range(left, min(left + BLOCK, width - REACH_X)):
                    one, other = now[y, x], before[y - step_y, x - step_x]
                    misfit[y, x] = max(one, other) - min(one, other)
    return steps, misfit


@inlined
def _apart(one: int, other: int) -> np.uint8:
    return min(np.uint8(max(one, other) - min(one, other)), np.uint8(OUTLIER))


@inlined
def _between(first: float, middle: float, last: float) -> float:
    """Where a V through three costs has its tip."""
    slope = max(1.0, float(max(first, last)) - float(middle))
    return min(0.5, max(-0.5, (float(first) - float(last)) / (2 * slope)))


@kernel
def _carry(picture: Image, out: Image, cell_px: int, shifts_px: Floats, changed: Mask, moving: Image) -> None:
    """Shift into each cell that a moving thing reaches or leaves. The pictures are (height, 3 * width)."""
    height, width = picture.shape[0], picture.shape[1] // 3
    rows, columns = moving.shape[0] - 2 * REACH_Y, moving.shape[1] - 2 * REACH_X
    for row in range(rows):
        for block in range(shifts_px.shape[1]):
            shift_y, shift_x = shifts_px[row // BLOCK, block, 0], shifts_px[row // BLOCK, block, 1]
            top = row * cell_px
            if (shift_y == 0 and shift_x == 0) or not 0 <= top - shift_y <= height - cell_px:
                continue
            y = REACH_Y + row
            from_y, back = y - round(shift_y / cell_px), round(shift_x / cell_px)
            start, stop = block * BLOCK, min(columns, (block + 1) * BLOCK)
            for column in range(start, stop + 1):
                x = REACH_X + column
                if (
                    column < stop
                    and 0 <= column * cell_px - shift_x <= width - cell_px
                    and (changed[y, x] or changed[from_y, x - back])
                    and (moving[y, x] or moving[from_y, x - back])
                ):
                    continue
                if column > start:  # a run of cells has ended
                    to, origin = np.uint64(3 * start * cell_px), np.uint64(3 * (start * cell_px - shift_x))
                    for line in range(top, top + cell_px):
                        for index in range(np.uint64(3 * (column - start) * cell_px)):
                            out[line, to + index] = picture[line - shift_y, origin + index]
                start = column + 1
