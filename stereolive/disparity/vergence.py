"""Vertical vergence: the sub-pixel row error that rectification leaves, as a plane over the picture.

A grid of patches is matched along the rows, then nudged in both directions (Lucas & Kanade, 1981).
"""

import numpy as np
from numba import float32

from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import FLOATS, PAD
from stereolive.disparity.simd import convert, load, splat, square_root, store, total
from stereolive.frames import Floats

GRID_COLUMNS, GRID_ROWS = 14, 12
PATCH_ROWS = 8  # patches are one vector wide
MAX_ROW_ERROR_PX = 2.5
BORDER = 5  # room for that error and for interpolation
MIN_CORRELATION = 0.85
MIN_PATCHES = 8


def measure_row_error(left: Floats, right: Floats, width: int, low_px: int, high_px: int) -> Floats:
    """``y_right - y_left`` at the centre of two retinas' pictures, and its slopes per column and row."""
    patches = np.empty((GRID_COLUMNS * GRID_ROWS, 4), np.float32)
    plane = np.zeros(3, np.float32)
    _measure(left, right, width, low_px, high_px, np.empty((4, FLOATS), np.float32), patches, plane)
    return plane


@inlined
def _row(picture: Floats, y: int, x: int) -> Floats:
    return convert(load(picture, (y, PAD + x), FLOATS), float32)


@inlined
def _slope(picture: Floats, y: int, x: int) -> Floats:
    return convert(load(picture, (y, PAD + x + 1), FLOATS) - load(picture, (y, PAD + x - 1), FLOATS), float32)


@inlined
def _search(left: Floats, right: Floats, x: int, y: int, first_x: int, last_x: int, scratch: Floats) -> int:
    """The right patch whose slopes correlate best with those of the left patch at (x, y)."""
    for row in range(3):
        store(scratch, (row, 0), _slope(left, y + 1 + 3 * row, x))
    best, best_x = float32(0), first_x
    for start in range(first_x, last_x + 1, FLOATS):
        product, power = splat(float32(0), FLOATS), splat(float32(1), FLOATS)
        for row in range(3):
            for column in range(FLOATS):
                slope = _slope(right, y + 1 + 3 * row, start + column)
                product += slope * scratch[row, column]
                power += slope * slope
        store(scratch, (3, 0), product / square_root(power))
        for lane in range(min(FLOATS, last_x + 1 - start)):
            if scratch[3, lane] > best:
                best, best_x = scratch[3, lane], start + lane
    return best_x


@inlined
def _between(picture: Floats, y: int, x: int, down: float, along: float) -> Floats:
    upper = _row(picture, y, x) * (1 - along) + _row(picture, y, x + 1) * along
    lower = _row(picture, y + 1, x) * (1 - along) + _row(picture, y + 1, x + 1) * along
    return upper * (1 - down) + lower * down


@inlined
def _nudge(left: Floats, right: Floats, x: int, y: int, right_x: int) -> tuple[float, float]:
    """The patch's row error and how much to trust it, whatever the two exposures."""
    size = FLOATS * PATCH_ROWS
    dx = dy = weight = 0.0
    for _ in range(3):
        # Each eye moves half way, so that interpolation blurs both alike.
        left_x, left_y, other_x, other_y = x - dx / 2, y - dy / 2, right_x + dx / 2, y + dy / 2
        a = b = aa = bb = ab = u = v = uu = vv = uv = ua = ub = va = vb = splat(float32(0), FLOATS)
        for row in range(PATCH_ROWS):
            one = _between(left, int(left_y) + row, int(left_x), left_y % 1, left_x % 1)
            two = _between(right, int(other_y) + row, int(other_x), other_y % 1, other_x % 1)
            across = _slope(left, y + row, x) * 0.5
            down = (_row(left, y + row + 1, x) - _row(left, y + row - 1, x)) * 0.5
            a, b, aa, bb, ab = a + one, b + two, aa + one * one, bb + two * two, ab + one * two
            u, v, uu, vv, uv = (
                u + across,
                v + down,
                uu + across * across,
                vv + down * down,
                uv + across * down,
            )
            ua, ub, va, vb = ua + across * one, ub + across * two, va + down * one, vb + down * two
        mean_a, mean_b, sum_u, sum_v = total(a) / size, total(b) / size, total(u), total(v)
        power_a, power_b = total(aa) - size * mean_a**2 + size, total(bb) - size * mean_b**2 + size
        if power_a <= 0 or power_b <= 0:
            return 0.0, 0.0
        gain = np.sqrt(power_a / power_b)
        correlation = (total(ab) - size * mean_a * mean_b) * gain / power_a
        pull_x = total(ua) - sum_u * mean_a - gain * (total(ub) - sum_u * mean_b)
        pull_y = total(va) - sum_v * mean_a - gain * (total(vb) - sum_v * mean_b)
        xx, yy = total(uu) - sum_u**2 / size + size, total(vv) - sum_v**2 / size + size
        xy = total(uv) - sum_u * sum_v / size
        determinant = xx * yy - xy * xy
        dx += (yy * pull_x - xy * pull_y) / determinant
        dy += (xx * pull_y - xy * pull_x) / determinant
        if not (abs(dx) < MAX_ROW_ERROR_PX and abs(dy) < MAX_ROW_ERROR_PX):
            return 0.0, 0.0
        variance_px2 = 2 * max(1 - correlation, 0) * power_a / size * xx / determinant
        weight = 1 / (1 + variance_px2 / 0.002) if correlation > MIN_CORRELATION else 0.0
    return dy, weight


@inlined
def _fit_plane(patches: Floats, count: int, plane: Floats) -> None:
    """Robustly, one term at a time. Rows of `patches` are x and y in -1..1, row error and weight."""
    for sweep in range(8):
        scale_px = max(0.12, 0.6**sweep)
        for term in range(1 if sweep < 3 else 3):
            pull, stiffness = 0.0, 0.01 if term == 0 else 0.3  # few patches earn no slope
            pull -= stiffness * plane[term]
            for patch in range(count):
                u, v = patches[patch, 0], patches[patch, 1]
                miss_px = patches[patch, 2] - plane[0] - plane[1] * u - plane[2] * v
                weight = patches[patch, 3] / (1 + (miss_px / scale_px) ** 2)
                lever = 1.0 if term == 0 else patches[patch, term - 1]
                pull += weight * lever * miss_px
                stiffness += weight * lever * lever
            plane[term] += pull / stiffness


@kernel
def _measure(
    left: Floats,
    right: Floats,
    width: int,
    low_px: int,
    high_px: int,
    scratch: Floats,
    patches: Floats,
    plane: Floats,
) -> None:
    height = left.shape[0]
    room_x, room_y = width - FLOATS - 2 * BORDER, height - PATCH_ROWS - 2 * BORDER
    if room_x < GRID_COLUMNS or room_y < GRID_ROWS:
        return
    count = 0
    for site in range(GRID_COLUMNS * GRID_ROWS):
        x = BORDER + room_x * (2 * (site % GRID_COLUMNS) + 1) // (2 * GRID_COLUMNS)
        y = BORDER + room_y * (2 * (site // GRID_COLUMNS) + 1) // (2 * GRID_ROWS)
        first_x, last_x = max(x - high_px, BORDER), min(x - low_px, BORDER + room_x)
        if first_x > last_x:
            continue
        error_px, weight = _nudge(left, right, x, y, _search(left, right, x, y, first_x, last_x, scratch))
        if weight > 0:
            patches[count, 0] = 2 * (x + FLOATS / 2) / width - 1
            patches[count, 1] = 2 * (y + PATCH_ROWS / 2) / height - 1
            patches[count, 2], patches[count, 3] = error_px, weight
            count += 1
    if count >= MIN_PATCHES:
        _fit_plane(patches, count, plane)
        for term in range(3):
            plane[term] = min(max(plane[term], -MAX_ROW_ERROR_PX), MAX_ROW_ERROR_PX)
        plane[1] *= 2 / width
        plane[2] *= 2 / height
