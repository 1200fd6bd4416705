"""`stereolive board`."""

from functools import partial
from pathlib import Path
from typing import Literal

from stereolive.cli.options import say
from stereolive.errors import OutputError
from stereolive.files import write_whole, writing
lazy from stereolive.app.visitor.captions import language_code, shipped_captions
lazy from stereolive.app.visitor.papers import draw_crib_sheet, draw_poster
lazy from stereolive.rig.board import Board
lazy from stereolive.rig.board.printing import PAPERS_MM, printable_pdf


def board(
    *,
    out: Path = Path(),
    paper: Literal["a4", "letter"] | None = None,
    board: str = "9x6",
    square_mm: float = 25.0,
    cards: bool = True,
    language: str = "en",
) -> None:
    """Write a PDF to print at true scale: a chessboard, a ChArUco board, a poster and a crib sheet.

    Parameters
    ----------
    out
        A folder for board-a4.pdf and board-letter.pdf, or one file ending in .pdf.
    paper
        Only this size. One named file is A4 unless this says otherwise.
    board
        Inner corners, across and down.
    square_mm
        The side of a square.
    cards
        Include the stand's poster and crib sheet.
    language
        Of the poster: en, es, fr, de or zh.
    """
    pattern = Board.parse(board, square_mm)
    if pattern.rows > pattern.columns:  # the pages lie on their sides
        pattern = Board(pattern.rows, pattern.columns, square_mm)
    if out.suffix.lower() == ".pdf":
        papers = {out: str(paper or "a4")}
    else:
        papers = {out / f"board-{name}.pdf": name for name in PAPERS_MM if paper in (None, name)}
    captions = shipped_captions(language_code(language))
    pages = [partial(draw, captions) for draw in (draw_poster, draw_crib_sheet) if cards]
    files = {path: printable_pdf(pattern, name, pages) for path, name in papers.items()}
    for path, content in files.items():
        with writing(path):
            if path.exists() and (path.stat().st_size != len(content) or path.read_bytes() != content):
                raise OutputError(
                    f"{path} already exists and is different. Remove it, or choose another --out."
                )
    for path, content in files.items():
        write_whole(path, content)
        say(f"Wrote {path}. Print it at 100%, not fitted to the page.")
