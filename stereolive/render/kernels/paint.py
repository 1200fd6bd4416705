"""Colouring and blending whole pictures, each in one pass."""

from typing import Any

import cv2
import numpy as np

from stereolive.compiled import inlined, kernel
from stereolive.frames import Floats, Image, Mask
from stereolive.render.palette import Colour

HATCH_PERIOD_PX = 8


def colourise(
    values: Floats, known: Mask, limits: tuple[float, float], table: Image, shade: Image, *, shading: float
) -> Image:
    """Look each known value up in `table`. Unknown pixels become a dark, hatched, colourless `shade`.

    Parameters
    ----------
    values, known, shade : shape (height, width)
        float32, bool and uint8.
    limits
        The values at the two ends of `table`, which is uint8 BGR, shape (n, 3).
    shading
        The share of its brightness that a colour loses where `shade` is black.
    """
    if not values.shape == known.shape == shade.shape:
        raise ValueError(f"values are {values.shape}, known {known.shape} and shade {shade.shape}")
    packed = np.ascontiguousarray(cv2.cvtColor(table[None], cv2.COLOR_BGR2BGRA)).view(np.uint32).ravel()
    out = np.empty(values.shape, np.uint32)
    _colourise(
        np.ascontiguousarray(values, np.float32),
        np.ascontiguousarray(known, np.bool_),
        np.ascontiguousarray(shade),
        packed,
        np.float32(limits[0]),
        np.float32((len(table) - 1) / (limits[1] - limits[0])),
        round(256 * shading),
        out,
    )
    return _unpacked(out)


@kernel
def _colourise(
    values: Floats, known: Mask, shade: Image, table: Image, low: float, gain: float, shading: int, out: Image
) -> None:
    last, steps = np.float32(len(table) - 1), np.empty(values.shape[1], np.uint32)
    for y in range(values.shape[0]):
        # The look-up has a loop of its own, so that the other two become vector code.
        for x in range(values.shape[1]):
            step = (values[y, x] - low) * gain + np.float32(0.5)
            steps[x] = np.int32(min(step, last) if step > 0 else np.float32(0))
        for x in range(values.shape[1]):
            out[y, x] = table[steps[x]]
        for x in range(values.shape[1]):
            lit, unknown = _lit(out[y, x], shade[y, x], shading), _unknown(shade[y, x], x, y)
            out[y, x] = lit if known[y, x] else unknown


def stripe(image: Image, where: Mask, colour: Colour) -> None:
    """Draw stripes of `colour` over part of a BGR image, across the hatching of what is unknown."""
    if image.shape[:2] != where.shape:
        raise ValueError(f"cannot stripe {image.shape} where {where.shape}")
    _stripe(image, np.ascontiguousarray(where), np.array(colour[::-1], np.uint16))


@kernel
def _stripe(image: Image, where: Mask, colour: Image) -> None:
    for y in range(where.shape[0]):
        for x in range(where.shape[1]):
            if where[y, x]:
                eighths = 5 if (x - y) % HATCH_PERIOD_PX < 2 else 1
                for part in range(3):
                    image[y, x, part] = (image[y, x, part] * (8 - eighths) + colour[part] * eighths) >> 3


def blend(under: Image, over: Image, opacity: Image) -> Image:
    """`over` laid on `under`, both BGR, through a uint8 `opacity` of any size."""
    if under.shape != over.shape:
        raise ValueError(f"cannot blend {under.shape} with {over.shape}")
    opacity = cv2.cvtColor(cv2.resize(opacity, under.shape[1::-1]), cv2.COLOR_GRAY2BGR)
    _blend(np.ravel(under), np.ravel(over), opacity.ravel())
    return opacity


@kernel
def _blend(under: Image, over: Image, opacity_then_out: Image) -> None:
    for i in range(len(under)):
        share = np.uint16(opacity_then_out[i])
        mixed = np.uint16(under[i] * (255 - share) + over[i] * share + 128)
        opacity_then_out[i] = np.uint16(mixed + (mixed >> 8)) >> 8


def tint(
    shade: Image, shares: tuple[Image, Image], colours: tuple[Colour, Colour], *, shading: float
) -> Image:
    """Two colours over `shade`, by uint8 `shares` of any size. What they leave is drawn as unknown."""
    first, second = (cv2.resize(share, shade.shape[::-1]) for share in shares)
    out = np.empty(shade.shape, np.uint32)
    packed = [red << 16 | green << 8 | blue for red, green, blue in colours]
    _tint(np.ascontiguousarray(shade), first, second, *packed, round(256 * shading), out)
    return _unpacked(out)


@kernel
def _tint(shade: Image, first: Image, second: Image, one: int, other: int, shading: int, out: Image) -> None:
    for y in range(shade.shape[0]):
        for x in range(shade.shape[1]):
            a = np.int32(first[y, x])
            b = min(np.int32(second[y, x]), 255 - a)
            colour = _lit(_scaled(one, a) + _scaled(other, b), shade[y, x], shading)
            out[y, x] = colour + _scaled(_unknown(shade[y, x], x, y), 255 - a - b)


@inlined
def _scaled(colour: int, of_256: int) -> Any:
    """Blue and red share one multiplication, since they lie 16 bits apart."""
    outer, middle = np.uint32((colour & 0xFF00FF) * of_256), np.uint32((colour & 0xFF00) * of_256)
    return np.uint32((outer >> 8 & 0xFF00FF) | (middle >> 8 & 0xFF00))


@inlined
def _lit(colour: int, light: int, shading: int) -> int:
    return _scaled(colour, 256 - (np.int32(shading * (255 - light)) >> 8))


@inlined
def _unknown(light: int, x: int, y: int) -> Any:
    hatch = 9 if (x + y) % HATCH_PERIOD_PX < 2 else 0
    return np.uint32((22 + (light * 56 >> 8) + hatch) * 0x010101)


def _unpacked(pixels: Image) -> Image:
    return cv2.cvtColor(pixels.view(np.uint8).reshape(*pixels.shape, 4), cv2.COLOR_BGRA2BGR)
