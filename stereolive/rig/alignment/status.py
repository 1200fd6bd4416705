"""The state of the alignment, in plain words."""

from dataclasses import dataclass
from typing import Literal

type State = Literal["off", "searching", "aligned", "holding", "checking", "bumped", "unsteady", "undone"]
type Doubt = Literal["", "swapped", "moved", "beyond", "checking", "unsure", "resized"]

_STATES: dict[State, str] = {
    "off": "Alignment from the scene is off.",
    "searching": "Not aligned yet. Point both cameras at the same scene, with plenty of detail.",
    "aligned": "Aligned.",
    "holding": "The two views have too little in common just now. Keeping the last alignment.",
    "checking": "The views have slipped out of line. Checking whether a camera moved.",
    "bumped": "A camera was bumped. The views are aligned again.",
    "unsteady": "The cameras keep moving against each other. Fix them firmly to one support.",
    "undone": "Went back to the earlier alignment.",
}
_DOUBTS: dict[Doubt, str] = {
    "swapped": "the calibration is for the eyes in the other order.",
    "moved": "the cameras no longer stand as calibrated. Calibrate again.",
    "beyond": "the calibration puts the scene beyond infinity. Calibrate again.",
    "checking": "a camera seems to have turned since the calibration, and the turn is not yet measured.",
    "unsure": (
        "a camera has turned since the calibration, and this scene cannot show how far. "
        "Point the cameras at a scene with detail out to its corners, or calibrate again."
    ),
    "resized": (
        "the calibration was made at another frame size, and does not fit these pictures. "
        "Use the calibrated size, or calibrate again at this one."
    ),
}
_SWAPPED = "Left and right look swapped: swap the eyes."
EXCHANGED = "Left and right were the wrong way round, and have been swapped."
_STRAIGHTENED = "The lenses bend straight edges; that is corrected."
_REFITTED = "The cameras have turned since the calibration; distances allow for that."


@dataclass(frozen=True)
class AlignmentStatus:
    """How well the views are in line.

    Attributes
    ----------
    row_error_px
        The median over the latest matches, at the working size; None when there are none.
    swapped
        The pictures suggest that the left view comes from the right camera.
    exchanged
        The pictures showed the eyes to be crossed, so the left view is made from the pair's right picture.
    distances
        The sentence of `message` that says why metres are withdrawn, or that they rest on a refit.
    advice
        Sentences on what to fix by hand, if anything.
    """

    state: State
    message: str
    row_error_px: float | None = None
    swapped: bool = False
    can_undo: bool = False
    distances: str = ""
    advice: tuple[str, ...] = ()
    exchanged: bool = False


def describe(
    state: State,
    row_error_px: float | None,
    *,
    swapped: bool,
    exchanged: bool,
    can_undo: bool,
    doubt: Doubt,
    refitted: bool,
    straightened: bool,
    advice: tuple[str, ...],
) -> AlignmentStatus:
    """`doubt` is why distances that were known are withdrawn."""
    sentences = [_STATES[state]]
    if row_error_px is not None and state != "holding":
        sentences.append(f"Rows differ by {row_error_px:.1f} px.")
    if straightened:
        sentences.append(_STRAIGHTENED)
    if exchanged:
        sentences.append(EXCHANGED)
    if swapped:
        sentences.append(_SWAPPED)
    distances = f"Distances are withdrawn: {_DOUBTS[doubt]}" if doubt else _REFITTED * refitted
    message = " ".join([*sentences, distances]).strip()
    can_undo |= straightened
    return AlignmentStatus(state, message, row_error_px, swapped, can_undo, distances, advice, exchanged)
