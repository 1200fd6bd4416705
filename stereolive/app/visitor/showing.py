"""One run of one exhibit. The drawing thread builds it, so that the window never waits for numba."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from stereolive.app.visitor.display import Display, Sound
from stereolive.app.visitor.exhibits.base import Exhibit
from stereolive.app.visitor.table import listing
from stereolive.app.visitor.watcher import Watcher
from stereolive.results import Result


class Showing:
    """`watcher` has learned the room already. Sounds go straight to `play`, since the window skips frames."""

    def __init__(
        self, name: str, *, live: bool, watcher: Watcher, play: Callable[[Sequence[Sound]], None]
    ) -> None:
        self.name, self.live = name, live
        self._watcher, self._play = watcher, play
        self._exhibit: Exhibit | None = None
        self._jobs: deque[tuple[Callable[[Exhibit, Result], Any], Future[Any]]] = deque(maxlen=8)

    def ask[T](self, job: Callable[[Exhibit, Result], T]) -> Future[T]:
        """Run `job` just before the next frame is drawn."""
        future: Future[T] = Future()
        self._jobs.append((job, future))
        return future

    def __call__(self, result: Result) -> tuple[Showing, Display]:
        if self._exhibit is None:
            self._exhibit = listing(self.name).load()(live=self.live)
            self._exhibit.watcher = self._watcher
        while self._jobs:
            job, future = self._jobs.popleft()
            future.set_result(job(self._exhibit, result))
        display = self._exhibit.show(result)
        self._play(display.sounds)
        return self, display
