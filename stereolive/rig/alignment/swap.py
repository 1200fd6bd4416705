"""When to ask whether the two views have changed places, and when to believe it."""

from collections import deque
from collections.abc import Callable
from statistics import fmean

import numpy as np

from stereolive.frames import Floats, Image, Mask
from stereolive.rig.warp import Warp

# As `disparity.order.order_evidence`, which lies in a layer above this one.
type OrderJudge = Callable[[Image, Image, Mask, float], float]

FIRST_LOOKS, LATER_LOOKS = 3, 5
NEEDED, CERTAIN = 1.7, 3.0  # standard errors: to swap, and to stop looking
BEYOND_TOE_IN = 0.2  # in widths; cameras seldom turn inwards so far that a whole scene lies beyond this
HINT = 1.0  # standard errors, for a scene that does, and whose top is nearer than its bottom as well
FLOOR = 1.5  # in favour of a scene whose bottom is nearer, as most are: outlines alone can mislead
SLOPED = 0.25  # a correlation of disparity with height


class OrderCheck:
    """Judges the first few looks, and later ones now and then for as long as the scene leaves it open."""

    def __init__(self, judge: OrderJudge) -> None:
        self._judge = judge
        self._scores: deque[float] = deque(maxlen=FIRST_LOOKS)
        self._looks, self._certain = 0, False

    def reopen(self) -> None:
        """The cameras have moved. What was seen before counts until new looks have replaced it."""
        self._looks, self._certain = 0, False

    def look(self, warp: Warp, first: Image, second: Image, matches: Floats) -> bool:
        """Whether a raw pair's eyes look swapped by now. `matches` are aligned, in frame units."""
        self._looks += 1
        if not self._certain and (self._looks <= FIRST_LOOKS or self._looks % LATER_LOOKS == 0):
            self._scores.append(self._score(warp, first, second, matches))
            fresh = self._looks >= len(self._scores)
            self._certain = fresh and abs(fmean(self._scores)) > CERTAIN
        return fmean(self._scores) < -NEEDED

    def _score(self, warp: Warp, first: Image, second: Image, matches: Floats) -> float:
        """The scene is centred on zero disparity, so that cameras which turn in or out look alike."""
        width, height = warp.size
        disparities = matches[:, 0] - matches[:, 2]
        far_px, near_px = np.sort(disparities)[[3, -4]] * width
        shift_px = round((far_px + near_px) / 2)
        in_left, in_right = (np.s_[:, max(px, 0) : width + min(px, 0)] for px in (shift_px, -shift_px))
        seen = warp.coverage.both(shift_px) if warp.coverage else np.ones((height, width), bool)
        left, right = warp.apply(first, second)
        evidence = self._judge(left[in_left], right[in_right], seen[in_left], (near_px - far_px) / 2)
        ground = np.cov(matches[:, 1], disparities)[0, 1] / (matches[:, 1].std() * disparities.std() + 1e-12)
        if ground > SLOPED:
            return evidence + FLOOR
        return evidence - HINT if near_px < -BEYOND_TOE_IN * width and ground < -SLOPED else evidence
