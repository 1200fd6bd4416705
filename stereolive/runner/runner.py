"""What the window holds. Every call returns at once; the outcome shows in `frame` and `status`."""

import time

# Packages that import one another must be loaded before two threads can enter them from different ends, or
# one thread gets a half-made module. They are urllib (with http and email) and numpy.random.
import urllib.parse  # noqa: F401
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy.random  # noqa: F401

from stereolive.errors import OutputError, StereoliveError
from stereolive.frames import Floats, RawPair
from stereolive.rig import Calibration
from stereolive.runner.drawing import Drawing
from stereolive.runner.models import Models
from stereolive.runner.reader import SourceReader, Transport
from stereolive.runner.state import Clock, LiveFrame, Session, Setup, Status, TakeRunningError
from stereolive.runner.takes import Takes
from stereolive.settings import Settings
from stereolive.settings.file import to_table
from stereolive.settings.resolve import Choices, stated
from stereolive.settings.source import SourceSettings
lazy from stereolive.pipeline import Pipeline
lazy from stereolive.recording import Recorder
lazy from stereolive.sources import open_source
lazy from stereolive.sources.base import Retiming, Source
lazy from stereolive.sources.cameras import pinned
lazy from stereolive.sources.live import ArrangedCameras

CLOSE_S = 1.2
STALL_S = 2.0  # a frame that has waited this long for its successor is no longer live
PREPARING = "Preparing the models. The very first start compiles them, which takes a little while."
BUSY = "The models are busy; the picture will be back in a moment."


def open_any_source(*specs: str, settings: SourceSettings) -> Source:
    return open_source(*specs, settings=settings)


class Runner:
    """Plays one source at a time through the models. One thread, the window's, calls it.

    While a take is recorded, whatever would change the source or its metres raises `TakeRunningError`.

    Parameters
    ----------
    auto_size
        Lower the working size while the machine cannot keep up.
    clock
        Paces files, and times the models for `auto_size`.
    """

    def __init__(
        self,
        choices: Choices | None = None,
        *,
        auto_size: bool = True,
        clock: Clock = time.perf_counter,
        opener: Callable[..., Source] = open_any_source,
    ) -> None:
        self.clock, self.opener = clock, opener
        self._ports: dict[str, str] = {}  # of the cameras that have been opened by index or device path
        self._setup = Setup(choices or Choices())
        self._earlier_error: StereoliveError | None = None
        self._reader: SourceReader | None = None
        self.transport, self.takes, self.drawing = Transport(), Takes(), Drawing(clock)
        self._models = Models(lambda: self._setup, self.drawing, clock, auto_size)

    # Sources

    def open(
        self,
        *specs: str | int | Path,
        source_settings: SourceSettings | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        """Replace the source."""
        arranged = stated(Settings(source=source_settings or SourceSettings()))
        choices = self._setup.choices.edited({k: v for k, v in arranged.items() if k[0] == "source"})
        self._start(Setup(choices, tuple(map(str, specs)), calibration))

    def lasting(self, specs: Sequence[str]) -> tuple[str, ...]:
        """`specs`, with each camera index that has been opened replaced by the port that it meant then."""
        return tuple(self._ports.get(spec, spec) for spec in specs)

    def release(self) -> None:
        """Let go of the source."""
        if self.takes.status():
            raise TakeRunningError("A take is being recorded. Stop it before you change the source.")
        self._earlier_error = self._error or self._earlier_error
        self._setup = replace(self._setup, specs=None)
        if self._reader:
            self._reader.stop()
        self._models.submit(None)

    @property
    def released(self) -> bool:
        """Whether the cameras are free for others."""
        return self._reader is None or self._reader.join(0)

    def session(self) -> Session:
        transport, time_s = self.transport, pair.time_s if (pair := self.pair) else 0.0
        return Session(self._setup, transport.paused, transport.speed, transport.loop, time_s)

    def restore(self, session: Session) -> None:
        """Go back to a session, reopening its source only if that is another, or is arranged otherwise."""
        setup, before = session.setup, self.settings
        after = setup.settings(self._source.saved_settings if self._source else None)
        if (setup.calibration, after.rig.baseline_mm) != (self._setup.calibration, before.rig.baseline_mm):
            self._keep_metres()
        # An automatic swap is the pipeline's, so forbidding it needs no reopening, and ends no take.
        unswapped = replace(before.source, swap=bool(before.source.swap))
        if setup.specs != self._setup.specs or setup.settings().source not in (before.source, unswapped):
            self._start(setup)
            if session.time_s:
                self.transport.seek(session.time_s)
        self._setup = setup
        self._models.wake()
        self.transport.set(paused=session.paused, speed=session.speed, loop=session.loop)
        if self.settings != before:
            self.takes.note("settings", settings=to_table(self.settings))

    # The models

    @property
    def setup(self) -> Setup:
        return self._setup

    @property
    def settings(self) -> Settings:
        """Those in force."""
        source = self._source
        return self._setup.settings(source.saved_settings if source else None)

    @property
    def auto_size(self) -> bool:
        return self._models.auto_size

    @auto_size.setter
    def auto_size(self, wanted: bool) -> None:
        self._models.auto_size = wanted

    def change(self, **fields: Any) -> None:
        """Replace fields of the `Setup`. New source settings reopen the source where it was."""
        self.restore(replace(self.session(), setup=replace(self._setup, **fields)))

    def configure(self, settings: Settings) -> None:
        """Take whatever differs from the settings in force as the user's choice."""
        self.change(choices=self._setup.choices.edited(stated(settings, unlike=self.settings)))

    @property
    def calibration(self) -> Calibration | None:
        """The one in force: the user's, or else the source's own."""
        source = self._source
        return self._setup.calibration or (source.calibration if source else None)

    @property
    def known_cameras(self) -> ArrangedCameras | None:
        """The source, if it is cameras that can be recognised at the next start."""
        source = self._source
        if source is None or source.kind != "camera":
            return None
        return source if isinstance(source, ArrangedCameras) and source.can_remember else None

    def remember_calibration(self, calibration: Calibration) -> None:
        """Make it the `known_cameras`' own, so that it goes when their mode or order changes."""
        self._keep_metres()
        if cameras := self.known_cameras:
            if pair := self.pair:
                calibration.readings_for(pair.left, pair.right)
            cameras.remember(calibration)
            self.change(calibration=None)
            self.transport.set(paused=False)  # it travels with the next pair

    def forget_calibration(self) -> None:
        """Drop the user's calibration, or else the remembered one."""
        self._keep_metres()
        if self._setup.calibration:
            self.change(calibration=None)
        elif cameras := self.known_cameras:
            cameras.forget()
            self.transport.set(paused=False)

    @property
    def retiming(self) -> Retiming | None:
        source = self._source
        return source.retiming if source else None

    def truth_px(self, time_s: float) -> Floats | None:
        """The true disparities of the source's pair, if known. Any thread may ask, to score a result."""
        source = self._source
        return source.truth_px(time_s) if source and source.truth_px else None

    def on_pipeline[T](self, job: Callable[[Pipeline], T]) -> Future[T]:
        """Run `job` between two frames. A paused picture is recomputed afterwards."""
        return self._models.call(job)

    # Pictures

    def occasional_answer(self, key: str) -> Any:
        """What `drawing.ask_occasionally` last gave, unless that is of a source that has gone."""
        run, picture = self.drawing.occasional_answers.get(key, (-1, None))
        return picture if self._reader and self.frame and run >= self._reader.first_live_run else None

    @property
    def frame(self) -> LiveFrame | None:
        """The newest frame, or None while that would not be the source's present."""
        frame, reader = self.drawing.frame, self._reader
        if not (frame and reader and frame.stream == reader.stream and frame.run >= reader.first_live_run):
            return None
        return None if reader.stopping or reader.fault or self._error or self._stalled else frame

    @property
    def pair(self) -> RawPair | None:
        """The newest pair as the source gave it; None during a fault."""
        return self._reader.newest if self._reader and not self._reader.stopping else None

    def status(self) -> Status:
        source, pair, error = self._source, self.pair, self._error
        fault = self._reader.fault if self._reader and source else ""
        status = Status(
            message="" if self.frame else str(error or fault or self._waiting_for()),
            fault=fault,
            error=error,
            earlier_error=self._earlier_error,
            preparing=not self._models.ready,
            paused=self.transport.paused,
            lowered=self._models.lowered,
            recording=self.takes.status(),
            finishing=self.takes.finishing,
            last_take=self.takes.finished,
        )
        if source is None:
            return status
        health = source.status()
        return replace(
            status,
            name=source.name,
            kind=source.kind,
            summary=health.summary,
            notes=health.notes,
            time_s=pair.time_s if pair else 0.0,
            duration_s=source.duration_s,
            rate_fps=source.rate_fps,
        )

    # Recording

    def start_recording(self, folder: Path, *, lossless: bool = False, compact: bool = False) -> None:
        source = self._source
        if source is None:
            raise OutputError("There is nothing to record yet. Open cameras or a file first.")
        recorder = Recorder(
            folder,
            settings=self.settings,
            calibration=self.calibration,
            source_name=source.name,
            lossless=lossless,
            compact=compact,
            rate_fps=source.rate_fps,
        )
        self.takes.start(recorder)

    def close(self, timeout_s: float = CLOSE_S) -> bool:
        """Finish any take, then stop. False if a thread is held up where it cannot be interrupted."""
        self.takes.finish()
        deadline_s = time.monotonic() + timeout_s
        self.release()
        self._models.stop()
        self.drawing.stop()
        parts = (self._reader, self.drawing, self._models) if self._reader else ()
        ended = [part.join(deadline_s - time.monotonic()) for part in parts]
        return all(ended)

    @property
    def _source(self) -> Source | None:
        return self._reader.source if self._reader and not self._reader.stopping else None

    @property
    def _error(self) -> StereoliveError | None:
        reader, failure = self._reader, self._models.failure
        if reader is None or reader.stopping:
            return None
        return reader.error or (
            failure[1] if failure and failure[0] in (None, reader.stream) else self.drawing.error
        )

    @property
    def _stalled(self) -> bool:
        starts_s = (part.busy_since_s for part in (self._models, self.drawing))
        late = any(start_s is not None and self.clock() - start_s > STALL_S for start_s in starts_s)
        return late and not self.transport.paused

    def _keep_metres(self) -> None:
        """A take replays with the calibration and baseline that it began with."""
        if self.takes.status():
            raise TakeRunningError(
                "A take is being recorded. Stop it before you change the calibration or the baseline."
            )

    def _start(self, setup: Setup) -> None:
        arranged = setup.settings().source
        self.release()
        self._setup = setup
        if setup.specs is not None:
            opener = partial(self._open_pinned, setup.specs, arranged)
            self._reader = SourceReader(
                opener,
                self._models.submit,
                self.transport,
                self.takes,
                self.clock,
                self._reader,
                lambda: self.settings.rig.max_megapixels,
            )
            self.transport.reader, self.transport.paused = self._reader, False
            for worker in (self._reader, self.drawing, self._models):
                worker.start()

    def _open_pinned(self, specs: Sequence[str], settings: SourceSettings) -> Source:
        """Runs on the reader's thread. Indices shift with every replug, so each is looked up only once."""
        ports = [pinned(spec) for spec in self.lasting(specs)]
        source = self.opener(*ports, settings=settings)
        # Only now: while one camera of two is missing, the other may have its index.
        self._ports |= {spec: port for spec, port in zip(specs, ports, strict=True) if spec != port}
        return source

    def _waiting_for(self) -> str:
        if self._setup.specs is None:
            return "Nothing is open. Choose cameras, or drop a file here."
        if self.pair is None:
            return "Opening…"
        return PREPARING if not self._models.ready else BUSY if self._stalled else "Starting…"
