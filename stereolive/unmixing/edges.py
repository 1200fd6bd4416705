"""Online non-negative factorisation, B = M A, regularised so that the sources' edges seldom coincide.

Any non-negative cone around the pixels fits B exactly, so plain NMF has no one answer. Each frame minimises

    J(M, A) = FIT_WEIGHT misfit(M, A) + edges(A) + ANGLE_WEIGHT angle(A),    M >= 0, A >= 0
    misfit = mean(max(0, |B - M A|^2 - 16 v)) / (v + 1e-6), over every third row and column
    edges = sum(w min(1, g / t)) / sum(w + 0.6), added up for each e in TOLERANCES
    t = e^2 d + 2.4 v + 5e-7,    w = (d / t)^1.5

B is projected on its two leading eigenvectors, whose plane holds A's rows; v is the remaining noise variance.
The sums cover 5x5 blocks, across and down; edges fades over MEMORY_S. In a block, d is the squared gradient
along the second eigenvector, and g that of the weaker source: its unclipped output's, times det(A A^T) for
unit rows. Blocks where both sources change, or neither, have w = 0.

In that plane, with axes p and q, a row is a slope q/p. The best M is each pixel's projection on the cone, and
J then splits into one function of each row's slope. Every pixel and block adds a clipped quadratic to it, so
running sums give J at all of `LOG_SLOPES`, and the update takes the global minimum among them, as
tests/unmixing/test_objective.py checks by brute force.
"""

import math
from dataclasses import dataclass

import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats
from stereolive.results import Histograms
from stereolive.unmixing.linear import NOISE_FLOOR, Plane, combine

BINS = 600
LOG_LOW, LOG_HIGH = -5.0, 1.0
LOG_SLOPES = LOG_LOW + (np.arange(BINS) + 0.5) * (LOG_HIGH - LOG_LOW) / BINS  # bin centres, ln|slope|
SLOPES = np.exp(LOG_SLOPES)
ANGLES_RAD = np.arctan(SLOPES)
MEMORY_S = 0.3
MIN_BRIGHT_PIXELS = 100

FIT_WEIGHT, ANGLE_WEIGHT = 100.0, 0.03
# The misfit is in units of the noise's variance, plus a floor. Residuals within four SDs are free.
FIT_FLOOR, FREE_VARIANCES = 1e-6, 16.0
BLOCK_PX = 5
# A source is flat in a block if it changes by less than noise does, plus this share of the eyes' difference.
# The first tolerance is precise on clean edges; the second copes with grain in the pictures themselves.
TOLERANCES = (0.015, 0.12)
FLAT_VARIANCES, FLAT_FLOOR = 2.4, 5e-7
LEAST_EDGE = 0.88  # of the flatness limit: a block whose eyes differ by less says nothing
# Noise alone gives some blocks a weight near 1, at any slope. Counting every block for this much in the total
# keeps such chance votes from outweighing the angle, so that with few edges the cone stays tight.
ABSTAINING_WEIGHT = 0.6


@dataclass(frozen=True, eq=False)
class Evidence:
    """J's terms, shape (2, BINS), for a row of A at each positive and each negative slope of `plane`."""

    plane: Plane
    misfit: np.ndarray
    votes: np.ndarray
    """What such a row takes off the edge penalty, by leaving the other source flat in some blocks."""

    def votes_in(self, plane: Plane) -> np.ndarray:
        """The votes for the same weights, in axes that have turned with the scene."""
        along, across = self.plane.axes @ plane.axes[0]
        turn_rad = math.atan2(across, along)
        turned = zip((ANGLES_RAD + turn_rad, ANGLES_RAD - turn_rad), self.votes, strict=True)
        return np.array([np.interp(angles, ANGLES_RAD, votes) for angles, votes in turned])

    def after(self, past: Evidence, dt_s: float) -> Evidence:
        """This frame's misfit, with an edge penalty that remembers earlier frames."""
        votes = self.votes + math.exp(-dt_s / MEMORY_S) * (past.votes_in(self.plane) - self.votes)
        votes[votes < 1e-20] = 0  # fading further would reach denormal numbers, which are slow
        return Evidence(self.plane, self.misfit, votes)

    def minimum(self) -> tuple[np.ndarray, Histograms]:
        """The (2, n) weights with the lowest J."""
        shared, differing = self.plane.axes
        tilt = differing / np.maximum(shared, 1e-6)
        # A steeper slope than this would make a weight negative.
        most = 1 / np.maximum([-tilt.min(), tilt.max()], 1e-6)
        cost = FIT_WEIGHT * self.misfit - self.votes + ANGLE_WEIGHT * ANGLES_RAD
        best = np.where(most[:, None] >= SLOPES, cost, np.inf).argmin(axis=1)
        mixing = np.maximum(shared + np.outer(SLOPES[best] * (1, -1), differing), 0)
        shares = self.votes / np.maximum(self.votes.sum(axis=1, keepdims=True), 1e-300)
        allowed = np.log([_tightest_slopes(self.misfit), most]).T
        return mixing, Histograms(shares, LOG_SLOPES[best], allowed)

    def separation(self, mixing: np.ndarray) -> float | None:
        """1 less the worse output's crosstalk, with the voting edges standing in for the true weights."""
        if self.votes.sum(axis=1).min() < 1e-6:
            return None
        shared, differing = self.plane.axes @ mixing.T
        leaks = []
        for side, row_rad in enumerate(np.arctan2(differing, shared) * (1, -1)):
            # The other output is blind along this row: it shows each source by its angle from it.
            wrong_rad = _weighted_median(abs(ANGLES_RAD - row_rad), self.votes[side])
            right_rad = _weighted_median(abs(ANGLES_RAD + row_rad), self.votes[1 - side])
            leaks.append(wrong_rad / max(right_rad, 1e-12))
        return max(0.0, 1 - max(leaks))


class EdgeMemory:
    """Carries the edge penalty through a video."""

    def __init__(self) -> None:
        self._memory: Evidence | None = None
        self._newest: Evidence | None = None

    def update(self, mixtures: Floats, plane: Plane, dt_s: float) -> Evidence | None:
        """The objective as of this frame; None if the frame is too dark or small to tell."""
        seen = gather_evidence(mixtures, plane)
        if seen is None:
            return None
        if self._memory is None or self._newest is None:
            self._memory = self._newest = seen
        elif dt_s > 0:
            self._memory, self._newest = seen.after(self._memory, dt_s), seen
        elif not np.array_equal(plane.axes, self._newest.plane.axes):
            # Other mixtures at the same instant: answer as for a still picture, and leave the memory be.
            return seen
        return self._memory


def gather_evidence(mixtures: Floats, plane: Plane) -> Evidence | None:
    """One frame's terms of J, or None if too few pixels stand above the noise."""
    p, q = combine(mixtures, plane.axes)
    tensors = np.empty((2, (p.shape[0] - 1) // BLOCK_PX, (p.shape[1] - 1) // BLOCK_PX, 3))
    _block_tensors(p, q, 0, 1, tensors[0])
    _block_tensors(p, q, 1, 0, tensors[1])
    noise = plane.noise_variance if len(mixtures) > 2 or not tensors.size else _noise_in_plane(tensors)
    step, changes = 3 if p.size > 90 * MIN_BRIGHT_PIXELS else 1, np.zeros((2, BINS + 1, 3))
    if _add_pixels(p, q, step, FREE_VARIANCES * noise, changes) < MIN_BRIGHT_PIXELS:
        return None
    misfit = _running_sum(changes, SLOPES) / (p[::step, ::step].size * (noise + FIT_FLOOR))
    votes, too_flat = np.zeros((2, BINS)), 0.9 * _tightest_slopes(misfit)
    abstaining = ABSTAINING_WEIGHT * tensors[..., 0].size
    for tolerance in TOLERANCES:
        changes[:] = 0
        weight = _add_blocks(tensors.reshape(2, -1, 3), too_flat, tolerance, noise, changes)
        votes += _running_sum(-changes, SLOPES) / max(weight + abstaining, 1e-300)
    return Evidence(plane, misfit, votes)


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = values.argsort(kind="stable")
    totals = weights[order].cumsum()
    return float(values[order[totals.searchsorted(totals[-1] / 2)]])


def _noise_in_plane(tensors: np.ndarray) -> float:
    """Two mixtures leave no noise off the plane, so take it from the blocks that keep closest to one line."""
    pp, pq, qq = tensors.reshape(-1, 3).T
    return max(float(np.quantile((pp + qq) / 2 - np.hypot((pp - qq) / 2, pq), 0.05)), NOISE_FLOOR)


def _tightest_slopes(misfit: np.ndarray) -> np.ndarray:
    """The cone that just holds the pixels, bar a few."""
    return SLOPES[(FIT_WEIGHT * misfit[:, :-1] > 1).sum(axis=1)]


@kernel
def _bins_below(slope: float) -> int:
    place = (math.log(max(slope, 1e-30)) - LOG_LOW) * (BINS / (LOG_HIGH - LOG_LOW)) + 0.5
    return int(min(max(place, 0.0), BINS))


@kernel
def _running_sum(changes: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Sums of (a r^2 - 2 b r + c) / (1 + r^2) at each slope r, from the changes in a, b and c, inward."""
    sums = np.empty((2, BINS))
    for side in range(2):
        a = b = c = 0.0
        for place in range(BINS, 0, -1):
            a, b, c = a + changes[side, place, 0], b + changes[side, place, 1], c + changes[side, place, 2]
            r = slopes[place - 1]
            sums[side, place - 1] = max((a * r * r - 2 * b * r + c) / (1 + r * r), 0.0)
    return sums


@kernel
def _add_pixels(p: Floats, q: Floats, step: int, free: float, changes: np.ndarray) -> int:
    """A pixel outside the cone costs its squared distance from it, less `free`. Counts the bright pixels."""
    bright, darkest = 0, max(3 * math.sqrt(free), 0.002)
    for y in range(0, p.shape[0], step):
        for x in range(0, p.shape[1], step):
            along, across = np.float64(p[y, x]), np.float64(abs(q[y, x]))
            bright += int(along > darkest)
            a, b, c = along * along - free, along * across, across * across - free
            if c > 0 and along > 0:
                side, place = int(q[y, x] < 0), _bins_below(c / (b + math.sqrt(free * (a + c + free))))
                changes[side, place, 0] += a
                changes[side, place, 1] += b
                changes[side, place, 2] += c
    return bright


@kernel
def _block_tensors(p: Floats, q: Floats, down: int, across: int, tensors: np.ndarray) -> None:
    """Means of dp dp, dp dq and dq dq in each block, for first differences in one direction."""
    rows, columns = tensors.shape[:2]
    width = columns * BLOCK_PX
    pp, pq, qq = np.empty(width, np.float32), np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(rows):
        for x in range(width):
            pp[x] = pq[x] = qq[x] = 0
        for y in range(row * BLOCK_PX, (row + 1) * BLOCK_PX):
            p_row, p_next, q_row, q_next = p[y], p[y + down, across:], q[y], q[y + down, across:]
            for x in range(width):
                dp, dq = p_next[x] - p_row[x], q_next[x] - q_row[x]
                pp[x] += dp * dp
                pq[x] += dp * dq
                qq[x] += dq * dq
        for column in range(columns):
            a = b = c = 0.0
            for x in range(column * BLOCK_PX, (column + 1) * BLOCK_PX):
                a, b, c = a + pp[x], b + pq[x], c + qq[x]
            tensors[row, column, 0] = a / BLOCK_PX**2
            tensors[row, column, 1] = b / BLOCK_PX**2
            tensors[row, column, 2] = c / BLOCK_PX**2


@kernel
def _add_blocks(
    tensors: np.ndarray, too_flat: np.ndarray, tolerance: float, noise: float, changes: np.ndarray
) -> float:
    """Add each block's penalty, less its ceiling, at the slopes that leave a source flat. Sum the weights."""
    total = 0.0
    for own in range(2):
        for block in range(tensors.shape[1]):
            pp, pq, qq = tensors[own, block, 0], tensors[own, block, 1], tensors[own, block, 2]
            limit = tolerance * tolerance * qq + FLAT_VARIANCES * noise + FLAT_FLOOR
            a, b, c = pp - limit, abs(pq), qq - limit
            if not ((qq > LEAST_EDGE * limit) & (a > 0) & (b * b > a * c)):
                continue
            # A clear slope in the other direction, too flat for either source, means that both change here.
            # Oblique gratings would otherwise elect a slope that is neither's.
            a2, b2, c2 = tensors[1 - own, block, 0], tensors[1 - own, block, 1], tensors[1 - own, block, 2]
            if c2 > limit and abs(b2) < too_flat[int(b2 < 0)] * a2 and 2 * b2 * b2 > a2 * c2:
                continue
            side, reach, weight = int(pq < 0), math.sqrt(b * b - a * c), qq / limit
            weight *= math.sqrt(weight)
            total += weight
            for slope, gain in (((b + reach) / a, weight / limit), ((b - reach) / a, -weight / limit)):
                place = _bins_below(slope)
                changes[side, place, 0] += gain * a
                changes[side, place, 1] += gain * b
                changes[side, place, 2] += gain * c
    return total
