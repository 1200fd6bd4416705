"""A sheet to draw textures on, in whatever unit suits the subject."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np

from stereolive.frames import Floats, Image

type Point = tuple[float, float]
type Points = Sequence[Point] | Floats

CORAL, GOLD, TEAL, NAVY, CREAM = "#e8604c", "#f2b33d", "#2a9d96", "#27406b", "#f6ead2"
PLUM, LEAF, INK, WHITE = "#8a4a7d", "#4f9a54", "#23202b", "#fffdf6"
TOY_COLOURS = (CORAL, GOLD, TEAL, NAVY, CREAM, PLUM)

_SUBPIXEL_BITS = 4


def bgra(colour: str, gain: float = 1.0) -> tuple[float, ...]:
    """An opaque OpenCV colour from ``"#rrggbb"``, lightened or darkened by `gain`."""
    return (*(min(255.0, value * gain) for value in bytes.fromhex(colour[1:])[::-1]), 255.0)


def oval(centre: Point, radii: Point, turn_deg: float = 0.0, arc_deg: Point = (0, 360)) -> Floats:
    """Points along an ellipse, clockwise from three o'clock."""
    angle = np.radians(np.linspace(*arc_deg, 48))
    points = (radii[0] * np.cos(angle) + 1j * radii[1] * np.sin(angle)) * np.exp(1j * np.radians(turn_deg))
    return np.column_stack([points.real, points.imag]) + centre


def star(centre: Point, radius: float, *, waist: float = 0.5, tips: int = 5) -> Floats:
    angle = np.arange(2 * tips) * np.pi / tips
    reach = radius * np.tile([1, waist], tips)
    return np.column_stack([reach * np.sin(angle), -reach * np.cos(angle)]) + centre


@cache
def _noise_tile() -> Floats:
    return np.random.default_rng(0).standard_normal((509, 521), dtype=np.float32)


class Sheet:
    """A picture in premultiplied BGRA, `size` units large, with y downward."""

    def __init__(self, size: Point, px_per_unit: float, colour: str | None = None) -> None:
        self.size, self.px_per_unit = size, px_per_unit
        self.pixels: Image = np.zeros(
            (*(max(2, round(side * px_per_unit)) for side in size[::-1]), 4), np.uint8
        )
        if colour:
            cv2.rectangle(self.pixels, (0, 0), self.pixels.shape[1::-1], bgra(colour), cv2.FILLED)

    def _fixed(self, points: Point | Points) -> Any:
        return np.rint((np.asarray(points) * self.px_per_unit - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)

    def fill(self, points: Points, colour: str | None, gain: float = 1.0) -> None:
        """Fill a polygon; with no colour, cut it out."""
        ink = bgra(colour, gain) if colour else (0, 0, 0, 0)
        cv2.fillPoly(self.pixels, [self._fixed(points)], ink, cv2.LINE_AA, _SUBPIXEL_BITS)

    def box(self, x: float, y: float, width: float, height: float, colour: str, gain: float = 1.0) -> None:
        self.fill([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour, gain)

    def dot(self, centre: Point, radius: float, colour: str, gain: float = 1.0) -> None:
        reach = round(radius * self.px_per_unit * 2**_SUBPIXEL_BITS)
        middle = self._fixed(centre).tolist()
        cv2.circle(self.pixels, middle, reach, bgra(colour, gain), cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)

    def line(self, points: Points, width: float, colour: str, gain: float = 1.0) -> None:
        thickness = max(1, round(width * self.px_per_unit))
        path = [self._fixed(points)]
        cv2.polylines(self.pixels, path, False, bgra(colour, gain), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def gradient(self, *colours: str) -> None:
        """Cover the sheet with colours that blend from top to bottom."""
        stops = np.array([[bgra(colour)] for colour in colours], np.uint8)
        self.pixels = cv2.resize(stops, self.pixels.shape[1::-1])

    def paste(self, pixels: Image, x: float, y: float, width: float) -> None:
        """Lay premultiplied BGRA over the sheet. It must fit inside."""
        scale = width * self.px_per_unit / pixels.shape[1]
        patch = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        column, row = round(x * self.px_per_unit), round(y * self.px_per_unit)
        lay_over(self.pixels[row : row + patch.shape[0], column : column + patch.shape[1]], patch)

    def tile(self, motif: Sheet) -> None:
        """Cover the sheet with repeats of `motif`."""
        spare = np.maximum(0, np.subtract(self.pixels.shape, motif.pixels.shape))
        self.pixels = cv2.copyMakeBorder(motif.pixels, 0, spare[0], 0, spare[1], cv2.BORDER_WRAP)

    def shade(self, gain: Floats) -> None:
        """Multiply the colours by a map of any size, grey or BGR, from 0 to 2."""
        halves = cv2.convertScaleAbs(np.maximum(gain, 0), alpha=128)
        halves = cv2.cvtColor(halves, cv2.COLOR_GRAY2BGRA if halves.ndim == 2 else cv2.COLOR_BGR2BGRA)
        halves[..., 3] = 128
        self.pixels = cv2.multiply(self.pixels, cv2.resize(halves, self.pixels.shape[1::-1]), scale=1 / 128)

    def grain(self, strength: float, speck: Point) -> None:
        """Mottle the colours, so that no patch is too plain for two eyes to match."""
        noise = _noise_tile()
        columns, rows = (max(2, round(side / step)) for side, step in zip(self.size, speck, strict=True))
        self.shade(1 + strength * noise[:rows, :columns])

    def bgr(self) -> Image:
        return cv2.cvtColor(self.pixels, cv2.COLOR_BGRA2BGR)


def lay_over(canvas: Image, patch: Image) -> None:
    """Blend a premultiplied BGRA patch onto a BGR or BGRA canvas of the same size, in place."""
    clear = cv2.bitwise_not(cv2.extractChannel(patch, 3))
    cv2.multiply(canvas, cv2.merge([clear] * canvas.shape[2]), canvas, scale=1 / 255)
    cv2.add(canvas, patch if canvas.shape[2] == 4 else cv2.cvtColor(patch, cv2.COLOR_BGRA2BGR), canvas)
