"""Which part of a picture is on show."""

from typing import NamedTuple

LARGEST_FACTOR = 16.0


class Zoom(NamedTuple):
    """`left` and `top` are fractions of the whole picture."""

    factor: float = 1.0
    left: float = 0.0
    top: float = 0.0

    def about(self, across: float, down: float, by: float) -> Zoom:
        """Enlarged `by` this much, with that place in the picture held where it is, or brought into view."""
        factor = min(max(self.factor * by, 1.0), LARGEST_FACTOR)

        def edge(place: float, before: float) -> float:
            share = (place - before) * self.factor
            return min(max(place - (share if 0 <= share <= 1 else 0.5) / factor, 0.0), 1 - 1 / factor)

        return Zoom(factor, edge(across, self.left), edge(down, self.top))

    def part_px(self, width: int, height: int) -> tuple[int, int, int, int]:
        """x, y, width and height, in whole pixels of a picture of this size."""
        wide, tall = max(1, round(width / self.factor)), max(1, round(height / self.factor))
        x, y = round(self.left * width), round(self.top * height)
        return min(x, width - wide), min(y, height - tall), wide, tall
