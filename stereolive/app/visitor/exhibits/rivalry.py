"""The two eyes' pictures compete, whenever the model cannot match one with the other."""

import math
from collections import deque

import cv2
import numpy as np

from stereolive import render
from stereolive.app.visitor.display import Display, Turns, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, eased, eyes
from stereolive.frames import as_grey
from stereolive.fusion import Rivalry
from stereolive.fusion.fixation import TRUSTED_CORRELATION
from stereolive.pipeline import Result
from stereolive.render import palette

HISTORY_S, SAMPLE_S = 20.0, 0.05
AGREEING_SHARE = 0.3  # of the regions
SAME_LIGHT = 0.03  # of white
FADE_S = 0.12


class TakingTurns(Exhibit):
    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._rivalry = Rivalry(np.random.default_rng(1))
        self._agreement: float | None = None
        self._left_share: float | None = None
        samples = round(HISTORY_S / SAMPLE_S)
        self._history = deque([math.nan] * samples, samples)
        self._unsampled_s = 0.0

    def _advance(self, result: Result, dt_s: float) -> Display:
        left, right = (as_grey(eye[::4, ::4]) / np.float32(255) for eye in (result.left, result.right))
        dominance = self._rivalry.update(left, right, dt_s)
        matched = float(np.mean(result.fusion.correlation > TRUSTED_CORRELATION))
        # Blank views match nowhere, yet they agree.
        if cv2.absdiff(left, right).mean() < SAME_LIGHT:
            matched = 1.0
        self._agreement = eased(self._agreement, matched, dt_s, 0.4)
        agree = self._agreement > AGREEING_SHARE
        self._left_share = share = eased(self._left_share, dominance, dt_s, FADE_S)
        samples, self._unsampled_s = divmod(self._unsampled_s + dt_s, SAMPLE_S)
        self._history.extend([math.nan if agree else share] * int(samples))
        if agree:
            seen, verdict, glow = render.VIEWS["percept"].draw(result).image, Verdict("agree"), {}
        else:
            seen = cv2.addWeighted(result.left, share, result.right, 1 - share, 0)
            verdict = (
                Verdict("left-wins", palette.LEFT_EYE)
                if share > 0.5
                else Verdict("right-wins", palette.RIGHT_EYE)
            )
            glow = {"left": share, "right": 1 - share}
        return Display(
            {**eyes(result), "brain-view": seen}, verdict, Turns(np.array(self._history)), glow=glow
        )
