"""When an unattended stand invites, begins, moves on and locks. It is told the time, and knows no widget."""

import math
from typing import Literal

HOLD_S = 3.0  # the long press
RELOCK_S = 30.0
EMPTY_S = 8.0  # without a visitor, before the stand invites the next
TOUCHED_S = 20.0  # for which a key or a button counts as a visitor, who has chosen what to see
SHORTEST_S, LONGEST_S = 25.0, 50.0  # for one exhibit
LINGER_S = 15.0  # after its payoff
GAME_S = 120.0  # the most that a game in play is waited for
SCORE_S = 6.0  # to read a game's result

type Move = Literal["invite", "begin", "next"]


class Lock:
    """Opens to one unbroken press, and closes again by itself."""

    def __init__(self) -> None:
        self._pressed_s = math.inf
        self._open_until_s = -math.inf

    def press(self, now_s: float) -> None:
        self._pressed_s = now_s

    def release(self) -> None:
        self._pressed_s = math.inf

    def held_share(self, now_s: float) -> float:
        return max(0.0, now_s - self._pressed_s) / HOLD_S

    def is_open(self, now_s: float) -> bool:
        if self.held_share(now_s) >= 1:
            self.release()
            self.keep_open(now_s)
        return now_s < self._open_until_s

    def keep_open(self, now_s: float) -> None:
        self._open_until_s = now_s + RELOCK_S


class Rota:
    """Decides what is on show, from who is there and how they are getting on."""

    def __init__(self, now_s: float) -> None:
        self.inviting = True
        self._seen_s = self._touched_s = -math.inf
        self.began(now_s)

    def began(self, now_s: float) -> None:
        """An exhibit has started, whoever chose it."""
        self._began_s, self._due_s = now_s, now_s + LONGEST_S

    def touched(self, now_s: float) -> None:
        self._touched_s, self._due_s = now_s, max(self._due_s, now_s + TOUCHED_S)

    def elapsed_share(self, now_s: float) -> float:
        return min(1.0, (now_s - self._began_s) / (self._due_s - self._began_s))

    def move(self, now_s: float, *, on_scene: bool, someone: bool, payoff: bool, busy: bool) -> Move | None:
        """Built-in scenes are their own invitation, and simply take turns."""
        if someone or on_scene:
            self._seen_s = now_s
        empty = now_s - self._seen_s > EMPTY_S and now_s - self._touched_s > TOUCHED_S
        if empty != self.inviting:
            self.inviting = empty
            return "invite" if empty else "begin"
        if busy:
            self._due_s = max(self._due_s, min(now_s + SCORE_S, self._began_s + GAME_S))
        elif payoff or on_scene:
            soonest_s = max(self._began_s + SHORTEST_S, self._touched_s + TOUCHED_S, now_s + LINGER_S)
            self._due_s = min(self._due_s, soonest_s)
        return "next" if now_s >= self._due_s and not self.inviting else None
