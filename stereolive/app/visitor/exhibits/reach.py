"""A game: pop bubbles that float at three depths, first with two cameras and then with one.

With one camera the model has no disparity. It feels a touch wherever the left picture moves, and can only
guess that the hand is half way out.
"""

import math
from dataclasses import dataclass, replace
from itertools import cycle, pairwise

import cv2
import numpy as np
from PySide6.QtCore import QRectF

from stereolive.app.visitor import layouts
from stereolive.app.visitor.brush import LEFT, RIGHT, Brush, tint
from stereolive.app.visitor.display import Display, Sound, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, brightened, nearness_colour, on_picture, spotlit
from stereolive.app.visitor.exhibits.depth import paint_track
from stereolive.app.visitor.icons import paint_bubble, paint_hand
from stereolive.app.visitor.room import CHANGED_LEVELS, GRID
from stereolive.app.visitor.watcher import Seen, Span
from stereolive.frames import Image, Mask, as_grey
from stereolive.render import palette
from stereolive.results import Result

STAGES_S = {"ready": 3.0, "two": 20.0, "change": 2.5, "one": 10.0, "score": 7.0}
# Shares of the left picture. They keep off its left side, where the right camera cannot see a near hand.
PLACES = (0.44, 0.55), (0.61, 0.32), (0.77, 0.55)
DEPTHS = 0.5, 0.8, 0.2, 0.8, 0.5, 0.2, 0.8, 0.2, 0.5  # each three hold all three
GUESS, TOLERANCE = 0.5, 0.13
TOUCH_S, LIFE_S, BURST_S, GROW_S = 0.15, 9.0, 0.5, 0.3
TOUCH_SHARE = 0.08  # of the square around a bubble


@dataclass(frozen=True)
class Bubble:
    x: float
    y: float
    nearness: float
    age_s: float = 0.0
    touched_s: float = 0.0
    burst: float = 0.0  # rises to 1 once it has popped

    @property
    def radius(self) -> float:
        """As a share of the picture's height."""
        return 0.055 + 0.085 * self.nearness

    def under(self, grid: Mask) -> Mask:
        across, down = GRID
        x, y, reach = round(self.x * across), round(self.y * down), round(self.radius * down)
        return grid[y - reach : y + reach, x - reach : x + reach]


@dataclass(frozen=True)
class Game:
    stage: str
    left_share: float  # of the stage's time
    bubbles: tuple[Bubble, ...]
    nearness: float | None  # the hand's, if the model knows it
    scores: tuple[int, int]
    aspect: float
    mirrored: bool

    def paint(self, brush: Brush, area: QRectF) -> None:
        brush.box(area, tint(palette.PANEL))
        track = QRectF(area.x() + 56, area.y() + 128, area.width() - 112, 22)
        paint_track(brush, track)
        for bubble in sorted(self.bubbles, key=lambda each: each.nearness):
            colour, grown = nearness_colour(bubble.nearness), min(1.0, 0.1 + bubble.age_s / GROW_S)
            x, y = on_picture(layouts.MAIN, self.aspect, self.mirrored, bubble.x, bubble.y)
            radius = grown * bubble.radius * layouts.MAIN.height()
            paint_bubble(brush, x, y + 7 * math.sin(2 * bubble.age_s + x), radius, colour, bubble.burst)
            paint_bubble(
                brush,
                track.x() + track.width() * bubble.nearness,
                track.center().y(),
                26,
                colour,
                bubble.burst,
            )
        if self.nearness is not None:
            x = track.x() + track.width() * self.nearness
            paint_hand(brush, x, track.y() - 62, 84, nearness_colour(self.nearness))
        elif self.stage in ("change", "one"):
            paint_hand(brush, track.center().x(), track.y() - 62, 84, palette.LINE)
            brush.text(QRectF(track.center().x() + 40, track.y() - 112, 60, 90), "?", 70, bold=True)
        for row, stage in enumerate(("two", "one")):
            self._paint_score(
                brush, QRectF(area.x() + 24, area.y() + 208 + 110 * row, area.width() - 48, 98), stage
            )

    def _paint_score(self, brush: Brush, row: QRectF, stage: str) -> None:
        """Eyes, the count, and a bar of pops for each second, since the rounds differ in length."""
        brush.box(row, tint(palette.BACKGROUND))
        if stage == self.stage:
            clock = QRectF(row.x() + 16, row.bottom() - 4, (row.width() - 32) * self.left_share, 7)
            brush.box(clock, tint(palette.ACCENT), 3)
        for eye in range(2):
            x, y = row.x() + 42 + 52 * eye, row.center().y()
            if stage == "one" and eye:
                brush.line([(x - 19, y), (x - 7, y + 8), (x + 7, y + 8), (x + 19, y)], tint(palette.MUTED), 5)
            else:
                brush.disc(x, y, 23, tint(palette.TEXT))
                brush.disc(x, y, 11, tint(palette.BACKGROUND))
        score, words = self.scores[stage == "one"], row.adjusted(140, 6, -110, -48)
        title = brush.say("two-eyes" if stage == "two" else "one-eye", round(STAGES_S[stage]))
        brush.text(words, title, 23, align=LEFT, bold=True)
        paces = [each / STAGES_S[name] for each, name in zip(self.scores, ("two", "one"), strict=True)]
        if score:
            length = words.width() * paces[stage == "one"] / max(0.6, *paces)
            brush.box(QRectF(words.x(), words.bottom() + 6, length, 24), tint(palette.WARNING), 12)
        brush.text(row.adjusted(0, 0, -20, 0), str(score), 58, palette.WARNING, align=RIGHT, bold=True)


class Reach(Exhibit):
    gesture = "pop"
    layout = layouts.Layout({"brain-view": layouts.MAIN}, layouts.SIDE)

    def _welcome(self) -> None:
        self._span, self._dry_s = Span(), 0.0
        self._grey: Image | None = None
        self._begin("ready")

    def act(self) -> None:
        self._welcome()

    def _begin(self, stage: str) -> None:
        self._stage, self._left_s, self._depths = stage, STAGES_S[stage], cycle(DEPTHS)
        if stage == "ready":
            self._scores = [0, 0]
        self._bubbles = [Bubble(*place, next(self._depths)) for place in PLACES if stage in ("two", "one")]

    def _advance(self, result: Result, seen: Seen, dt_s: float) -> Display:
        if not seen.present:
            self._welcome()
        self._left_s -= dt_s
        if self._left_s < 0:
            self._begin(dict(pairwise(STAGES_S)).get(self._stage, "ready"))
        self._dry_s += dt_s
        # The bubbles keep their depths, unless none has been reached for a while.
        if self._stage == "ready" or self._dry_s > LIFE_S / 2 or seen.span.settings != self._span.settings:
            self._span, self._dry_s = seen.span, 0.0
        if self._stage in ("change", "one"):
            nearness, touching, picture = None, self._moving(result.left), brightened(as_grey(result.left))
        else:
            nearness = float(np.clip(self._span.nearness(seen.hand.lead), 0, 1)) if seen.hand else None
            touching = seen.front
            picture = spotlit(result.left, touching, nearness_colour(nearness or 0))
        before = sum(self._scores)
        felt = GUESS if self._stage == "one" else nearness
        touched = [felt is not None and each.under(touching).mean() > TOUCH_SHARE for each in self._bubbles]
        misses = [
            each.nearness - (felt or 0)
            for each, on in zip(self._bubbles, touched, strict=True)
            if on and not each.burst
        ]
        self._bubbles = [
            self._floated(each, bool(on) and abs(each.nearness - (felt or 0)) < TOLERANCE, dt_s)
            for each, on in zip(self._bubbles, touched, strict=True)
        ]
        height, width = result.left.shape[:2]
        two, one = self._scores
        share = self._left_s / STAGES_S[self._stage]
        return Display(
            {"brain-view": picture},
            self._verdict(misses) if seen.present else Verdict("empty"),
            Game(self._stage, share, tuple(self._bubbles), nearness, (two, one), width / height, self.live),
            sounds=(Sound("pop"),) * (two + one - before),
            payoff=self._stage == "score" and two > 0,
            busy=seen.present and self._stage not in ("ready", "score"),
        )

    def _moving(self, left: Image) -> Mask:
        grey = cv2.blur(cv2.resize(as_grey(left), GRID), (3, 3))
        before, self._grey = grey if self._grey is None else self._grey, grey
        return cv2.dilate(cv2.absdiff(grey, before), np.ones((5, 5))) > CHANGED_LEVELS

    def _floated(self, bubble: Bubble, held: bool, dt_s: float) -> Bubble:
        if bubble.burst >= 1 or (bubble.age_s > LIFE_S and not bubble.burst):
            # Never the same depth twice in one place, or a hand could stay where it is.
            return Bubble(bubble.x, bubble.y, next(each for each in self._depths if each != bubble.nearness))
        bubble = replace(bubble, age_s=bubble.age_s + dt_s)
        if bubble.burst:
            return replace(bubble, burst=min(1.0, bubble.burst + dt_s / BURST_S))
        touched_s = bubble.touched_s + dt_s if held and bubble.age_s > GROW_S else 0.0
        if touched_s < TOUCH_S:
            return replace(bubble, touched_s=touched_s)
        self._scores[self._stage == "one"] += 1
        self._dry_s = 0.0
        return replace(bubble, burst=0.01)

    def _verdict(self, misses: list[float]) -> Verdict:
        two, one = self._scores
        if self._stage == "ready":
            return Verdict("ready", number=math.ceil(self._left_s))
        if self._stage == "score":
            better = two / STAGES_S["two"] > one / STAGES_S["one"]
            return Verdict("two-won", palette.GOOD) if better else Verdict("again")
        if self._stage != "two":
            return Verdict("guessing", palette.WARNING)
        if any(each.burst for each in self._bubbles):
            return Verdict("pop", palette.GOOD)
        if misses and abs(miss := min(misses, key=abs)) >= TOLERANCE:
            return Verdict("closer" if miss > 0 else "farther")
        return Verdict("playing")
