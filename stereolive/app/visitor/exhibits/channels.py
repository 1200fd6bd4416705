"""Li and Atick's sum and difference of the two eyes, converged on the middle of the scene's depth."""

import math

import cv2
import numpy as np

from stereolive.app.visitor.display import Display, Shares, Verdict
from stereolive.app.visitor.exhibits.base import Exhibit, converged, eased, eyes
from stereolive.coding import sum_and_difference
from stereolive.pipeline import Result
from stereolive.render import palette
from stereolive.render.paint import grey

DIFFERENCE_GAIN = 3.0
# Dark where the eyes agree, and in an eye's own colour where that eye sees the brighter patch.
_STOPS = (palette.TEXT, palette.RIGHT_EYE, palette.BACKGROUND, palette.LEFT_EYE, palette.TEXT)
_COLOURS = np.column_stack(
    [np.interp(np.arange(256), (0, 40, 128, 216, 255), channel) for channel in np.transpose(_STOPS)[::-1]]
).astype(np.uint8)[:, None]


class Channels(Exhibit):
    def __init__(self, *, live: bool = False) -> None:
        super().__init__(live=live)
        self._shared: float | None = None

    def _advance(self, result: Result, dt_s: float) -> Display:
        left, right = converged(result)
        found = sum_and_difference(grey(left), grey(right))
        levels = cv2.addWeighted(
            found.difference, 127 * DIFFERENCE_GAIN, found.difference, 0, 128, dtype=cv2.CV_8U
        )
        pictures = eyes(result) | {
            "sum": cv2.addWeighted(left, 0.5, right, 0.5, 0),
            "difference": cv2.applyColorMap(levels, _COLOURS),
        }
        if math.isnan(found.variance_ratio):
            return Display(pictures, Verdict("blank"))
        self._shared = eased(self._shared, 1 - 1 / (1 + found.variance_ratio), dt_s, 0.4)
        return Display(pictures, Verdict("shared", number=round(100 * self._shared)), Shares(self._shared))
