"""The boards as a PDF at true scale."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO

import cv2
import numpy as np
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from stereolive.errors import CalibrationError
from stereolive.rig.board.pattern import MARKER_SHARE, Board

PAPERS_MM = {"a4": (297.0, 210.0), "letter": (279.4, 215.9)}  # landscape
BOARD_MARGINS_MM = 12.0, 17.0
RULER_MM = 100

type Page = Callable[[Canvas, tuple[float, float]], None]  # draws on paper of this size, in millimetres


def printable_pdf(board: Board, paper: str, more: Sequence[Page] = ()) -> bytes:
    """The chessboard, the ChArUco board of the same size, then any `more` pages."""
    size_mm = PAPERS_MM[paper]
    # Invariant: the same board gives the same bytes, with no date in them.
    canvas = Canvas(BytesIO(), (size_mm[0] * mm, size_mm[1] * mm), invariant=True)
    canvas.setTitle("stereolive calibration boards")
    canvas.setViewerPreference("PrintScaling", "None")
    for charuco in (False, True):
        canvas.scale(mm, mm)
        _draw_board(canvas, replace(board, charuco=charuco), paper)
        canvas.showPage()
    for draw in more:
        draw(canvas, size_mm)
        canvas.showPage()
    return canvas.getpdfdata()


def black_squares(board: Board) -> Iterator[tuple[float, float, float]]:
    """The left, top and side of everything black, in squares from the board's top left."""
    marker = 0
    dictionary = cv2.aruco.getPredefinedDictionary(board.dictionary)
    cells = dictionary.markerSize + 2
    inset, cell = (1 - MARKER_SHARE) / 2, MARKER_SHARE / cells
    for row, column in np.ndindex(board.rows + 1, board.columns + 1):
        if (row + column) % 2 == 0:
            yield column, row, 1
        elif board.charuco:
            for y, x in np.argwhere(dictionary.generateImageMarker(marker, cells) == 0):
                yield column + inset + x * cell, row + inset + y * cell, cell
            marker += 1


def _draw_board(canvas: Canvas, board: Board, paper: str) -> None:
    assert board.square_mm
    square_mm, size_mm = board.square_mm, np.array(PAPERS_MM[paper])
    squares = np.array([board.columns + 1, board.rows + 1])
    largest_mm = ((size_mm - 2 * np.array(BOARD_MARGINS_MM)) / squares).min()
    if square_mm > largest_mm:
        raise CalibrationError(
            f"A {board} with {square_mm:g} mm squares does not fit {paper.capitalize()} paper. "
            f"Use --square-mm {int(largest_mm)} or less."
        )
    left, bottom = (size_mm - squares * square_mm) / 2
    top = size_mm[1] - bottom
    # One path, so that neighbouring cells print without seams.
    path = canvas.beginPath()
    for x, y, side in black_squares(board):
        path.rect(left + x * square_mm, top - (y + side) * square_mm, side * square_mm, side * square_mm)
    x = BOARD_MARGINS_MM[0]
    path.rect(x, 7, RULER_MM, 0.2)
    for tick_mm in range(0, RULER_MM + 1, 10):
        path.rect(x + tick_mm - 0.1, 7, 0.2, 1.5 if tick_mm % 50 else 2.5)
    canvas.drawPath(path, stroke=0, fill=1, fillMode=1)  # non-zero winding: overlaps stay black
    flags = f"--board {board.columns}x{board.rows} --square-mm {square_mm:g}" + " --charuco" * board.charuco
    _write(canvas, f"stereolive calibrate SOURCE {flags} --out rig.yml", x, size_mm[1] - 9)
    advice = f"This line must measure {RULER_MM} mm: print at 100%. Glue the page to something flat."
    _write(canvas, advice, x + RULER_MM + 4, 7)


def _write(canvas: Canvas, text: str, x_mm: float, y_mm: float) -> None:
    canvas.setFillGray(0.35)
    canvas.setFont("Helvetica", 3)
    canvas.drawString(x_mm, y_mm, text)
