"""Lehky's updates from a random start, slowed down; then the same with every mixture at 50/50."""

from dataclasses import replace

from stereolive.app.visitor.display import Blends, Display, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, eyes
from stereolive.pipeline import Result
from stereolive.render import palette
from stereolive.render.paint import grey, to_bytes
from stereolive.settings.unmixing import UnmixingSettings
from stereolive.unmixing import Unmixing, UnmixingStage

UNEVEN = UnmixingSettings(method="lehky", spread=0.25, noise_sd=0.005)
UNEVEN_S, EVEN_S = 18.0, 7.0
# Most of the change comes in the first few updates, so the pace starts low and rises.
FIRST_PACE_PER_S, PACE_GROWTH_PER_S2, TOP_PACE_PER_S = 2.0, 3.0, 60.0
SETTLED_ITERATIONS = 100
CLEAN_DB = -12.0


class Unmix(Exhibit):
    """Has a stage of its own, which a looping source does not restart."""

    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._start(even=False)

    def act(self) -> None:
        self._start(even=not self._even)

    def _start(self, *, even: bool) -> None:
        self._even, self._age_s = even, 0.0
        self._stage = UnmixingStage(replace(UNEVEN, spread=0.0) if even else UNEVEN)

    def _advance(self, result: Result, dt_s: float) -> Display:
        self._age_s += dt_s
        if self._age_s > (EVEN_S if self._even else UNEVEN_S):
            self.act()
        pace = min(FIRST_PACE_PER_S + PACE_GROWTH_PER_S2 * self._age_s, TOP_PACE_PER_S)
        self._stage.configure(
            replace(self._stage.settings, iterations_per_s=TOP_PACE_PER_S if self._even else pace)
        )
        found = self._stage.update(grey(result.left), grey(result.right), dt_s)
        assert found.factors is not None
        pictures = {f"muddle {index}": to_bytes(mixture) for index, mixture in enumerate(found.mixtures)}
        pictures |= {"first": to_bytes(found.factors[0]), "second": to_bytes(found.factors[1])}
        return Display(
            eyes(result) | pictures, self._verdict(found), Blends(tuple(found.true_mixing[0].tolist()))
        )

    def _verdict(self, found: Unmixing) -> Verdict:
        if found.crosstalk_db is None:
            return Verdict("even" if self._even else "same", palette.WARNING)
        if found.iterations >= SETTLED_ITERATIONS and found.crosstalk_db < CLEAN_DB:
            return Verdict("done", palette.GOOD)
        return Verdict("working", number=found.iterations)
