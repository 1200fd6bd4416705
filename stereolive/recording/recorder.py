"""Recording beside a live loop: a bounded queue in front of a writing thread."""

import itertools
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from stereolive.errors import StereoliveError
from stereolive.files import writing
from stereolive.frames import RawPair
from stereolive.recording.writer import TakeWriter
from stereolive.rig import Calibration
from stereolive.settings import Settings
from stereolive.video.coding import COMPACT, EXACT_BRIGHTNESS, LOSSLESS

# About two seconds at 640x480, which rides out a slow disk or a busy moment.
MAX_WAITING_BYTES = 110_000_000
MAX_WAITING_PAIRS = 120


@dataclass(frozen=True)
class RecordingStatus:
    folder: Path
    pairs: int = 0  # written
    dropped: int = 0  # lost because the disk or the encoder fell behind
    duration_s: float = 0.0
    size_bytes: int = 0
    error: str = ""  # why recording stopped by itself


class Recorder:
    """Writes a take into `folder`, which must be new or empty. Any thread may call any method.

    Only the constructor raises. A later failure, such as a full disk, ends the take and appears in
    `status`; what was written until then replays.

    Brightness is kept exactly and colour at half resolution, unless `lossless` keeps everything or
    `compact` gives up faint texture for smaller files.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        settings: Settings | None = None,
        calibration: Calibration | None = None,
        source_name: str = "",
        lossless: bool = False,
        compact: bool = False,
        rate_fps: float = 30.0,
    ) -> None:
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        self._writer = TakeWriter(
            Path(folder),
            settings=settings or Settings(),
            calibration=calibration,
            about={"source": source_name, "started": started},
            rate_fps=rate_fps,
            coding=LOSSLESS if lossless else COMPACT if compact else EXACT_BRIGHTNESS,
        )
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._changed = threading.Condition()  # guards everything below
        self._status = RecordingStatus(Path(folder))
        self._accepting = True
        self._waiting = 0
        self._just_dropped = 0
        self._dropped_restart = False
        self._thread = threading.Thread(target=self._run, name="stereolive-recorder", daemon=True)
        self._thread.start()

    def submit(self, pair: RawPair, *, wait: bool = False) -> None:
        """Queue a pair. If the queue is full it is dropped and the gap marked, unless told to `wait`."""
        room = min(MAX_WAITING_PAIRS, max(4, MAX_WAITING_BYTES // (pair.left.nbytes + pair.right.nbytes)))
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: self._waiting < min(room, 4) or not self._accepting)
            if not self._accepting:
                return
            restart = pair.restart or self._dropped_restart
            if self._waiting >= room:
                self._just_dropped, self._dropped_restart = self._just_dropped + 1, restart
                self._status = replace(self._status, dropped=self._status.dropped + 1)
                return
            self._jobs.put(partial(self._write, replace(pair, restart=restart), self._just_dropped))
            self._waiting += 1
            self._just_dropped, self._dropped_restart = 0, False

    def note(self, event: str, /, **details: Any) -> None:
        """Log an event, with values that JSON can hold, after the pairs submitted so far."""
        with self._changed:
            if self._accepting:
                self._jobs.put(partial(self._writer.note, event, **details))

    def status(self) -> RecordingStatus:
        return self._status

    def close(self) -> RecordingStatus:
        """Write what is waiting and finish the files. A take without a pair leaves no folder."""
        with self._changed:
            self._accepting = False
            self._changed.notify_all()
        self._jobs.put(None)
        self._thread.join()
        return self._status

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        try:
            try:
                for job in iter(self._jobs.get, None):
                    job()
                self._writer.note("stop", pairs=self._writer.pairs, dropped=self._status.dropped)
            except Exception as error:  # whatever it is, the indicator must not go on saying "recording"
                self._fail(error)
            self._writer.close()
            self._status = replace(self._status, size_bytes=self._writer.size_bytes())
        except (StereoliveError, OSError) as error:
            self._fail(error)

    def _write(self, pair: RawPair, dropped: int) -> None:
        writer = self._writer
        writer.write(pair, dropped)
        with self._changed:
            self._waiting -= 1
            self._status = replace(
                self._status,
                pairs=writer.pairs,
                duration_s=writer.time_s + writer.period_s,
                size_bytes=writer.size_bytes(),
            )
            self._changed.notify_all()

    def _fail(self, error: Exception) -> None:
        kept = f" The first {self._status.duration_s:.1f} s are kept." if self._status.pairs else ""
        with self._changed:
            self._accepting = False
            self._jobs = queue.SimpleQueue()  # frees the waiting pictures
            self._status = replace(
                self._status, error=self._status.error or f"Recording stopped. {error}{kept}"
            )
            self._changed.notify_all()


def new_take_folder(parent: str | Path) -> Path:
    """Create an empty folder named by the date and time, which no other program has been given."""
    parent, name = Path(parent), datetime.now().strftime("take-%Y-%m-%d-%H%M%S")
    with writing(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            folder = parent / (name if number == 1 else f"{name}-{number}")
            try:
                folder.mkdir()
                break
            except FileExistsError:
                continue
    return folder
