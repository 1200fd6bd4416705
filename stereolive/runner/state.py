"""The frozen values that cross the runner's threads."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stereolive.errors import StereoliveError
from stereolive.frames import RawPair
from stereolive.results import Result
from stereolive.rig import Calibration
from stereolive.settings import Settings
from stereolive.settings.resolve import Choices, resolve

if TYPE_CHECKING:  # a dataclass would load a lazy import
    from stereolive.recording import RecordingStatus

type Clock = Callable[[], float]


@dataclass(frozen=True, eq=False)
class Arrival:
    """A pair on its way to the models."""

    pair: RawPair
    arrival_s: float
    stream: int  # changes with the source
    run: int  # changes with every seek, loop and interruption, so that dropping a pair hides none of them
    rate_fps: float
    calibration: Calibration | None  # the source's own
    saved_settings: Settings | None  # a take's


@dataclass(frozen=True, eq=False)
class LiveFrame:
    """A result with the pictures that were asked for.

    Attributes
    ----------
    arrival_s
        When its pair arrived, on the runner's clock.
    stream, run
        The first changes with the source; the second also with every seek, loop and reconnection.
    """

    result: Result
    pictures: Mapping[str, Any]
    pair: RawPair
    arrival_s: float
    stream: int
    run: int


@dataclass(frozen=True)
class Setup:
    """What the user has chosen. Only the runner makes a new one; its threads read it."""

    choices: Choices
    specs: tuple[str, ...] | None = None  # None: nothing is open
    calibration: Calibration | None = None

    def settings(self, saved: Settings | None = None) -> Settings:
        return resolve(self.choices, saved, self.calibration.baseline_mm if self.calibration else None)


@dataclass(frozen=True)
class Session:
    """Enough to come back to what was running."""

    setup: Setup
    paused: bool
    speed: float
    loop: bool
    time_s: float


class TakeRunningError(StereoliveError):
    """What was asked for would end the take that is being recorded."""


@dataclass(frozen=True)
class Status:
    """What the runner is doing, in words for the user where it is text."""

    name: str = ""
    kind: str | None = None  # "camera", "file" or "scene" once a source is open
    message: str = ""  # why there is no frame just now
    fault: str = ""  # a passing trouble with the cameras
    error: StereoliveError | None = None  # a trouble that only the user can mend
    earlier_error: StereoliveError | None = None  # of the last source that was given up with one
    preparing: bool = False  # the models are still loading or compiling
    summary: str = ""
    notes: tuple[str, ...] = ()
    paused: bool = False
    time_s: float = 0.0
    duration_s: float | None = None
    rate_fps: float = 0.0
    lowered: bool = False  # the working size is below the user's, to keep up
    recording: RecordingStatus | None = None
    finishing: bool = False  # a take has been stopped, and the disk is catching up
    last_take: RecordingStatus | None = None


def explained(error: Exception) -> StereoliveError:
    """`error` as the window can show it. One of our own bugs is also logged with its traceback."""
    if isinstance(error, StereoliveError):
        return error
    logging.getLogger("stereolive").error("Unexpected failure", exc_info=error)
    return StereoliveError(
        f"Something unexpected went wrong ({type(error).__name__}: {error}). "
        "Open the source again, and please report what the terminal shows."
    )
