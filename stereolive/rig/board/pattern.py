"""A board, and one sight of it by both cameras."""

import re
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from stereolive.errors import CalibrationError
from stereolive.frames import Floats

CORNER_LIMITS = 3, 40
SQUARE_LIMITS_MM = 1, 1000
MARKER_SHARE = 0.7  # of a square's side


@dataclass(frozen=True)
class Board:
    """A chessboard of `columns` by `rows` inner corners. The default is the one that we print.

    Attributes
    ----------
    square_mm
        None if it was not measured: the calibration then has no unit.
    charuco
        The white squares hold ArUco markers, so part of the board is enough.
    dictionary, legacy
        The markers' family, and whether they are laid out as OpenCV did before version 4.6.
    """

    columns: int = 9
    rows: int = 6
    square_mm: float | None = 25.0
    charuco: bool = False
    dictionary: int = cv2.aruco.DICT_4X4_1000
    legacy: bool = False

    def __post_init__(self) -> None:
        low, high = CORNER_LIMITS
        if not (low <= self.columns <= high and low <= self.rows <= high):
            raise CalibrationError(
                f"A board of {self.columns}x{self.rows} inner corners cannot be used. "
                f"Each side needs {low} to {high}."
            )
        low, high = SQUARE_LIMITS_MM
        if self.square_mm is not None and not low <= self.square_mm <= high:
            raise CalibrationError(
                f"A square of {self.square_mm:g} mm cannot be right. Give its side in millimetres, "
                f"from {low} to {high}."
            )

    @classmethod
    def parse(cls, text: str, square_mm: float | None, *, charuco: bool = False) -> Self:
        """From inner corners as people type them: 9x6, 9 X 6, 9×6 or 9,6."""
        counts = re.fullmatch(r"\s*(\d{1,4})\s*(?:[x×*,]|by|\s)\s*(\d{1,4})\s*", text, re.IGNORECASE)
        if not counts:
            raise CalibrationError(f"{text!r} is not a board size. Count the inner corners, as in 9x6.")
        return cls(int(counts[1]), int(counts[2]), square_mm, charuco)

    def __str__(self) -> str:
        return (
            f"{'ChArUco board' if self.charuco else 'chessboard'} of {self.columns}x{self.rows} inner corners"
        )

    def points(self, ids: NDArray[Any]) -> Floats:
        """Corners (n, 3) on the board, numbered along its rows: in millimetres, or else in squares."""
        rows, columns = np.divmod(ids, self.columns)
        return (np.column_stack([columns, rows, 0 * ids]) * (self.square_mm or 1)).astype(np.float32)

    def aruco(self) -> cv2.aruco.CharucoBoard:
        markers = cv2.aruco.getPredefinedDictionary(self.dictionary)
        board = cv2.aruco.CharucoBoard((self.columns + 1, self.rows + 1), 1, MARKER_SHARE, markers)
        board.setLegacyPattern(self.legacy)
        return board


@dataclass(frozen=True, eq=False)
class BoardShot:
    """The corners that both cameras saw: their numbers (n,) and float32 pixels (n, 2)."""

    name: str
    ids: NDArray[Any]
    left: Floats
    right: Floats
    reordered: bool = False  # the detector had numbered the two pictures' corners from different ends

    def distance_px(self, other: BoardShot) -> float:
        """How far the typical corner lies from its place in `other`, in the camera where that is more."""
        shared, mine, theirs = np.intersect1d(self.ids, other.ids, return_indices=True)
        if not shared.size:
            return np.inf
        moves = self.left[mine] - other.left[theirs], self.right[mine] - other.right[theirs]
        return float(np.linalg.norm(moves, axis=2).mean(axis=1).max())
