"""`stereolive [SOURCE...]`: the window."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereolive.app.visitor.captions import LANGUAGES, language_code
from stereolive.app.visitor.options import StandOptions
from stereolive.app.visitor.table import EXHIBITS
from stereolive.cli.options import NO_OPTIONS, Options
from stereolive.cli.signals import on_stop_signal
from stereolive.errors import StereoliveError
from stereolive.files import check_writable
from stereolive.settings import Settings
from stereolive.settings.resolve import Choices, resolve, stated
lazy from stereolive.app.launch import Unattended, launch  # loads Qt, which is checked first
lazy from stereolive.app.preflight import window_problem
lazy from stereolive.app.reports import check_reports
lazy from stereolive.sources.cameras.device import PORT_PREFIX
lazy from stereolive.sources.cameras.remembered import recall_rig

LONGEST_RUN_S = 2_000_000  # Qt's timers count milliseconds in 31 bits


def window(
    *source: str,
    options: Options = NO_OPTIONS,
    view: str | None = None,
    exhibit: Annotated[str | None, Parameter(help=f"Start in visitor mode: {', '.join(EXHIBITS)}.")] = None,
    kiosk: bool = False,
    language: Annotated[str, Parameter(help=f"Of the exhibits: {', '.join(LANGUAGES)}.")] = "en",
    take_home: Path | None = None,
    auto_size: bool = True,
    quit_after: float | None = None,
    screenshot: Path | None = None,
    stats: Path | None = None,
) -> None:
    """See, live, how a brain sees with two eyes.

    Parameters
    ----------
    source
        One that holds both eyes, or a left and a right: cameras (index, device or URL), videos, images,
        folders of images, a take, demo or demo:NAME. With none, the built-in scene.
    view
        Open on the page that shows this, such as disparity, cells or percept.
    kiosk
        Run the exhibits unattended, on SOURCE or else the remembered cameras. Hold Esc to unlock.
    take_home
        Let visitors save a page with their depth portrait in this folder, by pressing for it.
    auto_size
        Lower the working size while this machine cannot keep up.
    quit_after
        Close the window this many seconds after it opens.
    screenshot
        Save the window as this PNG file when it closes.
    stats
        Save the frame rate, latency, start-up time and working size as this JSON file when it closes.
    """
    if quit_after is not None and not 0 <= quit_after <= LONGEST_RUN_S:
        raise StereoliveError(f"--quit-after is {quit_after:g}. Make it from 0 to {LONGEST_RUN_S} seconds.")
    check_reports(screenshot, stats, source)
    choices, calibration = options.choices(source), options.resolve_calibration()
    stand = StandOptions(kiosk, language_code(language), take_home and take_home.expanduser())
    if stand.take_home:
        check_writable(stand.take_home)
    if kiosk and not source:
        source, choices = _remembered_cameras(choices)
        stand.lacks_cameras = not source
    resolve(choices)  # a bad flag is told before any window opens
    # Qt swallows a KeyboardInterrupt raised in its imports or callbacks, so the window polls instead.
    signals: list[int] = []
    with on_stop_signal(signals.append):
        if problem := window_problem():
            raise StereoliveError(problem)

        launch(
            source,
            choices,
            calibration,
            view=view and view.lower(),
            exhibit=exhibit and exhibit.lower(),
            stand=stand,
            auto_size=auto_size,
            unattended=Unattended(quit_after, screenshot, stats, signals),
        )


def _remembered_cameras(choices: Choices) -> tuple[tuple[str, ...], Choices]:
    """Never a stream: on another network its address belongs to someone else."""
    rig = recall_rig()
    if rig is None or not all(eye.port for eye in rig.eyes):
        return (), choices
    arranged = stated(Settings(source=rig.settings), unlike=Settings())
    return tuple(PORT_PREFIX + eye.port for eye in rig.eyes), replace(choices, file=arranged | choices.file)
