"""Follows the fusion filter's belief about the toy in the ring, and marks where it changes."""

import numpy as np

from stereolive import render
from stereolive.app.visitor.display import RING_SHARE, Display, FusionTrack, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, eyes, middle
from stereolive.fusion import UNKNOWN, Fusion
from stereolive.pipeline import Result
from stereolive.render import palette

SAME_TOY_ARCMIN = 8.0
MIN_REGIONS = 8
# A toy that pops into the ring, or is snatched from it, has not crossed any limit.
JUMP_ARCMIN = 20.0
STEADY_S = 0.3
CLEAR_GAP_ARCMIN = 5.0
CELEBRATE_S = 3.0


class DoubleVision(Exhibit):
    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._arcmin: float | None = None
        self._fused = True
        self._followed_s = self._celebrate_s = 0.0
        self._split_arcmin: float | None = None
        self._joined_arcmin: float | None = None

    def _advance(self, result: Result, dt_s: float) -> Display:
        self._celebrate_s -= dt_s
        if toy := _toy(result.fusion):
            self._follow(*toy, dt_s)
        else:
            self._arcmin = None
        if toy is None or toy[0] < SAME_TOY_ARCMIN:
            verdict = Verdict("none")
        elif self._fused:
            verdict = Verdict("later" if self._celebrate_s > 0 else "single", palette.FUSED)
        else:
            verdict = Verdict("double", palette.DOUBLE)
        return Display(
            {**eyes(result), "brain-view": render.VIEWS["percept"].draw(result).image},
            verdict,
            FusionTrack(self._arcmin, self._fused, self._split_arcmin, self._joined_arcmin),
            ring=verdict.colour,
        )

    def _follow(self, arcmin: float, fused: bool, dt_s: float) -> None:
        jumped = self._arcmin is None or abs(arcmin - self._arcmin) > JUMP_ARCMIN
        self._followed_s = 0.0 if jumped else self._followed_s + dt_s
        if fused != self._fused and self._followed_s > STEADY_S and arcmin > 0:
            if not fused:
                self._split_arcmin = arcmin
            else:
                self._joined_arcmin = arcmin
                if self._split_arcmin is not None and arcmin < self._split_arcmin - CLEAR_GAP_ARCMIN:
                    self._celebrate_s = CELEBRATE_S
        self._arcmin, self._fused = arcmin, fused


def _toy(fusion: Fusion) -> tuple[float, bool] | None:
    """The disparity of the nearest sizeable thing in the ring, and whether most of it is fused."""
    known = middle(fusion.state, RING_SHARE) != UNKNOWN
    arcmin, p_fused = (middle(grid, RING_SHARE)[known] for grid in (fusion.disparity_arcmin, fusion.p_fused))
    if arcmin.size < 2 * MIN_REGIONS:
        return None
    toy = abs(arcmin - np.sort(arcmin)[-MIN_REGIONS]) <= SAME_TOY_ARCMIN
    return float(np.median(arcmin[toy])), bool(np.median(p_fused[toy]) > 0.5)
