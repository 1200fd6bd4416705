"""The thread that turns results into pictures, so that neither the models nor the window wait for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from stereolive import render
from stereolive.errors import StereoliveError
from stereolive.results import Result
from stereolive.runner.state import Clock, LiveFrame, explained
from stereolive.runner.worker import Worker

type DrawRequest = str | Callable[[Result], Any]  # a view's name, or a function that draws


@dataclass
class _Occasional:
    request: DrawRequest
    every_s: float
    due_s: float = 0.0
    drawn_for: int = 0  # a count, since holding the frame would hold megabytes


class Drawing(Worker):
    """Draws what is on show for every frame, and in the time left over one occasional request at a time."""

    def __init__(self, clock: Clock) -> None:
        super().__init__("drawing")
        self.frame: LiveFrame | None = None
        self.occasional_answers: dict[str, tuple[int, Any]] = {}  # each with the run that it shows
        self.scale = render.DepthScale()
        self.error: StereoliveError | None = None
        self.cost_s = 0.0
        self.on_frame: Callable[[], None] = lambda: None  # called on this thread
        self.busy_since_s: float | None = None
        self._clock = clock
        self._newest: LiveFrame | None = None
        self._submitted = 0
        # Both are replaced whole, never edited, so that this thread needs no lock to read them.
        self._requests: dict[str, Mapping[str, DrawRequest]] = {}
        self._occasional: dict[str, _Occasional] = {}
        self._drawn: tuple[object, object] = (None, None)

    def submit(self, frame: LiveFrame) -> None:
        self._newest = frame
        self._submitted += 1
        self.wake()

    @property
    def racing(self) -> bool:
        """Whether a view that times itself is on show. It and the models then take turns."""
        shown = (request for owned in self._requests.values() for request in owned.values())
        views = (render.VIEWS[request] if isinstance(request, str) else request for request in shown)
        return any(getattr(view, "timed", False) for view in views)

    @property
    def behind(self) -> bool:
        return self._newest is not self._drawn[0] or self.busy_since_s is not None

    def want(self, owner: str, requests: Mapping[str, DrawRequest]) -> None:
        """Replace what `owner` wants in every frame's `pictures`. Nothing else is ever drawn."""
        self._requests = {**self._requests, owner: dict(requests)}
        self.wake()

    def ask_occasionally(self, key: str, request: DrawRequest | None, every_s: float) -> None:
        """Keep an answer about this fresh, in spare time. None ends it."""
        others = dict(self._occasional)
        before = others.pop(key, None)
        if request is not None:
            others[key] = _Occasional(request, every_s, before.due_s if before else 0.0)
        self._occasional = others
        self.wake()

    def turn(self) -> float | None:
        count, newest, requests = self._submitted, self._newest, self._requests
        if newest is None:
            return None
        self.busy_since_s = self._clock()
        try:
            if newest is not self._drawn[0] or requests is not self._drawn[1]:
                self._drawn = newest, requests
                self._draw_frame(newest, requests)
                self.cost_s, self.error = self._clock() - self.busy_since_s, None
                self.on_frame()
            return self._answer_one_occasional(newest, count)
        except Exception as error:
            self.error = self.error or explained(error)
            return None
        finally:
            self.busy_since_s = None

    def _draw_frame(self, newest: LiveFrame, requests: Mapping[str, Mapping[str, DrawRequest]]) -> None:
        if self.frame and self.frame.stream != newest.stream:
            self.scale = render.DepthScale()
        merged = {key: request for owned in requests.values() for key, request in owned.items()}
        self.frame = replace(
            newest, pictures={key: self._draw(request, newest) for key, request in merged.items()}
        )

    def _answer_one_occasional(self, newest: LiveFrame, count: int) -> float | None:
        behind = {key: each for key, each in self._occasional.items() if each.drawn_for != count}
        if not behind:
            return None
        key, each = min(behind.items(), key=lambda item: item[1].due_s)
        now_s = self._clock()
        if each.due_s <= now_s:
            each.due_s, each.drawn_for = now_s + each.every_s, count
            self.occasional_answers[key] = newest.run, self._draw(each.request, newest)
        return max(0.02, each.due_s - now_s if each.drawn_for != count else 0.0)

    def _draw(self, request: DrawRequest, frame: LiveFrame) -> Any:
        return (
            render.VIEWS[request].draw(frame.result, self.scale)
            if isinstance(request, str)
            else request(frame.result)
        )
