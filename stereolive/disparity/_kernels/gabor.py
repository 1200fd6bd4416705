"""Monocular receptive fields: quadrature Gabor pairs, divided by their pooled contrast.

Each of three scales, an octave apart, has three pairs of channels: vertical bars and two obliques. Each
is a vertical profile times an even and an odd horizontal one. The obliques are kept as the four such
products, which are a rotation of the two oblique pairs and give the same summed energy. A coarser scale
reads a picture with half the rows, and spaces its taps out along them, so it still answers at every column.
"""

import math
from functools import cache

import numpy as np
from numba import float32, int16, uint16

from stereolive.disparity._kernels.jit import inlined, subroutine
from stereolive.disparity._kernels.layout import CELL_PX, FLOATS, GREY_STEPS, PAD, WORDS, clamp
from stereolive.disparity._kernels.simd import (
    PAIRED_PRODUCTS,
    convert,
    every,
    load,
    maximum,
    multiply_add,
    splat,
    square_root,
    store,
)
from stereolive.frames import Floats

SCALES = 3
PAIRS = 3
ENERGY = PAIRS  # the plane after the pairs holds half their summed squares
PLANES = PAIRS + 2  # the last is for the binocular stage
RADIUS = 2
PHASES = 16  # vertical positions of a field within one row
FULL_RESPONSE = 90  # the length of a scale's vector of channels at high contrast; bytes hold it
BIAS = 128  # added to each stored byte
SIGN_BITS = 0 if PAIRED_PRODUCTS else 0x8080  # flipping these takes it off again, as `dot_bytes` needs on Arm
EVERY_COLUMN = -1
RESPONSE_PAD = 96  # a block of disparities may overhang the picture at either end

# Envelope SD and wavelength at the finest scale, in pixels.
UPRIGHT_ALONG = (0.9, 6.0)
OBLIQUE_ALONG, OBLIQUE_DOWN = (1.3, 7.2), (0.8, 4.0)
UPRIGHT_GAIN = 1.8

# What `respond` needs to know of one eye: the fields' row shift at the picture's centre and its
# slopes, 1 to divide by local contrast or 0 not to, and each scale's semi-saturation constant.
SHIFT, SHIFT_PER_COLUMN, SHIFT_PER_ROW, NORMALISE, FLOORS = range(5)
Taps = tuple[int, int, int, int, int]  # where a field's columns are kept


def _profiles(at_px: Floats, sd_px: float, wavelength_px: float) -> tuple[Floats, ...]:
    """A unit-norm envelope, its cosine, that cosine made blind to brightness, and its sine."""
    envelope = np.exp(-(at_px**2) / (2 * sd_px**2))
    envelope /= np.linalg.norm(envelope)
    cosine, sine = (envelope * wave(2 * np.pi * at_px / wavelength_px) for wave in (np.cos, np.sin))
    even, odd = (wave - envelope * wave.sum() / envelope.sum() for wave in (cosine, sine))
    return envelope, cosine, even, odd


@cache
def filter_taps() -> tuple[Floats, Floats]:
    """Taps down the columns, (PHASES, PAIRS, 5), and the right halves of those along the rows, (PAIRS, 2, 3).

    Phase ``p`` centres the field ``p / PHASES - 0.5`` rows below its pixel.
    """
    at_px = np.arange(-RADIUS, RADIUS + 1.0)
    down = []
    for phase in range(PHASES):
        envelope, _, even, odd = _profiles(at_px - (phase / PHASES - 0.5), *OBLIQUE_DOWN)
        down.append([UPRIGHT_GAIN * envelope, 2 * even, 2 * odd])
    upright, oblique = _profiles(at_px, *UPRIGHT_ALONG)[2:], _profiles(at_px, *OBLIQUE_ALONG)[1::2]
    along = np.array([upright, oblique, oblique])[..., RADIUS:]
    return np.array(down, np.float32) / GREY_STEPS, along.astype(np.float32)


@inlined
def _filter_along(columns: Floats, pair: int, x: int, along: Floats, taps: Taps) -> tuple[Floats, Floats]:
    even, odd = load(columns, (pair, x + taps[RADIUS]), WORDS) * along[pair, 0, 0], splat(float32(0), WORDS)
    for tap in range(1, RADIUS + 1):
        after = load(columns, (pair, x + taps[RADIUS + tap]), WORDS)
        before = load(columns, (pair, x + taps[RADIUS - tap]), WORDS)
        even = multiply_add(after + before, along[pair, 0, tap], even)
        odd = multiply_add(after - before, along[pair, 1, tap], odd)
    return even, odd


@inlined
def _place(x: int, quarter: int) -> int:
    """Where a column is kept: in order, or with each of a cell's four columns in a `quarter` of the row."""
    return x % CELL_PX * quarter + x // CELL_PX if quarter else x


@inlined
def _store_columns(columns: Floats, pair: int, x: int, quarter: int, values: Floats) -> None:
    if quarter:
        store(columns, (pair, x // CELL_PX), every(values, 0, 4))
        store(columns, (pair, x // CELL_PX + quarter), every(values, 1, 4))
        store(columns, (pair, x // CELL_PX + 2 * quarter), every(values, 2, 4))
        store(columns, (pair, x // CELL_PX + 3 * quarter), every(values, 3, 4))
    else:
        store(columns, (pair, x), values)


@inlined
def _store_pair(out: Floats, pair: int, x: int, responses: tuple[Floats, Floats], gain: Floats) -> Floats:
    """Round a pair into the two bytes of one word, and return its energy."""
    half = splat(float32(BIAS + 0.5), WORDS)
    even = convert(multiply_add(responses[0], gain, half), int16)
    odd = convert(multiply_add(responses[1], gain, half), int16)
    store(out, (pair, x), convert(even | (odd << 8), uint16) ^ SIGN_BITS)
    return (even - BIAS) * (even - BIAS) + (odd - BIAS) * (odd - BIAS)


@inlined
def _energy(responses: tuple[Floats, Floats]) -> Floats:
    return multiply_add(responses[0], responses[0], responses[1] * responses[1])


@subroutine
def respond(
    picture: Floats,
    scale: int,
    y: int,
    column: int,
    down: Floats,
    along: Floats,
    eye: Floats,
    columns: Floats,
    out: Floats,
) -> None:
    """Filter one row of a scale's picture into `out`, uint16 (PLANES, padded width).

    Gives one response a cell, at this `column` of it, or one a pixel for `EVERY_COLUMN`.
    """
    last, length, spacing = picture.shape[0] - 1, picture.shape[1] - 2 * PAD - FLOATS, 1 << scale
    quarter = 0 if column == EVERY_COLUMN else (length + 2 * PAD) // CELL_PX
    for x in range(PAD - WORDS, PAD + length + WORDS, WORDS):
        shift = (eye[SHIFT] + eye[SHIFT_PER_COLUMN] * (x - PAD + (WORDS - length) / 2)) / spacing
        steps = math.floor((shift + eye[SHIFT_PER_ROW] * (y - last / 2) + 0.5) * PHASES + 0.5)
        centre, phase = y + steps // PHASES, steps % PHASES
        upright = even = odd = splat(float32(0), WORDS)
        for tap in range(2 * RADIUS + 1):
            grey = convert(load(picture, (clamp(centre + tap - RADIUS, 0, last), x), WORDS), float32)
            upright = multiply_add(grey, down[phase, 0, tap], upright)
            even = multiply_add(grey, down[phase, 1, tap], even)
            odd = multiply_add(grey, down[phase, 2, tap], odd)
        _store_columns(columns, 0, x, quarter, upright)
        _store_columns(columns, 1, x, quarter, even)
        _store_columns(columns, 2, x, quarter, odd)
    at = PAD + max(column, 0)
    taps = (
        _place(at - 2 * spacing, quarter),
        _place(at - spacing, quarter),
        _place(at, quarter),
        _place(at + spacing, quarter),
        _place(at + 2 * spacing, quarter),
    )
    floor, pooled_share = eye[FLOORS + scale] * eye[FLOORS + scale], eye[NORMALISE]
    for x in range(0, length // CELL_PX if quarter else length, WORDS):
        first = _filter_along(columns, 0, x, along, taps)
        second = _filter_along(columns, 1, x, along, taps)
        third = _filter_along(columns, 2, x, along, taps)
        contrast = _energy(first) + _energy(second) + _energy(third)
        gain = FULL_RESPONSE / square_root(maximum(contrast * pooled_share + floor, contrast))
        at = RESPONSE_PAD + x
        energy = _store_pair(out, 0, at, first, gain) + _store_pair(out, 1, at, second, gain)
        energy += _store_pair(out, 2, at, third, gain)
        store(out, (ENERGY, at), convert(energy, uint16) >> 1)


def unpack(responses: Floats, width: int) -> Floats:
    """Rows as `respond` stores them, as int16 (..., 2 * PAIRS, width): the even channels, then the odd."""
    words = responses[..., :PAIRS, RESPONSE_PAD : RESPONSE_PAD + width] ^ SIGN_BITS
    return np.concatenate([words & 255, words >> 8], axis=-2).astype(np.int16) - BIAS
