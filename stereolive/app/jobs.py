"""Slow work beside the window."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from stereolive.runner.state import explained


class Job(threading.Thread):
    """Starts `work(job)` at once, or when `after` has ended. It touches no widget: its owner polls it.

    `work` counts with `advance`, and ends early if `cancel` is set. A failure is a `StereoliveError`.
    """

    def __init__(self, name: str, work: Callable[[Job], Any], after: Job | None = None) -> None:
        super().__init__(name=f"stereolive-{name}", daemon=True)
        self.done = self.total = 0
        self.cancel = threading.Event()
        self.outcome: Future[Any] = Future()
        self._work, self._after = work, after
        self.start()

    def advance(self) -> None:
        self.done += 1

    def abandon(self, timeout_s: float | None = None) -> None:
        self.cancel.set()
        self.join(timeout_s)

    def run(self) -> None:
        if self._after:
            self._after.join()
        try:
            self.outcome.set_result(self._work(self))
        except Exception as error:
            self.outcome.set_exception(explained(error))
