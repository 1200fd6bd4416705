"""`stereolive record`."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stereolive.cli.options import NO_OPTIONS, Options, progress_bar, say
from stereolive.errors import OutputError, SettingsError, SourceError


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
    from stereolive.recording import Recorder
    from stereolive.recording.session import record_source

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
    say(f"Saved {status.pairs} pairs ({status.duration_s:.1f} s, {status.size_bytes / 1e6:.1f} MB) in {out}.")
    if status.dropped:
        say(f"{status.dropped} pairs were dropped. Use a faster disk or smaller pictures.")


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """Ctrl-C and a polite kill finish the take. A second one has its usual effect."""
    stop = threading.Event()
    main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if main}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def finish(*_: object) -> None:
        restore()
        stop.set()

    for number in usual:
        signal.signal(number, finish)
    try:
        yield stop
    finally:
        restore()
