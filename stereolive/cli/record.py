"""`stereolive record`."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stereolive.cli.options import NO_OPTIONS, Options, progress_bar, say
from stereolive.cli.signals import TERMINAL_CLOSED, on_stop_signal
from stereolive.errors import OutputError, SettingsError, SourceError
lazy from stereolive.recording import Recorder
lazy from stereolive.recording.session import record_source


def record(
    *source: str,
    out: Path,
    seconds: float | None = None,
    lossless: bool = False,
    compact: bool = False,
    options: Options = NO_OPTIONS,
) -> None:
    """Record raw pairs as a take, without a window or models.

    Parameters
    ----------
    source
        Two cameras, one that holds both eyes, or any other source.
    out
        A new or empty folder for the take.
    seconds
        Stop after this long. Otherwise Ctrl-C stops, or the end of a file.
    lossless
        Keep every pixel value exactly, in much larger files.
    compact
        Make smaller files, at the cost of the faintest texture.
    """
    if seconds is not None and not 0 < seconds < math.inf:
        raise SettingsError(f"--seconds is {seconds:g}. Make it a number above 0.")
    if lossless and compact:
        raise SettingsError("A take cannot be both --lossless and --compact. Choose one.")
    with options.open(source) as (opened, settings, calibration), _stop_on_signal() as stop:
        counts = [opened.pair_count if opened.kind == "file" else None, seconds and seconds * opened.rate_fps]
        total = min((math.ceil(count) for count in counts if count), default=None)
        with Recorder(
            out,
            settings=settings,
            calibration=calibration,
            source_name=opened.name,
            lossless=lossless,
            compact=compact,
            rate_fps=opened.rate_fps,
        ) as recorder:
            say(f"Recording {opened.name} to {out}. Ctrl-C stops.")
            with progress_bar("Recording", total) as advance:
                record_source(
                    opened,
                    recorder,
                    seconds=seconds or math.inf,
                    calibration=calibration,
                    stop=stop,
                    on_pair=advance,
                    on_fault=lambda fault: say(fault or "Pictures are arriving again."),
                )
        for note in opened.status().notes:
            say(note)
    status = recorder.status()
    if status.error:
        raise OutputError(status.error)
    if not status.pairs:
        raise SourceError(f"Nothing was recorded: {opened.name} had sent no pair yet. Record for longer.")
    pairs = f"{status.pairs} pair{'s' * (status.pairs != 1)}"
    say(f"Saved {pairs} ({status.duration_s:.1f} s, {status.size_bytes / 1e6:.1f} MB) in {status.where}.")
    if status.dropped:
        say(f"{status.dropped} pairs were dropped. Use a faster disk or smaller pictures.")


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """Every signal to stop finishes the take. A second one gives up on what is still waiting."""
    stop = threading.Event()

    def finish(number: int) -> None:
        if stop.is_set() and number not in TERMINAL_CLOSED:
            raise KeyboardInterrupt
        stop.set()

    with on_stop_signal(finish):
        yield stop
