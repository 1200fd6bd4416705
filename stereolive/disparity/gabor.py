"""Monocular receptive fields: quadrature Gabor pairs, divided by their pooled contrast.

There are four pairs of channels: fine vertical bars, two fine obliques, and coarse vertical bars.
Each is a vertical profile times an even and an odd horizontal one. The obliques are kept as the
four such products, which are a rotation of the two oblique pairs and give the same summed energy.
"""

import math
from functools import cache

import numpy as np
from numba import float32, int16, uint16

from stereolive.disparity.jit import inlined, kernel
from stereolive.disparity.layout import GREY_STEPS, PAD, WORDS, clamp
from stereolive.disparity.simd import convert, load, maximum, splat, square_root, store
from stereolive.frames import Floats

PAIRS = 4
COARSE = 3  # the pair that has a contrast pool of its own
ENERGY = PAIRS  # the plane after the pairs holds half their summed squares
PLANES = PAIRS + 2  # the last is for the binocular stage
RADIUS, FINE_RADIUS = 4, 2
PHASES = 16  # vertical positions of a field within one row
FULL_RESPONSE = 90  # the length of the fine channels' vector at high contrast; bytes hold it
COARSE_WEIGHT = 0.35
BIAS = 128  # added to each stored byte
RESPONSE_PAD = 96  # a block of disparities may overhang the picture at either end

# Envelope SD and wavelength, in pixels. The coarse envelope widens with the noise.
UPRIGHT_ALONG = (0.85, 5.0)
OBLIQUE_ALONG, OBLIQUE_DOWN = (0.85, 8.0), (0.7, 4.6)
COARSE_WAVELENGTH_PX = 10.0

# What `respond` needs to know of one eye: the fields' row shift at the picture's centre and its
# slopes, the two semi-saturation constants, and 1 to divide by local contrast or 0 not to.
SHIFT, SHIFT_PER_COLUMN, SHIFT_PER_ROW, FINE_FLOOR, COARSE_FLOOR, NORMALISE = range(6)


def _profiles(at_px: Floats, radius: int, sd_px: float, wavelength_px: float) -> tuple[Floats, ...]:
    """A unit-norm envelope, its cosine, that cosine made blind to brightness, and its sine."""
    envelope = np.exp(-(at_px**2) / (2 * sd_px**2)) * (np.abs(np.arange(-RADIUS, RADIUS + 1)) <= radius)
    envelope /= np.linalg.norm(envelope)
    cosine, sine = (envelope * wave(2 * np.pi * at_px / wavelength_px) for wave in (np.cos, np.sin))
    even, odd = (wave - envelope * wave.sum() / envelope.sum() for wave in (cosine, sine))
    return envelope, cosine, even, odd


@cache
def filter_taps(coarse_sd_px: float) -> tuple[Floats, Floats]:
    """Taps down the columns, (PHASES, PAIRS, 9), and the right halves of those along the rows, (PAIRS, 2, 5).

    Phase ``p`` centres the field ``p / PHASES - 0.5`` rows below its pixel.
    """
    at_px = np.arange(-RADIUS, RADIUS + 1.0)
    down = []
    for phase in range(PHASES):
        shifted_px = at_px - (phase / PHASES - 0.5)
        envelope, _, even, odd = _profiles(shifted_px, FINE_RADIUS, *OBLIQUE_DOWN)
        wide = _profiles(shifted_px, RADIUS, coarse_sd_px, COARSE_WAVELENGTH_PX)[0]
        down.append([2**0.5 * envelope, 2 * even, 2 * odd, wide])
    upright = _profiles(at_px, FINE_RADIUS, *UPRIGHT_ALONG)[2:]
    oblique = _profiles(at_px, FINE_RADIUS, *OBLIQUE_ALONG)[1::2]
    coarse = _profiles(at_px, RADIUS, coarse_sd_px, COARSE_WAVELENGTH_PX)[2:]
    along = np.array([upright, oblique, oblique, coarse])[..., RADIUS:]
    return np.array(down, np.float32) / GREY_STEPS, along.astype(np.float32)


@inlined
def _filter_along(columns: Floats, pair: int, x: int, along: Floats, radius: int) -> tuple[Floats, Floats]:
    even, odd = load(columns, (pair, x), WORDS) * along[pair, 0, 0], splat(float32(0), WORDS)
    for tap in range(1, radius + 1):
        after, before = load(columns, (pair, x + tap), WORDS), load(columns, (pair, x - tap), WORDS)
        even += (after + before) * along[pair, 0, tap]
        odd += (after - before) * along[pair, 1, tap]
    return even, odd


@inlined
def _store_pair(out: Floats, pair: int, x: int, responses: tuple[Floats, Floats], gain: Floats) -> Floats:
    """Round a pair into the two bytes of one word, and return its energy."""
    even = convert(responses[0] * gain + (BIAS + 0.5), int16)
    odd = convert(responses[1] * gain + (BIAS + 0.5), int16)
    store(out, (pair, x), convert(even | (odd << 8), uint16))
    return (even - BIAS) * (even - BIAS) + (odd - BIAS) * (odd - BIAS)


@inlined
def _energy(responses: tuple[Floats, Floats]) -> Floats:
    return responses[0] * responses[0] + responses[1] * responses[1]


@inlined
def _gain(energy: Floats, pooled_share: float, semi_saturation: float, full: float) -> Floats:
    return full / square_root(maximum(energy * pooled_share + semi_saturation * semi_saturation, energy))


@inlined
def respond(
    picture: Floats, y: int, down: Floats, along: Floats, tuning: Floats, columns: Floats, out: Floats
) -> None:
    """Filter one row of a retina's picture into `out`, uint16 (PLANES, padded width)."""
    last, length = picture.shape[0] - 1, picture.shape[1] - 2 * PAD
    for x in range(PAD - WORDS, PAD + length + WORDS, WORDS):
        shift = (
            tuning[SHIFT]
            + tuning[SHIFT_PER_COLUMN] * (x - PAD + (WORDS - length) / 2)
            + tuning[SHIFT_PER_ROW] * (y - last / 2)
        )
        steps = math.floor((shift + 0.5) * PHASES + 0.5)
        centre, phase = y + steps // PHASES, steps % PHASES
        upright = even = odd = wide = splat(float32(0), WORDS)
        for tap in range(2 * RADIUS + 1):
            grey = convert(load(picture, (clamp(centre + tap - RADIUS, 0, last), x), WORDS), float32)
            wide += grey * down[phase, COARSE, tap]
            if abs(tap - RADIUS) <= FINE_RADIUS:
                upright += grey * down[phase, 0, tap]
                even += grey * down[phase, 1, tap]
                odd += grey * down[phase, 2, tap]
        store(columns, (0, x), upright)
        store(columns, (1, x), even)
        store(columns, (2, x), odd)
        store(columns, (COARSE, x), wide)
    for x in range(0, length, WORDS):
        first = _filter_along(columns, 0, PAD + x, along, FINE_RADIUS)
        second = _filter_along(columns, 1, PAD + x, along, FINE_RADIUS)
        third = _filter_along(columns, 2, PAD + x, along, FINE_RADIUS)
        coarse = _filter_along(columns, COARSE, PAD + x, along, RADIUS)
        gain = _gain(
            _energy(first) + _energy(second) + _energy(third),
            tuning[NORMALISE],
            tuning[FINE_FLOOR],
            FULL_RESPONSE,
        )
        coarse_gain = _gain(
            _energy(coarse), tuning[NORMALISE], tuning[COARSE_FLOOR], FULL_RESPONSE * COARSE_WEIGHT
        )
        at = RESPONSE_PAD + x
        energy = _store_pair(out, 0, at, first, gain) + _store_pair(out, 1, at, second, gain)
        energy += _store_pair(out, 2, at, third, gain) + _store_pair(out, COARSE, at, coarse, coarse_gain)
        store(out, (ENERGY, at), convert(energy, uint16) >> 1)


@kernel
def respond_cell_row(
    left: Floats,
    right: Floats,
    row: int,
    down: Floats,
    along: Floats,
    tuning: Floats,
    columns: Floats,
    out: Floats,
) -> None:
    """Responses for a row of cells: its upper left, upper right, lower left and lower right pixel rows."""
    for index in range(4):
        picture = right if index % 2 else left
        y = min(2 * row + index // 2, picture.shape[0] - 1)
        respond(picture, y, down, along, tuning[index % 2], columns, out[index])


def unpack(responses: Floats, width: int) -> Floats:
    """Rows as `respond` stores them, as int16 (..., 2 * PAIRS, width): the even channels, then the odd."""
    words = responses[..., :PAIRS, RESPONSE_PAD : RESPONSE_PAD + width]
    return np.concatenate([words & 255, words >> 8], axis=-2).astype(np.int16) - BIAS
