"""The empty room, learned as the stand runs, and what stands in front of it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from stereolive.frames import Floats, Image, Mask
from stereolive.results import Result

GRID = 160, 120  # across and down
CLEAR_WIDTHS = 2 / 640  # by which a visitor stands out from what is behind them
CHANGED_LEVELS = 14  # of 255, in any colour
VISITOR_SHARE, STIR_SHARE = 0.008, 0.001  # the least of the picture that is a visitor, and a movement of one
FURNITURE_S = 45.0  # what keeps still for this long is part of the room
EMPTY_S = 3.0  # until nothing has stirred for this long, someone may have been there from the start


@dataclass(frozen=True, eq=False)
class Foreground:
    """Maps of the size of `GRID`. Disparities are in picture widths."""

    wall: float  # the disparity of the far side of the room
    lead: Floats  # over the wall
    valid: Mask
    shown: Mask
    changed: Mask  # looks different from the empty room
    body: Mask  # in front of the room, with any plain parts that the eyes could not match


class Room:
    """The room is whatever is farthest, or has kept still for long."""

    def __init__(self, first: Result) -> None:
        widths, shown, look = _samples(first)
        self._behind, self._empty = np.where(shown, widths, np.float32(np.nan)), look
        self._still, self._still_s = look.copy(), np.zeros(GRID[::-1], np.float32)
        self._revision, self._calm_s = first.rectified.revision, 0.0
        self._body = self._early = np.zeros(GRID[::-1], bool)

    def update(self, result: Result, dt_s: float) -> Foreground:
        widths, shown, look = _samples(result)
        changed = _differs(look, self._empty)
        if result.rectified.revision != self._revision:
            # Aligning the cameras anew can move every disparity.
            moved = (widths - self._behind)[shown & ~changed & np.isfinite(self._behind)]
            self._behind += np.median(moved) if moved.size > 0.1 * shown.size else 0
            self._revision = result.rectified.revision
        known = self._behind[::3, ::3][np.isfinite(self._behind[::3, ::3])]
        searched = result.disparity.min_disparity_px / result.left.shape[1]
        wall = float(np.quantile(known, 0.25)) if known.size else searched
        lead, behind = widths - np.float32(wall), np.where(np.isnan(self._behind), wall, self._behind)
        # A false match on a bare wall is nearer too, but looks no different.
        different = _closed(changed, 9)
        nearer = shown & different & (widths > behind + CLEAR_WIDTHS)
        body = _pieces(nearer, nearer, VISITOR_SHARE)
        if self._calm_s < EMPTY_S:
            self._early = self._there_from_the_start(nearer, lead, shown, dt_s)
            body |= self._early
        self._body = body = _closed(_pieces(body | changed & ~shown, body, VISITOR_SHARE), 3)
        self._learn(widths, shown, look, changed, wall, dt_s)
        return Foreground(wall, lead, _sampled(result.disparity.valid), shown, changed, body)

    def _there_from_the_start(self, nearer: Mask, lead: Floats, shown: Mask, dt_s: float) -> Mask:
        """They were learned as part of the room. A small movement gives away all that adjoins it in depth."""
        stirring = _pieces(nearer, nearer, STIR_SHARE) | self._early & shown & (self._still_s < 1)
        stirring &= lead > 3 * CLEAR_WIDTHS
        if stirring.mean() < STIR_SHARE:
            self._calm_s += dt_s
            return np.zeros_like(nearer)
        self._calm_s, depth = 0.0, float(np.median(lead[stirring]))
        whole = _pieces(shown & (abs(lead - depth) < 0.15 * depth), stirring, STIR_SHARE)
        upright = whole.any(axis=1).mean() > 0.5 * whole.any(axis=0).mean()  # unlike a strip of floor
        return whole & (upright and whole.mean() > max(VISITOR_SHARE, 1.5 * nearer.mean()))

    def _learn(
        self, widths: Floats, shown: Mask, look: Floats, changed: Mask, wall: float, dt_s: float
    ) -> None:
        moved = _differs(look, self._still)
        cv2.copyTo(look, moved.view(np.uint8), self._still)
        # The middle of a plain shirt seems to keep still, but its wearer does not.
        alive = moved | _pieces(self._body, moved, STIR_SHARE)
        self._still_s = np.where(alive, np.float32(0), self._still_s + np.float32(dt_s))
        # Only what stood well out from the wall can have gone: a halo around a visitor is far too.
        stood = self._behind - wall
        uncovered = shown & changed & ~moved & (stood > 2 * CLEAR_WIDTHS) & (abs(widths - wall) < 0.6 * stood)
        settled = uncovered | (self._still_s > FURNITURE_S)
        cv2.copyTo(look, settled.view(np.uint8), self._empty)
        clear, share = ~changed & ~self._body, -math.expm1(-dt_s / 2)
        np.copyto(self._behind, widths, where=shown & (settled | clear & np.isnan(self._behind)))
        cv2.accumulateWeighted(look, self._empty, share, clear.view(np.uint8))
        cv2.accumulateWeighted(widths, self._behind, share, (clear & shown).view(np.uint8))


def _samples(result: Result) -> tuple[Floats, Mask, Floats]:
    """Disparity, where it is shown, and colour."""
    widths = _sampled(result.disparity.disparity_px) / np.float32(result.left.shape[1])
    look = cv2.blur(cv2.resize(result.left, GRID), (3, 3)).astype(np.float32)
    return widths, _sampled(result.disparity.shown), look


def _sampled(plane: Image) -> Image:
    numbers = plane.view(np.uint8) if plane.dtype == bool else plane
    return cv2.resize(numbers, GRID, interpolation=cv2.INTER_NEAREST).view(plane.dtype)


def _closed(mask: Mask, side: int) -> Mask:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)).view(bool)


def _differs(look: Floats, other: Floats) -> Mask:
    """Beyond what a camera's changing exposure does to the whole picture."""
    ratios = (look[::8, ::8] + 4) / (other[::8, ::8] + 4)
    gain = float(np.median(ratios))
    # Where most of the picture does not agree on a gain, a visitor fills it.
    gain = gain if np.mean(abs(ratios / gain - 1) < 0.08) > 0.5 else 1.0
    blue, green, red = cv2.split(cv2.absdiff(look, gain * other))
    return cv2.max(cv2.max(blue, green), red) > CHANGED_LEVELS


def _pieces(mask: Mask, marked: Mask, least_share: float) -> Mask:
    """The connected pieces of `mask` in which at least this share of the picture is `marked`."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    kept = np.bincount(labels[marked & mask].astype(np.intp), minlength=count) > least_share * mask.size
    return kept.take(np.asarray(labels, np.int32))
