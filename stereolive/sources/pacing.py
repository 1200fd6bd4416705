"""Playing a file or scene against a clock."""

import time
from collections.abc import Callable
from dataclasses import replace

from stereolive.frames import RawPair
from stereolive.sources.base import Source
from stereolive.sources.timeline import Timeline

MAX_WAIT_S = 2.0  # of the source's time: longer gaps in a take are not sat through
MAX_LAG_S = 0.25  # of the clock's: a machine that is further behind plays slower, and does not chase
MAX_SKIPPING_S = 0.05  # of the clock's, between two pairs: a skipped frame is still decoded
STEP_BACK_S = 1e-4  # less than any frame lasts


class Player:
    """Hands out each pair when it is due. It never sleeps, and belongs to one thread.

    `loop`, `speed` and `drop_late` may be assigned at any time.
    """

    def __init__(
        self,
        source: Source,
        *,
        loop: bool = True,
        speed: float = 1.0,
        drop_late: bool = True,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.source, self.loop, self.speed, self.drop_late = source, loop, speed, drop_late
        self._clock = clock
        self._next: RawPair | None = None
        self._exhausted = False
        self._shown_s = 0.0  # the source's time of the last pair handed out
        self._due_s: float | None = None  # the clock's time at which that pair was due

    @property
    def ended(self) -> bool:
        return self._exhausted and not self._loops

    def wait_s(self) -> float:
        """Seconds until the next pair is due. It is read now, so that it is ready then."""
        pair = self._upcoming()
        return 1 / self.source.rate_fps if pair is None else max(0.0, self._due(pair) - self._clock())

    def poll(self) -> RawPair | None:
        """The pair that is due, if one is."""
        pair = self._upcoming()
        if pair is None or (due_s := self._due(pair)) > self._clock():
            return None
        return self._hand_out(pair, max(due_s, self._clock() - MAX_LAG_S))

    def take(self) -> RawPair | None:
        """The next pair at once."""
        self.resume()
        pair = self._upcoming()
        return pair and self._hand_out(pair, self._clock())

    def seek(self, time_s: float) -> None:
        self.source.seek(time_s)
        self._next, self._exhausted, self._due_s = None, False, None

    def step(self, direction: int) -> RawPair | None:
        """The pair after (+1) or before (-1) the last one handed out."""
        if direction < 0:
            self.seek(self._shown_s - STEP_BACK_S)
        return self.take()

    def reduce_to(self, working_megapixels: float) -> None:
        """Let large videos' pairs come `reduced`, which costs far less."""
        if isinstance(self.source, Timeline):
            self.source.working_megapixels = working_megapixels

    def resume(self) -> None:
        """Forget the time that has passed, as after a pause."""
        self._due_s = None

    @property
    def _loops(self) -> bool:
        return self.loop and bool(self.source.duration_s)

    def _upcoming(self) -> RawPair | None:
        if self._next is None and not self.ended:
            if self.drop_late:
                self._skip_late()
            self._next = self.source.read()
            if self._next is None and self._loops:
                self.source.seek(0.0)
                self._next = self.source.read()
            self._exhausted = self._next is None
        return self._next

    def _skip_late(self) -> None:
        if self._due_s is None or not isinstance(self.source, Timeline):
            return
        now_s, reached_s = self._clock(), self._shown_s
        present_s = reached_s + min(now_s - self._due_s, MAX_LAG_S) * self.speed
        while reached_s < present_s and self._clock() < now_s + MAX_SKIPPING_S:
            reached_s = min(reached_s + 1 / self.source.rate_fps, present_s)
            self.source.skip_to(reached_s)

    def _due(self, pair: RawPair) -> float:
        if self._due_s is None:
            return self._clock()
        period_s = 1 / self.source.rate_fps
        step_s = period_s if pair.restart else min(pair.time_s - self._shown_s, max(MAX_WAIT_S, period_s))
        return self._due_s + step_s / self.speed

    def _hand_out(self, pair: RawPair, due_s: float) -> RawPair:
        self._next, self._shown_s, self._due_s = None, pair.time_s, due_s
        return replace(pair, arrival_s=self._clock())
