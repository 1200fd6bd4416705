"""The thread that turns results into pictures, so that neither the models nor the window wait for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from stereolive import render
from stereolive.errors import StereoliveError
from stereolive.runner.state import Clock, Frame, explained
from stereolive.runner.worker import Worker

if TYPE_CHECKING:
    from stereolive.pipeline import Result

Wish: TypeAlias = "str | Callable[[Result], Any]"  # a view's name, or a function that draws


@dataclass
class _SlowWish:
    wish: Wish
    every_s: float
    due_s: float = 0.0
    drawn_for: int = 0  # a count, since holding the frame would hold megabytes


class Drawing(Worker):
    """Draws what is on show for every frame, and in the time left over one slow wish at a time."""

    def __init__(self, clock: Clock) -> None:
        super().__init__("drawing")
        self.frame: Frame | None = None
        self.slow_pictures: dict[str, tuple[int, Any]] = {}  # each with the run that it shows
        self.scale = render.DepthScale()
        self.error: StereoliveError | None = None
        self.cost_s = 0.0
        self.busy_since_s: float | None = None
        self._clock = clock
        self._newest: Frame | None = None
        self._submitted = 0
        # Both are replaced whole, never edited, so that this thread needs no lock to read them.
        self._wishes: dict[str, Mapping[str, Wish]] = {}
        self._slow: dict[str, _SlowWish] = {}
        self._drawn: tuple[object, object] = (None, None)

    def submit(self, frame: Frame) -> None:
        self._newest = frame
        self._submitted += 1
        self.wake()

    @property
    def racing(self) -> bool:
        """Whether OpenCV's matcher is on show. It and ours then take turns, or neither time would be true."""
        return any("sgbm" in owned.values() for owned in self._wishes.values())

    @property
    def behind(self) -> bool:
        return self._newest is not self._drawn[0] or self.busy_since_s is not None

    def want(self, owner: str, wishes: Mapping[str, Wish]) -> None:
        self._wishes = {**self._wishes, owner: dict(wishes)}
        self.wake()

    def want_slowly(self, key: str, wish: "Wish | None", every_s: float) -> None:
        others = dict(self._slow)
        before = others.pop(key, None)
        if wish is not None:
            others[key] = _SlowWish(wish, every_s, before.due_s if before else 0.0)
        self._slow = others
        self.wake()

    def turn(self) -> float | None:
        count, newest, wishes = self._submitted, self._newest, self._wishes
        if newest is None:
            return None
        self.busy_since_s = self._clock()
        try:
            if newest is not self._drawn[0] or wishes is not self._drawn[1]:
                self._drawn = newest, wishes
                self._draw_frame(newest, wishes)
                self.cost_s, self.error = self._clock() - self.busy_since_s, None
            return self._draw_one_slow_wish(newest, count)
        except Exception as error:
            self.error = self.error or explained(error)
            return None
        finally:
            self.busy_since_s = None

    def _draw_frame(self, newest: Frame, wishes: Mapping[str, Mapping[str, Wish]]) -> None:
        if self.frame and _pixel_meaning(self.frame) != _pixel_meaning(newest):
            self.scale = render.DepthScale()
        merged = {key: wish for owned in wishes.values() for key, wish in owned.items()}
        self.frame = replace(newest, pictures={key: self._draw(wish, newest) for key, wish in merged.items()})

    def _draw_one_slow_wish(self, newest: Frame, count: int) -> float | None:
        behind = {key: slow for key, slow in self._slow.items() if slow.drawn_for != count}
        if not behind:
            return None
        key, slow = min(behind.items(), key=lambda item: item[1].due_s)
        now_s = self._clock()
        if slow.due_s <= now_s:
            slow.due_s, slow.drawn_for = now_s + slow.every_s, count
            self.slow_pictures[key] = newest.run, self._draw(slow.wish, newest)
        return max(0.02, slow.due_s - now_s if slow.drawn_for != count else 0.0)

    def _draw(self, wish: Wish, frame: Frame) -> Any:
        return (
            render.VIEWS[wish].draw(frame.result, self.scale) if isinstance(wish, str) else wish(frame.result)
        )


def _pixel_meaning(frame: Frame) -> tuple[int, tuple[int, ...]]:
    """A colour scale holds for as long as this does."""
    return frame.stream, frame.result.left.shape
