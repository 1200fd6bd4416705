"""Decoding, disparity, and the other models with writing: each on its own thread, with no frame dropped."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

from stereolive.errors import CalibrationError, CameraError, SettingsError, SourceError, StereoliveError
from stereolive.export.folder import FrameWriter
from stereolive.export.outputs import Outputs
from stereolive.export.report import report
from stereolive.export.tally import CrossedAfterAll, Tally
from stereolive.files import drafting, write_whole
from stereolive.frames import RawPair
from stereolive.render import VIEWS
from stereolive.results import Electrode, Result
from stereolive.rig import Calibration
from stereolive.settings import Settings
from stereolive.sources import Source
lazy from stereolive.pipeline import Pipeline  # loads numba, which a refusal need not wait for

REPORT_NAME = "run.json"
QUEUE_FRAMES = 3  # between two threads: enough to even out their pace
CAMERA_BACKLOG_BYTES = 1_000_000_000  # cameras do not wait, so their frames do
CAMERA_PATIENCE_S = 5.0


class ExportCancelled(StereoliveError):
    """The caller stopped an export. Nothing of it is left."""


@dataclass(frozen=True)
class ExportSummary:
    frames: int
    notes: tuple[str, ...]  # what the user should hear, such as that a file was truncated


def export(
    source: Source,
    out: str | Path,
    *,
    settings: Settings | None = None,
    calibration: Calibration | None = None,
    outputs: Outputs | None = None,
    view: str | None = None,
    frames: int | None = None,
    inputs: Sequence[str] = (),
    progress: Callable[[], None] | None = None,
    cancel: Event | None = None,
) -> ExportSummary:
    """Run every remaining pair of `source` through the models, and write the results into `out`.

    Parameters
    ----------
    out
        A new or empty folder. After any failure it is as it was.
    view
        One of `render.VIEWS` for overlay.mp4, in place of the sheet that shows all three models.
    frames
        Stop after this many. Cameras need it.
    inputs
        What run.json calls the source, if not its name.
    progress, cancel
        Called once a frame; and, once set, raises `ExportCancelled`.
    """
    settings, outputs = settings or Settings(), outputs or Outputs()
    _check_request(source, settings, calibration, outputs, view, frames)
    run = partial(
        _run, source, Path(out), settings, calibration, outputs, view, frames, inputs, progress, cancel
    )
    try:
        return run(crossed=False)
    except CrossedAfterAll as found:
        source.seek(found.start_s)
        return run(crossed=True)


def _run(
    source: Source,
    out: Path,
    settings: Settings,
    calibration: Calibration | None,
    outputs: Outputs,
    view: str | None,
    frames: int | None,
    inputs: Sequence[str],
    progress: Callable[[], None] | None,
    cancel: Event | None,
    *,
    crossed: bool,
) -> ExportSummary:
    with drafting(out, last=REPORT_NAME) as draft:
        pipeline, tally = (
            Pipeline(calibration, settings),
            Tally(may_redo=not crossed and source.kind != "camera"),
        )
        pipeline.electrode = Electrode() if view == "cells" else None
        pipeline.rectifier.exchanged = crossed
        early_end: list[str] = []
        with (
            FrameWriter(draft, outputs, view, source.rate_fps) as writer,
            _thread() as reading,
            _thread() as saving,
        ):

            def save(pair: RawPair, finish: Callable[[], Result]) -> None:
                result = finish()
                writer.write(tally.frames, pair, result)
                tally.add(result)

            writes: deque[Future[None]] = deque()
            for pair in _read_ahead(source, frames, reading, early_end.append):
                if cancel and cancel.is_set():
                    raise ExportCancelled(f"The export to {out} was cancelled.")
                writes.append(saving.submit(save, pair, pipeline.begin(pair)))
                if len(writes) > QUEUE_FRAMES:
                    writes.popleft().result()
                if progress:
                    progress()
            for write in writes:
                write.result()
        if tally.last is None:
            raise SourceError(f"{source.name} holds no stereo pair. Check the files and the time offset.")
        notes = (*source.status().notes, *early_end, *tally.notes(tally.last, outputs))
        write_whole(
            draft / REPORT_NAME, report(source, inputs, calibration, outputs, tally.last, tally.frames, notes)
        )
    return ExportSummary(tally.frames, notes)


def _check_request(
    source: Source,
    settings: Settings,
    calibration: Calibration | None,
    outputs: Outputs,
    view: str | None,
    frames: int | None,
) -> None:
    if frames is not None and frames < 1:
        raise SettingsError(f"--frames is {frames}. Make it 1 or more.")
    if frames is None and source.kind == "camera":
        raise SettingsError(
            f"{source.name} is live and has no end. Add --frames N, or make a take with `stereolive record`."
        )
    if view is not None and view not in VIEWS:
        raise SettingsError(f"There is no view called {view}. Use one of {', '.join(VIEWS)}.")
    if outputs.depth and calibration is None:
        raise CalibrationError(
            f"Depth in metres needs a calibration, and {source.name} has none. "
            "Add --calibration, or save the disparity instead."
        )
    if outputs.depth and calibration and not (calibration.baseline_mm or settings.rig.baseline_mm):
        raise CalibrationError(
            f"{calibration.name} states no unit, so depth in metres is unknown. "
            "Add --baseline-mm with the distance between the lenses."
        )


@contextmanager
def _thread() -> Iterator[ThreadPoolExecutor]:
    """One worker, which on leaving finishes the job in hand and drops the rest."""
    worker = ThreadPoolExecutor(1, thread_name_prefix="stereolive-export")
    try:
        yield worker
    finally:
        worker.shutdown(cancel_futures=True)


def _read_ahead(
    source: Source, limit: int | None, reading: ThreadPoolExecutor, tell: Callable[[str], None]
) -> Iterator[RawPair]:
    """Consecutive pairs. A camera's end early, with the reason told, rather than skip any."""
    live = source.kind == "camera"
    reads: deque[Future[RawPair | None]] = deque()
    ahead, unasked, pair = QUEUE_FRAMES, limit or math.inf, None
    while True:
        while unasked and len(reads) + bool(pair) < ahead:
            reads.append(reading.submit(source.read, CAMERA_PATIENCE_S if live else None))
            unasked -= 1
        if pair:
            yield pair
        if not reads:
            return
        previous, pair = pair, reads.popleft().result()
        if pair is None:
            if live:
                fault = source.status().fault or "Check its cable."
                silence = f"{source.name} sent nothing for {CAMERA_PATIENCE_S:g} s. {fault}"
                if previous is None:
                    raise CameraError(silence)
                tell(f"The export ended early: {silence}")
            return
        if live:
            ahead = max(QUEUE_FRAMES, CAMERA_BACKLOG_BYTES // (pair.left.nbytes + pair.right.nbytes))
            if previous and unasked and len(reads) >= ahead - 2 and reads[-1].done():
                unasked = 0
                tell(
                    "The export ended early: the models fell too far behind the cameras. Record a take first."
                )
