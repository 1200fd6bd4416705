"""How the kernels' arrays are laid out.

Matching runs on cells of 4x4 pixels, at every whole-pixel disparity; each further level joins 2x2 cells.
Rows of pixels and of cells carry `PAD` repeated values at each end, so that vectors may overhang. Along a
disparity axis, lane ``j`` stands for ``max_disparity_px - j``: the right eye is then read forwards in memory.
A cell's span is the whole blocks of lanes that it searches: its first lane, and the one after its last.
"""

import math
from typing import Any

import numpy as np
from numba import uint8

from stereolive.disparity._kernels.jit import inlined
from stereolive.disparity._kernels.simd import splat, store
from stereolive.frames import Floats

CELL_PX = 4
SCOUTED = 4  # cells a side that are given one span
PAD = 32
BLOCK = 64  # disparities in one vector of bytes
WORDS = 32  # 16-bit values in one vector
FLOATS = 16
SUBPIXELS = 16  # disparity maps count sixteenths of a pixel above the lowest candidate
GREY_STEPS = 16  # the retina's pictures count sixteenths of a grey level
MAX_CANDIDATES = 2000  # so that a disparity map fits int16


def rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def padded(count: int) -> int:
    """The stored length of a row of `count` pixels or cells. Its odd length spreads planes over the cache."""
    return PAD + rounded_up(count, BLOCK) + PAD + FLOATS


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Floats:
    """Zeros that start on a cache line, since a vector that straddles two costs double."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


@inlined
def clamp(value: Any, low: Any, high: Any) -> Any:
    return min(max(value, low), high)


@inlined
def set_span(values: Floats, spans: Floats, at: int, first: int, stop: int, fill: int) -> None:
    """Give ``values[at]`` this span, and `fill` the lanes that leave it, so that none holds a stale value."""
    if spans[at, 0] != first or spans[at, 1] != stop:
        for lane in range(spans[at, 0], spans[at, 1], BLOCK):
            if not first <= lane < stop:
                store(values, (at, lane), splat(uint8(fill), BLOCK))
        spans[at, 0], spans[at, 1] = first, stop


@inlined
def repeat_ends(rows: Floats, y: int, count: int) -> None:
    """Fill the padding of one row that holds `count` values."""
    store(rows, (y, 0), splat(rows[y, PAD], PAD))
    last = splat(rows[y, PAD + count - 1], WORDS)
    for x in range(PAD + count, rows.shape[1], WORDS):
        store(rows, (y, min(x, rows.shape[1] - WORDS)), last)
