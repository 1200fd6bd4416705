"""Pairing two free-running cameras by timestamp."""

from collections import deque
from typing import NamedTuple

from stereolive.sources.cadence import Cadence

MAX_WAIT_S = 0.5
MAX_WAITING = 32
# The nearest frame is at most half a period away; one further off is the neighbour of a dropped frame.
NEAR_PERIODS = 0.52
# The camera that led last time gets more, which keeps jitter from changing partners, and losing a frame
# each time, while the cameras drift through opposite phase.
LEADING_PERIODS = 0.6


class Timed[T](NamedTuple):
    time_s: float
    item: T


class Pairer[T]:
    """Gives each frame of the slower camera its nearest partner, as soon as no nearer one can come.

    No frame is used twice, and none stands in for a frame that was dropped or never came.
    """

    def __init__(self) -> None:
        self._waiting: list[deque[Timed[T]]] = [deque(maxlen=MAX_WAITING), deque(maxlen=MAX_WAITING)]
        self._cadences = Cadence(), Cadence()
        self._leader: int | None = None

    def add(self, side: int, time_s: float, item: T) -> list[tuple[Timed[T], Timed[T]]]:
        """Take a frame from the left (0) or right (1), in time order; return the pairs now complete."""
        self._cadences[side].tick(time_s)
        self._waiting[side].append(Timed(time_s, item))
        for waiting in self._waiting:
            while waiting and waiting[0].time_s < time_s - MAX_WAIT_S:
                waiting.popleft()

        left, right = self._waiting
        pairs = []
        while left and right:
            first = 0 if left[0].time_s <= right[0].time_s else 1
            early, late = self._waiting[first], self._waiting[1 - first]
            gap_s = late[0].time_s - early[0].time_s
            period_s = min(cadence.period_s for cadence in self._cadences)
            periods = LEADING_PERIODS if first == self._leader else NEAR_PERIODS
            if gap_s > min(periods * period_s, MAX_WAIT_S):
                early.popleft()
            else:
                self._leader = first
                pairs.append((left.popleft(), right.popleft()))
        return pairs
