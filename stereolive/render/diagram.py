"""Shapes and words on a sheet, placed in units of its own, and sharp at any size."""

from functools import cache
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stereolive.frames import Floats, Image
from stereolive.render import palette, sheet
from stereolive.render.palette import Colour, bgr
from stereolive.render.picture import Rect, blank

SHIFT = 4  # OpenCV takes positions in sixteenths of a pixel


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def fitting(self, width: float, height: float) -> Box:
        """The largest box of that shape in this one's top left corner."""
        factor = min(self.width / width, self.height / height)
        return Box(self.x, self.y, width * factor, height * factor)


@cache
def ramp(*stops: Colour) -> Image:
    """A colour map through evenly spaced stops, for `Diagram.paste`."""
    return sheet.gradient(stops, 256).round().astype(np.uint8)[:, None].copy()


class Diagram:
    """`zoom` is the pixels in one unit."""

    def __init__(self, image: Image, zoom: float) -> None:
        self.image, self.zoom = image, zoom

    @classmethod
    def blank(cls, size: tuple[int, int], zoom: float) -> Self:
        return cls(blank((round(size[0] * zoom), round(size[1] * zoom))), zoom)

    def pixels(self, box: Box) -> Rect:
        x, y, right, bottom = (round(at * self.zoom) for at in (box.x, box.y, box.right, box.bottom))
        return Rect(x, y, max(right - x, 1), max(bottom - y, 1))

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: Colour = palette.TEXT,
        *,
        anchor: float = 0.0,
        on: Colour | None = None,
    ) -> float:
        """As `sheet.write`, but returns where the text starts."""
        x_px, y_px, size_px = (round(length * self.zoom) for length in (x, y, size))
        sheet.write(self.image, text, x_px, y_px, size_px=size_px, colour=colour, on=on, anchor=anchor)
        return x - anchor * sheet.width_px(text, size_px) / self.zoom

    def paste(self, levels: Floats, box: Box, colours: Image) -> Image:
        """Fill the box with levels from 0 to 1, and return that part of the image."""
        x, y, width, height = self.pixels(box)
        area = self.image[y : y + height, x : x + width]
        coloured = cv2.applyColorMap(cv2.convertScaleAbs(levels.clip(0, 1), alpha=255), colours)
        area[:] = cv2.resize(coloured, area.shape[1::-1])
        return area

    def fill(self, box: Box, colour: Colour) -> None:
        cv2.rectangle(self.image, self.pixels(box), bgr(colour), cv2.FILLED)

    def frame(self, box: Box, colour: Colour) -> None:
        cv2.rectangle(self.image, self.pixels(box), bgr(colour), self._thickness(2))

    def line(self, points: ArrayLike, colour: Colour, width: float = 1) -> None:
        cv2.polylines(
            self.image, [self._fixed(points)], False, bgr(colour), self._thickness(width), cv2.LINE_AA, SHIFT
        )

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        cv2.fillPoly(self.image, [self._fixed(points)], bgr(colour), cv2.LINE_8, SHIFT)

    def arrow(self, x: float, y: float) -> None:
        self.line([(x - 4, y - 9), (x + 5, y), (x - 4, y + 9)], palette.MUTED, 2)

    def dots(self, centres: ArrayLike, radius: float, colour: Colour) -> None:
        fixed_radius = int(self._fixed(radius))
        for centre in self._fixed(centres).tolist():
            cv2.circle(self.image, centre, fixed_radius, bgr(colour), cv2.FILLED, cv2.LINE_AA, SHIFT)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self.dots([(x, y)], radius, colour)

    def ring(self, x: float, y: float, radius: float) -> None:
        """White on black, so that it shows on anything."""
        *centre, fixed_radius = self._fixed([x, y, radius]).tolist()
        for grey, width in ((0, 4), (255, 1.8)):
            cv2.circle(
                self.image, centre, fixed_radius, (grey,) * 3, self._thickness(width), cv2.LINE_AA, SHIFT
            )

    def _fixed(self, lengths: ArrayLike) -> Floats:
        return np.rint(np.multiply(lengths, self.zoom * 2**SHIFT)).astype(np.int32)

    def _thickness(self, width: float) -> int:
        return max(1, round(width * self.zoom))
