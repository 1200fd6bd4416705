"""The state of the alignment, in plain words."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

State: TypeAlias = Literal["off", "searching", "aligned", "holding", "checking", "bumped", "undone"]


@dataclass(frozen=True)
class AlignmentStatus:
    """
    Attributes
    ----------
    row_error_px
        The median over the latest matches, at the working size; None when there are none.
    swapped
        The pictures show that the left view comes from the right camera.
    """

    state: State
    message: str
    row_error_px: float | None = None
    swapped: bool = False
    can_undo: bool = False
