"""The boards and cards as a PDF at true scale.

Written directly: Pillow's PDFs hold only pictures, at one resolution, and squares must be exact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Image
from stereolive.rig.board.pattern import MARKER_SHARE, Board

PAPERS_MM = {"a4": (297.0, 210.0), "letter": (279.4, 215.9)}  # landscape
POINTS_PER_MM = 72 / 25.4
BOARD_MARGINS_MM = 12.0, 17.0
CARD_MARGIN_MM = 14.0
RULER_MM = 100
CARD_QUALITY = 80


@dataclass(frozen=True)
class _Page:
    drawing: str  # PDF operators, in millimetres from the bottom left
    picture: Image | None = None


def printable_pdf(board: Board, paper: str, cards: Sequence[tuple[str, Image]] = ()) -> bytes:
    """The chessboard, the ChArUco board of the same size, then a page a card."""
    size_mm = PAPERS_MM[paper]
    boards = [_board_page(replace(board, charuco=charuco), paper) for charuco in (False, True)]
    return _document([*boards, *(_card_page(title, image, size_mm) for title, image in cards)], size_mm)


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


def _board_page(board: Board, paper: str) -> _Page:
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
    shapes = [
        _box(left + x * square_mm, top - (y + side) * square_mm, side * square_mm, side * square_mm)
        for x, y, side in black_squares(board)
    ]
    x = BOARD_MARGINS_MM[0]
    ruler = [_box(x + mm - 0.1, 7, 0.2, 1.5 if mm % 50 else 2.5) for mm in range(0, RULER_MM + 1, 10)]
    flags = f"--board {board.columns}x{board.rows} --square-mm {square_mm:g}" + " --charuco" * board.charuco
    words = [
        _text(f"stereolive calibrate SOURCE {flags} --out rig.yml", x, size_mm[1] - 9),
        _text(
            f"This line must measure {RULER_MM} mm: print at 100%. Glue the page to something flat.",
            x + 104,
            7,
        ),
    ]
    return _Page("\n".join([*shapes, *ruler, _box(x, 7, RULER_MM, 0.2), "f", *words]))


def _card_page(title: str, image: Image, size_mm: tuple[float, float]) -> _Page:
    pixels = np.array(image.shape[1::-1])
    width, height = pixels * ((np.array(size_mm) - 2 * CARD_MARGIN_MM) / pixels).min()
    x, y = (size_mm[0] - width) / 2, (size_mm[1] - height) / 2
    return _Page(f"q {width:.3f} 0 0 {height:.3f} {x:.3f} {y:.3f} cm /Card Do Q\n{_text(title, x, 8)}", image)


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"{x:.3f} {y:.3f} {width:.3f} {height:.3f} re"


def _text(text: str, x: float, y: float) -> str:
    return f"0.35 g BT /Text 3 Tf {x:.2f} {y:.2f} Td <{text.encode('cp1252', 'replace').hex()}> Tj ET"


def _document(pages: Sequence[_Page], size_mm: tuple[float, float]) -> bytes:
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
        b"",  # the page tree, once its pages have numbers
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]

    def add(entries: str, stream: bytes | None = None) -> str:
        if stream is None:
            objects.append(f"<< {entries} >>".encode())
        else:
            objects.append(
                f"<< {entries} /Length {len(stream)} >>\nstream\n".encode() + stream + b"\nendstream"
            )
        return f"{len(objects)} 0 R"

    paper = "/MediaBox [0 0 {:.3f} {:.3f}]".format(*np.multiply(size_mm, POINTS_PER_MM))
    kids = []
    for page in pages:
        resources = "/Font << /Text 3 0 R >>"
        if page.picture is not None:
            jpeg = cv2.imencode(".jpg", page.picture, [cv2.IMWRITE_JPEG_QUALITY, CARD_QUALITY])[1].tobytes()
            shape = "/Height {} /Width {} /ColorSpace /DeviceRGB /BitsPerComponent 8".format(
                *page.picture.shape
            )
            resources += f" /XObject << /Card {add(f'/Subtype /Image {shape} /Filter /DCTDecode', jpeg)} >>"
        content = add("", f"{POINTS_PER_MM:.6f} 0 0 {POINTS_PER_MM:.6f} 0 0 cm\n{page.drawing}".encode())
        kids.append(
            add(f"/Type /Page /Parent 2 0 R {paper} /Resources << {resources} >> /Contents {content}")
        )
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>".encode()

    body, index = b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content_bytes in enumerate(objects, 1):
        index += f"{len(body):010d} 00000 n \n"
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content_bytes)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + (index + trailer).encode()
