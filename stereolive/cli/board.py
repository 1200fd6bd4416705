"""`stereolive board`."""

from pathlib import Path
from typing import Literal

from stereolive.cli.options import say
from stereolive.errors import OutputError
from stereolive.files import write_whole, writing


def board(
    *,
    out: Path = Path(),
    paper: Literal["a4", "letter"] | None = None,
    board: str = "9x6",
    square_mm: float = 25.0,
    cards: bool = True,
) -> None:
    """Write a PDF to print at true scale: a chessboard, a ChArUco board and the demonstration cards.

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
        Include the cards for the exhibits.
    """
    from stereolive.rig.board import Board
    from stereolive.rig.board.printing import PAPERS_MM, printable_pdf
    from stereolive.stimuli.cards import demonstration_cards

    pattern = Board.parse(board, square_mm)
    if pattern.rows > pattern.columns:  # the pages lie on their sides
        pattern = Board(pattern.rows, pattern.columns, square_mm)
    if out.suffix.lower() == ".pdf":
        papers = {out: str(paper or "a4")}
    else:
        papers = {out / f"board-{name}.pdf": name for name in PAPERS_MM if paper in (None, name)}
    pictures = demonstration_cards() if cards else []
    files = {path: printable_pdf(pattern, name, pictures) for path, name in papers.items()}
    for path, content in files.items():
        with writing(path):
            if path.exists() and (path.stat().st_size != len(content) or path.read_bytes() != content):
                raise OutputError(
                    f"{path} already exists and is different. Remove it, or choose another --out."
                )
    for path, content in files.items():
        write_whole(path, content)
        say(f"Wrote {path}. Print it at 100%, not fitted to the page.")
