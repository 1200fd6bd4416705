"""The thread that opens one source and hands on its pairs: a camera's as they come, a file's on time."""

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from stereolive.errors import StereoliveError
from stereolive.frames import RawPair
from stereolive.runner.state import Arrival, Clock, explained
from stereolive.runner.takes import Takes
from stereolive.runner.worker import Worker
lazy from stereolive.sources.base import Source
lazy from stereolive.sources.pacing import Player

CAMERA_WAIT_S = 0.1
SILENCE_S = 1.5
SILENT = "The cameras have stopped sending pictures. Check their cables."
HANDOVER_S = 3.0  # how long the previous source gets to let go of its cameras
STILL_RATE_FPS = 15.0

_numbers = itertools.count()


@dataclass
class Transport:
    """How the open source plays. The reader pauses it at the end of a file that does not loop."""

    paused: bool = False
    speed: float = 1.0
    loop: bool = True
    reader: SourceReader | None = None

    def set(self, **changes: bool | float) -> None:
        """Change any of `paused`, `speed` and `loop`."""
        vars(self).update(changes)
        if self.reader:
            self.reader.wake()

    def seek(self, time_s: float) -> None:
        if self.reader:
            self.reader.steps.clear()
            self.reader.seeks.append(max(0.0, time_s))
            self.reader.wake()

    def step(self, direction: int) -> None:
        """Pause, and show the next (+1) or the previous (-1) pair."""
        self.paused = True
        if self.reader:
            self.reader.steps.append(direction)
            self.reader.wake()


class SourceReader(Worker):
    """Lives as long as its source is open.

    Attributes
    ----------
    first_live_run
        What came from earlier runs predates an interruption or this source, and must not be shown.
    """

    def __init__(
        self,
        opener: Callable[[], Source],
        deliver: Callable[[Arrival], None],
        transport: Transport,
        takes: Takes,
        clock: Clock,
        previous: SourceReader | None,
        working_megapixels: Callable[[], float],
    ) -> None:
        super().__init__("reader")
        self.stream = self.first_live_run = self._run = next(_numbers)
        self.source: Source | None = None
        self.error: StereoliveError | None = None
        self.fault = ""
        self.newest: RawPair | None = None
        self._opener, self._deliver, self._transport, self._takes = opener, deliver, transport, takes
        self._clock, self._previous = clock, previous
        self._working_megapixels = working_megapixels
        self._player: Player | None = None
        self.seeks: deque[float] = deque(maxlen=1)  # dragging the timeline leaves only its last place
        self.steps: deque[int] = deque(maxlen=64)
        self._resting = False
        self._heard_s = 0.0

    def run(self) -> None:
        try:
            if self._previous:
                self._previous.join(HANDOVER_S)
                self._previous = None
            if not self.stopping:
                self._serve()
        except Exception as error:
            self.error = explained(error)
        finally:
            self.newest = self._player = None

    def turn(self) -> float | None:
        if self._player is None:
            return self._listen()
        if self.source and self.source.duration_s == 0 and self.newest:
            return self._hold_still(self.newest)
        return self._play(self._player)

    def _serve(self) -> None:
        with self._opener() as source:
            if source.kind != "camera":
                self._player = Player(source, clock=self._clock)
            self.source, self._heard_s = source, self._clock()
            super().run()

    def _listen(self) -> float:
        """Drain the cameras, paused or not, so that a take loses nothing and play resumes in the present."""
        assert self.source
        pair = self.source.read(CAMERA_WAIT_S)
        if pair is None:
            silent = self._clock() - self._heard_s > SILENCE_S
            self._set_fault(self.source.status().fault or (SILENT if silent else ""))
            return 0.01
        self._heard_s = self._clock()
        self._takes.submit(pair)
        if self._transport.paused and self.newest:
            self._resting = True
        else:
            self._publish(replace(pair, restart=pair.restart or self._resting))
            self._resting = False
        self._set_fault("")
        return 0

    def _set_fault(self, fault: str) -> None:
        if fault and not self.fault:
            self.first_live_run = self._run = next(_numbers)
            self.newest = None
        if fault != self.fault:
            self.fault = fault
            self._takes.note("fault" if fault else "recovered", message=fault)

    def _play(self, player: Player) -> float | None:
        transport = self._transport
        player.loop, player.speed, player.drop_late = transport.loop, transport.speed, not self._takes.active
        player.reduce_to(self._working_megapixels())
        if self.seeks:
            player.seek(self.seeks.pop())
            pair, self._resting = player.take(), True
        elif self.newest is None:
            pair = player.take()
            if pair is None:
                return None
        elif self.steps:
            pair, self._resting = player.step(self.steps.popleft()), True
        elif transport.paused:
            self._resting = True
            return None
        else:
            if self._resting:
                self._resting = False
                player.resume()
                if player.ended:
                    self.seeks.append(0.0)
                    return 0
            pair = player.poll()
            if pair is None and player.ended:
                transport.paused = True
                return 0
        if pair:
            self._takes.submit(pair)
            self._publish(pair)
        return 0 if self._resting else player.wait_s()

    def _hold_still(self, pair: RawPair) -> float | None:
        """Time passes before a photograph too: the models go on learning, and rivalry goes on turning."""
        if self._transport.paused:
            return None
        remaining_s = self._heard_s + 1 / STILL_RATE_FPS - self._clock()
        if remaining_s > 0:
            return remaining_s
        self._heard_s = self._clock()
        time_s = pair.time_s + 1 / STILL_RATE_FPS
        self._publish(replace(pair, time_s=time_s, right_time_s=None, arrival_s=None, restart=False))
        return 1 / STILL_RATE_FPS

    def _publish(self, pair: RawPair) -> None:
        source = self.source
        if source is None or self.stopping:
            return
        if pair.restart:
            self._run = next(_numbers)
        self.newest = pair
        arrival_s = self._clock() if pair.arrival_s is None else pair.arrival_s
        rate_fps = STILL_RATE_FPS if source.duration_s == 0 else source.rate_fps
        self._deliver(
            Arrival(
                pair, arrival_s, self.stream, self._run, rate_fps, source.calibration, source.saved_settings
            )
        )
