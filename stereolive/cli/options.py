"""What the commands share: flags derived from the settings, and plain output."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
lazy from rich.console import Console
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from stereolive.settings import Settings
from stereolive.settings.resolve import SPECS, Choices, resolve
from stereolive.settings.spec import Spec
lazy from stereolive.rig import Calibration, load_calibration
lazy from stereolive.settings.file import load_stated
lazy from stereolive.sources import open_source
lazy from stereolive.sources.base import Source
lazy from stereolive.sources.files.take import already_applied


def _flag(group: str, spec: Spec) -> tuple[str, Any, Any]:
    """A dataclass field whose None means that the flag was not typed."""
    default = "automatic" if spec.default is None else str(spec.default).lower()
    described = Parameter(help=f"{spec.help} [default: {default}]", group=group.capitalize())
    return spec.name, Annotated[spec.annotation | None, described], field(default=None)


_FLAGS = [_flag(group, spec) for (group, _), spec in SPECS.items()]
_SettingFlags: Any = make_dataclass("_SettingFlags", _FLAGS, frozen=True, kw_only=True)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options(_SettingFlags):
    calibration: Annotated[
        list[Path] | None, Parameter(help="A calibration file. Repeat it where a rig has two.", group="Rig")
    ] = None
    settings: Annotated[Path | None, Parameter(help="A TOML settings file. Flags override it.")] = None

    def choices(self, source: Sequence[str]) -> Choices:
        """The settings file and the typed flags, for opening `source`."""
        choices = Choices()
        if self.settings:
            applied = already_applied(Path(source[0])) if len(source) == 1 else {}
            choices = choices.with_file(load_stated(self.settings), applied)
        flags = {key: getattr(self, spec.name) for key, spec in SPECS.items()}
        return choices.edited({key: value for key, value in flags.items() if value is not None})

    def resolve_calibration(self) -> Calibration | None:
        if not self.calibration:
            return None
        return load_calibration(*self.calibration)

    @contextmanager
    def open(
        self, source: Sequence[str], *, announce: bool = True
    ) -> Iterator[tuple[Source, Settings, Calibration | None]]:
        """The source, with the settings and calibration that apply to it."""
        choices, calibration = self.choices(source), self.resolve_calibration()
        with open_source(*source, settings=resolve(choices).source) as opened:
            settings = resolve(
                choices, opened.saved_settings, calibration.baseline_mm if calibration else None
            )
            if announce and opened.kind == "camera" and opened.calibration and not calibration:
                say(
                    "Using the calibration remembered for these cameras. "
                    "`stereolive calibrate --forget`, with the same cameras and flags, forgets it."
                )
            yield opened, settings, calibration or opened.calibration


NO_OPTIONS = Options()


def say(text: str) -> None:
    """Tell the user something, leaving standard output to results."""
    with _even_if_unheard():
        print(text, file=sys.stderr, flush=True)


@contextmanager
def _even_if_unheard() -> Iterator[None]:
    """A terminal that has closed is no failure of the work, now or when Python flushes at exit."""
    try:
        yield
    except OSError:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stderr.fileno())


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Give a function that advances a bar, which only a terminal shows."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    progress = Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
    )
    task = progress.add_task(description, total=total)
    try:
        with _even_if_unheard():
            progress.start()
        yield lambda: progress.advance(task)
    finally:
        with _even_if_unheard():
            progress.stop()
