"""The runner's side of recording: a take that starts and ends without making the caller wait."""

import threading
from typing import Any

from stereolive.frames import RawPair
from stereolive.runner.heap import return_free_memory
lazy from stereolive.recording import Recorder, RecordingStatus


class Takes:
    """Passes pairs and events to a recorder while there is one.

    Attributes
    ----------
    finished
        The last take, once its files are closed.
    """

    def __init__(self) -> None:
        self.finished: RecordingStatus | None = None
        self._recorder: Recorder | None = None
        self._lock = threading.Lock()  # nothing reaches a recorder after it has been sent to close
        self._closers: list[threading.Thread] = []

    @property
    def active(self) -> bool:
        return self._recorder is not None

    def start(self, recorder: Recorder) -> None:
        self.stop()
        self._recorder = recorder

    def submit(self, pair: RawPair) -> None:
        with self._lock:
            if self._recorder:
                self._recorder.submit(pair.whole())

    def note(self, event: str, **details: Any) -> None:
        with self._lock:
            if self._recorder:
                self._recorder.note(event, **details)

    def status(self) -> RecordingStatus | None:
        """The running take. One that has stopped by itself, as on a full disk, is closed here."""
        recorder = self._recorder
        status = recorder.status() if recorder else None
        if status and status.error:
            self.stop()
            return None
        return status

    def stop(self) -> None:
        with self._lock:
            recorder, self._recorder = self._recorder, None
        if recorder:
            closer = threading.Thread(target=self._close, args=(recorder,), name="stereolive-take")
            closer.start()
            self._closers = [*filter(threading.Thread.is_alive, self._closers), closer]

    @property
    def finishing(self) -> bool:
        """Whether a take that has been stopped is still being written."""
        return any(closer.is_alive() for closer in self._closers)

    def finish(self) -> None:
        """Stop, and wait however long the disk needs."""
        self.stop()
        for closer in self._closers:
            closer.join()

    def _close(self, recorder: Recorder) -> None:
        self.finished = recorder.close()
        return_free_memory()
