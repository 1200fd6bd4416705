"""Pairing two free-running cameras by timestamp."""

from collections import deque
from statistics import median
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

MAX_WAIT_S = 0.5
MAX_WAITING = 32
# The nearest frame is at most half a period away. The extra tenth keeps jitter from changing partners,
# and losing a frame each time, while the cameras drift through opposite phase.
NEAR_PERIODS = 0.6


class Timed(NamedTuple, Generic[T]):
    time_s: float
    item: T


class Cadence:
    """The typical interval between recent events."""

    def __init__(self) -> None:
        self._intervals_s: deque[float] = deque(maxlen=31)
        self._last_s: float | None = None
        self.period_s = 1 / 30

    def tick(self, time_s: float) -> None:
        if self._last_s is not None and time_s > self._last_s:
            self._intervals_s.append(time_s - self._last_s)
            self.period_s = median(self._intervals_s)
        self._last_s = time_s


class Pairer(Generic[T]):
    """Gives each frame of the slower camera its nearest partner, as soon as no nearer one can come.

    No frame is used twice, so a camera that stops is never stood in for by its last picture.
    """

    def __init__(self) -> None:
        self._waiting: list[deque[Timed[T]]] = [deque(maxlen=MAX_WAITING), deque(maxlen=MAX_WAITING)]
        self._cadences = Cadence(), Cadence()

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
            if gap_s > min(NEAR_PERIODS * self._cadences[first].period_s, MAX_WAIT_S):
                if len(early) == 1:
                    break
                if abs(early[1].time_s - late[0].time_s) < gap_s or gap_s > MAX_WAIT_S:
                    early.popleft()
                    continue
            pairs.append((left.popleft(), right.popleft()))
        return pairs
