"""A take's timestamps.csv: a row a pair."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

# Why this pair does not follow smoothly on the last: the recorder dropped pairs, the source sent none,
# its clock repeated or ran backwards, or it started afresh (reconnection, seek or loop).
type Gap = Literal["", "dropped", "late", "clock", "restart"]

HEADER = "pair,video_ms,left_time_s,right_time_s,gap\n"
MAX_CHARACTERS = 100_000_000  # twenty hours at 30 fps


class Row(NamedTuple):
    video_ms: int  # the time of this pair's frame in both videos
    left_time_s: float
    right_time_s: float | None
    gap: str

    @classmethod
    def parse(cls, line: str) -> Self:
        """Also as a spreadsheet saves it again. Raises ValueError for any other line."""
        separator = next((mark for mark in ";\t" if mark in line), ",")
        _, video_ms, left, right, gap, *_ = (
            cell.strip(' "\r\n').replace(",", ".") for cell in line.split(separator)
        )
        row = cls(int(video_ms.removesuffix(".0")), float(left), float(right) if right else None, gap)
        if not (abs(1000 * row.left_time_s - row.video_ms) < 1 and math.isfinite(row.right_time_s or 0)):
            raise ValueError("the times do not belong to this frame")
        return row

    def line(self, number: int) -> str:
        right = "" if self.right_time_s is None else f"{self.right_time_s:.6f}"
        return f"{number},{self.video_ms},{self.left_time_s:.6f},{right},{self.gap}\n"


def read_rows(path: Path) -> dict[int, Row]:
    """By `video_ms`. Lines that are no rows are passed over, and an unreadable file has none."""
    rows = {}
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file.read(MAX_CHARACTERS).splitlines():
            with suppress(ValueError):
                row = Row.parse(line)
                rows[row.video_ms] = row
    return rows
