"""Who is in front of the room, where their hand is, and what counts as near and far here.

Nothing is calibrated, so disparities have an unknown zero and scale. They are counted in picture widths, as
a lead over the room's far wall.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cv2
import numpy as np

from stereolive.app.visitor.room import CLEAR_WIDTHS, GRID, Foreground, Room
from stereolive.frames import Floats, Mask
from stereolive.results import Result

LONGEST_STEP_S = 0.5
HAND_SHARE = 0.003  # the least of the picture that a hand fills
ARRIVE_S, LEAVE_S, BLINK_S, TOO_CLOSE_S = 0.2, 1.5, 0.4, 6.0
MIN_SPAN_WIDTHS = 36 / 640  # an arm's reach, to wide lenses 4 cm apart
FIRST_REACH = 3.5  # times a newcomer's lead: how near they are expected to come
FORGET_S = 20.0


class Span(NamedTuple):
    """The leads that count as far and near."""

    far: float = 0.0
    near: float = MIN_SPAN_WIDTHS
    settings: int = 0  # how often the volunteer has set an end: whoever holds an older span lets it go

    def nearness(self, lead: Floats | float) -> Floats:
        """0 at far and 1 at near; it goes on beyond both."""
        return np.subtract(lead, self.far) / (self.near - self.far)


class Hand(NamedTuple):
    """The visitor's nearest part. `x` and `y` are shares of the left picture, which is not mirrored."""

    x: float
    y: float
    lead: float
    nearness: float  # 0 to 1
    too_close: bool = False  # for the eyes to match: the rest is as last seen


@dataclass(frozen=True, eq=False)
class Seen:
    """One moment. The maps have the size of `GRID`."""

    present: bool  # someone is here; it bridges short gaps
    hand: Hand | None
    body: Mask
    front: Mask  # the hand, or all of a body that holds none out
    lead: Floats
    wall: float  # the disparity of the far side of the room
    span: Span


class Watcher:
    """Learns the empty room and its visitors' reach. It outlives exhibits, and serves one thread."""

    def __init__(self) -> None:
        self._set: dict[str, float] = {}
        self._settings = 0
        self._last: tuple[Result, Seen] | None = None
        self.reset()

    def reset(self) -> None:
        """Learn the room afresh, as for other cameras. What the volunteer set is kept."""
        self._room: Room | None = None
        self._span, self._rest, self._reach = Span(), math.nan, math.nan
        self._here_s, self._gone_s, self._unmatched_s = 0.0, math.inf, 0.0
        self._hand: Hand | None = None
        self._front = np.zeros(GRID[::-1], bool)

    def set_end(self, end: Literal["near", "far"]) -> bool:
        """Fix one end at the hand that is held up. Without a hand, free both ends and return False."""
        self._settings += 1
        if self._hand is None:
            self._set = {}
            return False
        self._set = self._set | {end: self._hand.lead}
        return True

    def update(self, result: Result) -> Seen:
        """Results may be skipped or repeated, and a looping source's time may fall back."""
        if self._last and self._last[0] is result:
            return self._last[1]
        dt_s = min(max(result.time_s - self._last[0].time_s, 0.0), LONGEST_STEP_S) if self._last else 0.0
        self._room = self._room or Room(result)
        found = self._room.update(result, dt_s)
        searched = result.disparity.max_disparity_px / result.left.shape[1] - found.wall
        hand = self._follow_hand(found, searched, dt_s)
        self._here_s, self._gone_s = (
            (self._here_s + dt_s, 0.0) if hand else (self._here_s, self._gone_s + dt_s)
        )
        if self._gone_s > (LEAVE_S if self._here_s >= ARRIVE_S else 0):
            self._here_s, self._rest = 0.0, math.nan
        present, self._hand = self._here_s >= ARRIVE_S, None
        if hand and present:
            leads = found.lead[found.body & found.shown]
            self._learn_span(
                hand.lead, float(np.quantile(leads, 0.3)) if leads.size else hand.lead, searched, dt_s
            )
            self._hand = hand._replace(nearness=float(np.clip(self._span.nearness(hand.lead), 0, 1)))
        body = found.changed if hand and hand.too_close else found.body & present
        front = self._front & bool(self._hand)
        self._last = result, Seen(present, self._hand, body, front, found.lead, found.wall, self._span)
        return self._last[1]

    def _follow_hand(self, found: Foreground, searched: float, dt_s: float) -> Hand | None:
        """A hand that is still in view but no longer matched has not jumped back to the body behind it."""
        last, (hand, front) = self._hand, _nearest_part(found)
        if last and (hand is None or hand.lead < 0.8 * last.lead):
            matched = hand is not None and found.valid[self._front].mean() > 0.4
            hidden = found.changed[self._front].mean() > 0.5 and not matched
            # Past the end of the search, or out of the right camera's view.
            too_close = last.lead > 0.6 * searched or last.lead + found.wall > max(0.6 * last.x, 0.1)
            self._unmatched_s += dt_s
            if hidden and self._unmatched_s < (TOO_CLOSE_S if too_close else BLINK_S):
                return last._replace(too_close=too_close)
        elif last and hand and hand.lead > 1.5 * last.lead + MIN_SPAN_WIDTHS / 2:
            # A leap forward is a false match, unless it lasts.
            self._unmatched_s += dt_s
            if self._unmatched_s < 0.7 * BLINK_S:
                return last
        self._front, self._unmatched_s = front, 0.0
        return hand

    def _learn_span(self, lead: float, chest: float, searched: float, dt_s: float) -> None:
        """Far is where the visitor stands, and near is how close hands come."""
        if math.isnan(self._rest):
            self._rest = lead
            self._reach = float(np.fmax(self._reach, FIRST_REACH * lead))
        if lead < self._rest or lead - chest < MIN_SPAN_WIDTHS / 2:
            self._rest = eased(self._rest, lead, dt_s, 0.3 if lead < self._rest else FORGET_S)
        else:  # an arm is held out, so the body behind it shows where it would rest
            self._rest = eased(self._rest, chest, dt_s, FORGET_S / 4)
        self._reach = eased(self._reach, lead, dt_s, 0.2 if lead > self._reach else FORGET_S)
        near = min(max(self._reach, 2 * self._rest), 0.85 * searched)
        far, least = self._set.get("far", self._rest), MIN_SPAN_WIDTHS
        if "near" in self._set:
            near, least = self._set["near"], least / 4
            far = min(far, near - least)
        self._span = Span(far, max(near, far + least), self._settings)


def eased(shown: float | None, measured: float, dt_s: float, lag_s: float) -> float:
    """A value that follows `measured` calmly enough to read."""
    return measured if shown is None else measured + (shown - measured) * math.exp(-dt_s / lag_s)


def _nearest_part(found: Foreground) -> tuple[Hand | None, Mask]:
    least, measured = round(HAND_SHARE * found.body.size), found.body & found.valid
    if np.count_nonzero(measured) < 2 * least:
        return None, np.zeros_like(measured)
    nearest = float(np.partition(found.lead[measured], -least)[-least])
    part = found.body & found.shown & (abs(found.lead - nearest) < max(1.5 * CLEAR_WIDTHS, 0.15 * nearest))
    # Fingers that the matcher shows apart from their palm still belong to it.
    _, labels = cv2.connectedComponents(cv2.dilate(part.view(np.uint8), np.ones((5, 5), np.uint8)))
    front = part & (labels == np.bincount(labels[part].astype(np.intp)).argmax())
    rows, columns = np.nonzero(front)
    x, y = float(columns.mean() + 0.5) / GRID[0], float(rows.mean() + 0.5) / GRID[1]
    return Hand(x, y, float(np.quantile(found.lead[front], 0.7)), 0.0), front
