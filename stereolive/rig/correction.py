"""A model of two real cameras that brings matched points onto the same rows, and how to fit it.

Points here are in frame units: measured from the middle of the view, in widths. A correction
therefore means the same at every working size.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import cv2
import numpy as np

from stereolive.frames import Floats, Mask
from stereolive.rig.camera import Camera, Size, pinhole_matrix
from stereolive.rig.rectification import WIDEST_VIEW, Eye, Rectification, rotation_matrix

USUAL_FOCAL = 0.87  # 60 degrees across
# A richer model must cut the error by this factor, or it only bends the picture.
EARNED = 0.9
TRIALS = 200
STEP = 1e-6
LINEAR_REACH = 0.02  # slopes are reused this far
MIN_BARREL = 0.04  # less hardly moves a disparity
REGIONS = 4  # a side of the grid whose cells are left out in turn


class Prior(NamedTuple):
    """What is expected of a term before the rows are seen. One that they cannot show stays there."""

    spread: float
    mean: float = 0.0


UNKNOWN_BARREL = Prior(0.15)
# Nested models: each adds its terms to those before.
TIERS = (
    {"lift": Prior(0.3), "roll_rad": Prior(0.2), "log_zoom": Prior(0.2)},
    {"yaw_rad": Prior(0.1), "pitch_rad": Prior(0.1), "log_focal": Prior(0.25), "lift": Prior(0.03)},
    {"shared_roll_rad": Prior(0.05), "shared_yaw_rad": Prior(0.05)},
)
BARREL_GAP = Prior(0.05)
KEYSTONE_RAD = 0.015  # a smaller yaw bends a wall by about a pixel
PLAIN = 6.0  # standard errors


@dataclass(frozen=True, kw_only=True)
class ViewChange(ABC):
    """A turn of each camera that makes the two parallel.

    The first four terms are the right camera's against the left's. The shared terms turn both, for a
    baseline that does not run along the left camera's rows.
    """

    LEFT_SHARE_OF_YAW: ClassVar[float] = 0.0

    yaw_rad: float = 0.0
    pitch_rad: float = 0.0
    roll_rad: float = 0.0
    log_zoom: float = 0.0
    shared_yaw_rad: float = 0.0
    shared_roll_rad: float = 0.0

    @abstractmethod
    def matrices(self) -> tuple[Floats, Floats]:
        """The left and right homographies, in frame units."""

    def homographies(self, size: Size) -> tuple[Floats, Floats]:
        """The same in the pixels of a view of this size."""
        to_px = frame_units_to_px(size)
        left, right = (to_px @ matrix @ np.linalg.inv(to_px) for matrix in self.matrices())
        return left, right

    def eyes(self, rig: Rectification) -> tuple[Eye, Eye]:
        """Those whose views the homographies move."""
        return rig.left, rig.right

    def apply(self, matches: Floats) -> Floats:
        """Move matches, (n, 4) as x_left, y_left, x_right, y_right."""
        return move_matches(matches, *self.matrices())

    def restore(self, matches: Floats) -> Floats:
        """The inverse of `apply`."""
        return move_matches(matches, *(np.linalg.inv(matrix) for matrix in self.matrices()))

    def row_errors(self, matches: Floats) -> Floats:
        moved = self.apply(matches)
        return moved[:, 1] - moved[:, 3]

    def row_error(self, matches: Floats) -> float:
        """The median size of the row errors."""
        return float(np.median(np.abs(self.row_errors(matches))))

    def disparities(self, matches: Floats) -> Floats:
        moved = self.apply(matches)
        return moved[:, 0] - moved[:, 2]

    @cached_property
    def _turns(self) -> tuple[Floats, Floats]:
        left_yaw_rad = self.shared_yaw_rad - self.LEFT_SHARE_OF_YAW * self.yaw_rad
        shared = rotation_matrix(np.array([0, left_yaw_rad, self.shared_roll_rad]))
        tilt = rotation_matrix(np.array([self.pitch_rad, 0, self.roll_rad]))
        yaw = rotation_matrix(np.array([0, self.yaw_rad, 0]))
        return shared, yaw @ shared @ tilt * [1, 1, math.exp(-self.log_zoom)]


@dataclass(frozen=True, kw_only=True)
class Correction(ViewChange):
    """The turns of cameras whose lenses are guessed too.

    The middle of each view keeps its column: rows show a sideways shift too faintly to undo it.

    Attributes
    ----------
    lift
        How far the right lens's axis meets its picture above the left's.
    log_focal
        Against `USUAL_FOCAL`.
    barrel, barrel_gap
        The lenses' mean radial term (see `straighten`), and the right one's less the left one's.
    """

    LEFT_SHARE_OF_YAW: ClassVar[float] = 0.5

    lift: float = 0.0
    log_focal: float = 0.0
    barrel: float = 0.0
    barrel_gap: float = 0.0

    def matrices(self) -> tuple[Floats, Floats]:
        focal = USUAL_FOCAL * math.exp(self.log_focal)
        lens = np.array([focal, focal, 1])
        left, right = (
            lens[:, None] * turn / lens @ pinhole_matrix(1, 1, 0, -axis)
            for turn, (axis, _) in zip(self._turns, self._lenses, strict=True)
        )
        zoom, down = self._zoom, left[1, 2] / left[2, 2]
        left, right = (
            pinhole_matrix(zoom, zoom, -zoom * one[0, 2] / one[2, 2], -zoom * down) @ one
            for one in (left, right)
        )
        return left, right

    def eyes(self, rig: Rectification) -> tuple[Eye, Eye]:
        if not self._curved:
            return rig.left, rig.right
        eyes = []
        for eye, (axis, barrel) in zip((rig.left, rig.right), self._lenses, strict=True):
            assert not eye.camera.distorts
            matrix = frame_units_to_px(rig.size) @ pinhole_matrix(1, 1, 0, axis)
            raw = eye.camera.matrix @ np.linalg.solve(eye.matrix, matrix)
            eyes.append(Eye(Camera(raw, barrel * np.eye(8)[5], eye.camera.size), np.eye(3), matrix))
        return eyes[0], eyes[1]

    def apply(self, matches: Floats) -> Floats:
        if self._curved:
            points, squares, barrels = self._about_axes(matches)
            matches = matches + (points * (straighten(squares, barrels) - 1)[..., None]).reshape(-1, 4)
        return super().apply(matches)

    def restore(self, matches: Floats) -> Floats:
        matches = super().restore(matches)
        points, squares, barrels = self._about_axes(matches)
        return matches + (points * (1 / (1 + barrels * squares) - 1)[..., None]).reshape(-1, 4)

    def row_errors(self, matches: Floats) -> Floats:
        """At the raw pictures' scale, or a fit would gain by shrinking them."""
        errors = super().row_errors(matches)
        if not self._curved:
            return errors
        x, y = (matches[:, :2] + matches[:, 2:]).T / 2
        return errors / (self._zoom * stretch(x * x + y * y, y * y, self.barrel))

    @property
    def _curved(self) -> bool:
        return bool(self.barrel or self.barrel_gap)

    @property
    def straightens(self) -> bool:
        return abs(self.barrel) > MIN_BARREL

    @property
    def _zoom(self) -> float:
        """Straightening pushes the sides outwards; this brings them back into the view."""
        return min(1, max(WIDEST_VIEW, 1 / float(straighten(np.array(0.25), self.barrel))))

    @property
    def _lenses(self) -> list[tuple[float, float]]:
        """The row of each axis, and each radial term."""
        return [(-side * self.lift, self.barrel + side * self.barrel_gap) for side in (-0.5, 0.5)]

    def _about_axes(self, matches: Floats) -> tuple[Floats, Floats, Floats]:
        (left, left_barrel), (right, right_barrel) = self._lenses
        points = (matches - [0, left, 0, right]).reshape(-1, 2, 2)
        return points, points[..., 0] ** 2 + points[..., 1] ** 2, np.array([left_barrel, right_barrel])


NO_CORRECTION = Correction()


def straighten(squares: Floats, barrel: Floats | float) -> Floats:
    """The factor that undoes a lens, at these squared distances from its axis.

    The lens draws a point at `r` to `r / (1 + barrel r^2)`: OpenCV's k4, which follows wide lenses
    farther out than k1 does, and inverts exactly.
    """
    return 2 / (1 + np.sqrt(np.maximum(1 - 4 * barrel * squares, 0.01)))


def stretch(squares: Floats, along_squares: Floats, barrel: Floats | float) -> Floats:
    """How much `straighten` magnifies in one direction, given the squared offsets in that direction."""
    factor = straighten(squares, barrel)
    return factor + 2 * along_squares * barrel * factor**3 / (2 - factor)


def frame_units_to_px(size: Size) -> Floats:
    return pinhole_matrix(size[0], size[0], (size[0] - 1) / 2, (size[1] - 1) / 2)


def move_matches(matches: Floats, left: Floats, right: Floats) -> Floats:
    """Apply one homography to the matches' left ends and another to their right ends."""
    if not len(matches):
        return matches
    ends = (matches[None, :, :2], left), (matches[None, :, 2:], right)
    return np.hstack([cv2.perspectiveTransform(points, matrix)[0] for points, matrix in ends])


def consensus(matches: Floats, tolerance: float) -> Mask:
    """The largest set of matches whose row errors one lift, roll, zoom and baseline tilt explain."""
    x_left, y_left, x_right, y_right = matches.T
    design = np.column_stack([np.ones(len(matches)), x_right, y_right, x_left - x_right])
    errors = y_left - y_right
    samples = np.random.default_rng(0).integers(len(matches), size=(TRIALS, 5))
    rows = design[samples]
    # The ridge settles samples at one depth, which cannot show the tilt.
    normal = rows.mT @ rows + np.diag([1e-9, 1e-6, 1e-6, 1e-4])
    models = np.linalg.solve(normal, rows.mT @ errors[samples, None])[..., 0]
    misses = np.abs(np.einsum("tk,nk->tn", models, design) - errors)
    return misses[np.minimum(misses, tolerance).sum(axis=1).argmin()] < tolerance


@dataclass(frozen=True, eq=False)
class Fit[Model: ViewChange]:
    """A fitted model, with its last step's equations. `slopes` and `weighted` are (terms, matches)."""

    model: Model
    matches: Floats
    errors: Floats
    slopes: Floats
    weighted: Floats
    normal: Floats

    def spread(self, noise: float) -> float:
        """The standard error of the first term.

        What the model leaves of the lenses is shared by neighbouring matches, and never averages out.
        So most of it comes from leaving out whole regions of the view (a block jackknife).
        """
        variance = noise**2 * np.linalg.inv(self.normal)[0, 0]
        places = self.matches[:, :2] - self.matches[:, :2].min(axis=0)
        cells = (REGIONS * places / (places.max(axis=0) + STEP)).astype(int) @ [1, REGIONS]
        for cell in np.unique(cells):
            inside = cells == cell
            without = self.normal - self.weighted[:, inside] @ self.slopes[:, inside].T
            variance += np.linalg.solve(without, self.weighted[:, inside] @ self.errors[inside])[0] ** 2
        return math.sqrt(variance)


def fit_terms[Model: ViewChange](
    start: Model, priors: dict[str, Prior], matches: Floats, noise: float
) -> Fit[Model]:
    """Gauss-Newton with Cauchy weights on the named terms. `noise` is the row error of a good match."""

    def model(terms: Floats) -> Model:
        return replace(start, **dict(zip(priors, terms.tolist(), strict=True)))

    terms = np.array([getattr(start, name) for name in priors])
    spreads, means = np.array([*priors.values()]).T
    # Neighbours share their errors, so beyond a few hundred, more matches say no more.
    stiffness = np.diag(max(9, len(matches) / 40) * (noise / spreads) ** 2)
    sloped_at = terms + np.inf
    for _ in range(10):
        errors = model(terms).row_errors(matches)
        if np.abs(terms - sloped_at).max() > LINEAR_REACH:
            nudged = [model(terms + nudge).row_errors(matches) for nudge in STEP * np.eye(len(terms))]
            slopes, sloped_at = (errors - np.array(nudged)) / STEP, terms.copy()
        width = max(noise, 2 * float(np.median(np.abs(errors))))
        weighted = slopes / (1 + (errors / width) ** 2)
        normal = weighted @ slopes.T + stiffness
        step = np.linalg.solve(normal, weighted @ errors - stiffness @ (terms - means))
        terms += step * min(1, 0.2 / (np.abs(step).max() + STEP))
        if np.abs(step @ slopes).max() < noise / 10:
            break
    return Fit(model(terms), matches, errors, slopes, weighted, normal)


def shows_keystone(matches: Floats, noise: float) -> bool:
    """Whether the rows plainly show a sideways turn, or a lens that mimics one."""
    fit = fit_terms(NO_CORRECTION, TIERS[1] | TIERS[0], matches, noise)
    return abs(fit.model.yaw_rad) > max(KEYSTONE_RAD, PLAIN * fit.spread(noise))


def fit_correction(matches: Floats, noise: float, barrel: Prior | None = None) -> Correction:
    """The simplest correction that lines up these matches, most of which must be true.

    `barrel` is what is known of the lenses; None for views that are free of distortion.
    """
    tiers = [*TIERS, {"barrel": barrel, "barrel_gap": BARREL_GAP}] if barrel else TIERS
    best, best_cost = NO_CORRECTION, math.inf
    latest = start = Correction(barrel=barrel.mean if barrel else 0.0)
    priors: dict[str, Prior] = {}
    for tier in tiers:
        priors |= tier
        latest = fit_terms(latest, priors, matches, noise).model
        # The floor keeps noiseless pictures from earning terms with hundredths of a pixel.
        cost = float(np.minimum(np.abs(latest.row_errors(matches)), 5 * noise).mean()) + noise / 4
        # Pincushion lenses are rare, and the rows easily feign one.
        if cost < EARNED * best_cost and latest.barrel >= min(0, start.barrel) - MIN_BARREL:
            best, best_cost = latest, cost
        if EARNED * best_cost < noise / 2:
            break  # no match is that exact
    return best
