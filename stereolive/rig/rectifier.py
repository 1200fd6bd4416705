"""Raw pairs in, views with their rows in line out."""

import math
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from stereolive.compute import in_background
from stereolive.errors import CalibrationError
from stereolive.frames import Image, Mask, RawPair
from stereolive.rig.alignment.aligner import SOON_S, Aligner, Alignment
from stereolive.rig.alignment.jolt import Glimpse
from stereolive.rig.alignment.search import Range, default_range, place_range
from stereolive.rig.alignment.status import AlignmentStatus, describe
from stereolive.rig.alignment.survey import survey_scale
from stereolive.rig.alignment.swap import OrderJudge
from stereolive.rig.calibration import Calibration
from stereolive.rig.camera import Size, size_of
from stereolive.rig.correction import NO_CORRECTION
from stereolive.rig.depth import DepthGeometry
from stereolive.rig.rectification import Rectification, guess_rectifications
from stereolive.rig.warp import Coverage, Warp, working_scale
from stereolive.settings.rig import RigSettings


@dataclass(frozen=True, eq=False)
class Rectified:
    """Both views at the working size, and what is known about them.

    Attributes
    ----------
    coverage
        None where neither view has a blank margin.
    source_size
        The raw left frame's (width, height).
    search_px
        The disparities worth searching, inclusive.
    geometry
        None unless metres are known and still trusted.
    revision
        Changes whenever the views are warped differently.
    only_resized
        The views are the pair as it came, but for their size.
    """

    left: Image
    right: Image
    coverage: Coverage | None
    source_size: Size
    search_px: Range
    geometry: DepthGeometry | None
    alignment: AlignmentStatus
    revision: int
    only_resized: bool = False

    @property
    def seen(self) -> Mask | None:
        """The left-view pixels in which both cameras cover the horizon; None for all of them."""
        return self.coverage.both(0) if self.coverage else None


class Rectifier:
    """Applies the calibration, the alignment from the scene and the working size.

    Parameters
    ----------
    live
        Look at the scene on another thread, except for the very first pair, which may be the only
        one. Otherwise the same pairs always give the same views.
    judge
        Tells crossed eyes from the pictures. Without it, only a calibration can.

    Attributes
    ----------
    exchanged
        The pairs are taken to have their eyes crossed. Set it before the first if that is known.
    """

    def __init__(
        self,
        calibration: Calibration | None,
        settings: RigSettings,
        *,
        live: bool = False,
        judge: OrderJudge | None = None,
    ) -> None:
        self.calibration, self.settings, self._live = calibration, settings, live
        self._judge = judge
        self.exchanged = False
        self._sizes: tuple[Size, Size] | None = None
        self._pending: Future[Alignment] | None = None
        self._restarted = False
        self._warp: Warp | None = None
        self._revision = 0

    def configure(self, settings: RigSettings) -> None:
        """Use these settings from the next pair on. The alignment is kept."""
        self.settings = settings

    def restart(self) -> None:
        """The next pair does not follow the last: look at it, but keep the alignment."""
        self._restarted = True

    def undo(self) -> None:
        """Go back to the alignment from before the last bump, or else leave the lenses' curvature in."""
        if self._sizes:
            self._collect(wait=True)
            self._finding = self._aligner.undo()

    def settle_distance(self, x_px: float, y_px: float, disparity_px: float, distance_m: float) -> None:
        """Set the cameras' sideways turn from one point of the latest left view, and how far ahead it is.

        Raises
        ------
        CalibrationError
            With the cause, if this cannot give distances.
        """
        warp = self._warp
        geometry = warp and self._geometry(warp, 0.0)
        if not (warp and geometry and self.settings.align):
            raise CalibrationError(
                "A known distance needs a picture, a calibration with a baseline, and alignment switched on."
            )
        if not (0 < distance_m < math.inf and np.isfinite([x_px, y_px, disparity_px]).all()):
            raise CalibrationError("Choose a point whose depth is shown, and give a distance above 0 m.")
        self._collect(wait=True)
        if self._finding.swapped or self._finding.rectification is not warp.rectification:
            raise CalibrationError("The eyes look swapped, which no distance can mend. Swap them first.")
        match = warp.locate(np.array([[x_px, y_px, x_px - disparity_px, y_px]], float))
        self._finding = self._aligner.settle(match, geometry.baseline_mm / 1000 / distance_m)

    def process(self, pair: RawPair, dt_s: float) -> Rectified:
        """Rectify a pair that comes `dt_s` after the last. With 0, the same pair gives the same views."""
        free = self.settings.align and not pair.order_chosen
        if self.exchanged and not free:
            self.exchanged, self._sizes = False, None
        ordered, scale = self._take_in(pair, dt_s)
        if free and self._is_crossed():
            self.exchanged, self._sizes = not self.exchanged, None
            ordered, scale = self._take_in(pair, dt_s)
        finding = self._finding if self.settings.align else self._unaligned
        warp = self._adopt(finding, scale)
        geometry = self._geometry(warp, finding.refit.spread_rad if finding.refit else 0.0)
        status = describe(
            finding.state,
            None if finding.row_error is None else finding.row_error * warp.size[0],
            swapped=finding.swapped,
            exchanged=self.exchanged,
            can_undo=finding.can_undo,
            doubt=finding.doubt if geometry else "",
            refitted=bool(geometry and finding.refit),
            straightened=finding.correction.straightens,
            advice=finding.advice,
        )
        if ordered.reduction > warp.max_reduction:
            ordered = ordered.whole()
        left, right = warp.apply(ordered.left, ordered.right)
        trusted = None if finding.doubt else geometry
        size = _whole_sizes(ordered)[0]
        plain = warp.only_resizes and not self.exchanged
        return Rectified(
            left, right, warp.coverage, size, self._search_px, trusted, status, self._revision, plain
        )

    def _take_in(self, pair: RawPair, dt_s: float) -> tuple[RawPair, float]:
        """Advance the alignment. Gives the pair with its eyes in order, and the working scale."""
        if self.exchanged:
            pair = pair.exchanged()
        sizes = _whole_sizes(pair)
        if sizes != self._sizes:
            self._begin(pair.whole(), sizes)
        self._clock_s += dt_s
        scale = working_scale(sizes[0], self.settings.max_megapixels)
        if self.settings.align:
            self._align(pair, dt_s, scale)
        return pair, scale

    def _is_crossed(self) -> bool:
        """The pictures look swapped, and no calibration that fits them says otherwise."""
        finding, rig = self._finding, self._finding.rectification
        if not finding.swapped or self.calibration is None or rig.swapped:
            return finding.swapped
        beyond_infinity = (
            finding.scene is not None and np.mean(finding.scene) + rig.offset_px / rig.size[0] < 0
        )
        return bool(beyond_infinity) and self._sizes is not None and self._sizes[0] == self._sizes[1]

    def _begin(self, pair: RawPair, sizes: tuple[Size, Size]) -> None:
        candidates = self._candidates(pair, sizes)
        self._aligner = Aligner(candidates, calibrated=self.calibration is not None, judge=self._judge)
        self._finding, self._unaligned = self._aligner.finding, Alignment(candidates[0], state="off")
        self._sizes, self._pending, self._warp = sizes, None, None
        self._clock_s = 0.0
        self._looked_s: float | None = None
        self._glimpse: Glimpse | None = None
        self._jolted_s = -math.inf

    def _candidates(self, pair: RawPair, sizes: tuple[Size, Size]) -> list[Rectification]:
        if self.calibration is None:
            return guess_rectifications(*sizes)
        readings = self.calibration.readings_for(pair.left, pair.right)
        candidates = [reading.rectification(*sizes) for reading in readings]
        exchanged = readings[0].exchanged()
        if exchanged.suits(*sizes) and not candidates[0].untouched:
            candidates.append(exchanged.rectification(*sizes).in_given_order())
        return candidates + (readings[0].crops(sizes[0]) if sizes[0] == sizes[1] else [])

    def _align(self, pair: RawPair, dt_s: float, scale: float) -> None:
        self._collect(wait=False)
        first = self._looked_s is None
        waited_s = self._clock_s - (self._looked_s or 0)
        due = first or self._restarted or (dt_s > 0 and waited_s >= self._finding.wait_s)
        if self._pending or not (due or (dt_s > 0 and self._is_jolted(pair))):
            return
        self._glimpse = Glimpse(pair) if self.calibration else None
        aligner, time_s, restart = self._aligner, self._clock_s, self._restarted
        self._looked_s, self._restarted = time_s, False

        def look() -> Alignment:
            fine = pair if pair.reduction * survey_scale(_whole_sizes(pair)[0]) <= 1 else pair.whole()
            finding = aligner.look(fine.left, fine.right, time_s, restart=restart)
            aligner.warp(finding.rectification, finding.shown, scale)  # so that the caller need not
            return finding

        if self._live and not first:
            self._pending = in_background(look)
        else:
            self._finding = look()

    def _is_jolted(self, pair: RawPair) -> bool:
        """Distances are wrong from a knock until the next look, so a likely one brings that forward."""
        if self._glimpse and self._clock_s - self._jolted_s >= SOON_S and self._glimpse.one_eye_changed(pair):
            self._jolted_s = self._clock_s
            return True
        return False

    def _collect(self, *, wait: bool) -> None:
        if self._pending and (wait or self._pending.done()):
            pending, self._pending = self._pending, None
            self._finding = pending.result()

    def _adopt(self, finding: Alignment, scale: float) -> Warp:
        """Bring the warp and the search range up to date with a finding."""
        last = self._warp
        wanted = finding.rectification, finding.shown, scale
        kept = last if last and (last.rectification, last.correction, last.scale) == wanted else None
        warp = kept or self._aligner.warp(*wanted)
        width_px = warp.size[0]
        search_px = default_range(width_px)
        if finding.scene:
            scene_px = finding.scene[0] * width_px, finding.scene[1] * width_px
            current = self._search_px if last and last.size == warp.size else None
            as_calibrated = self.calibration is not None and not finding.doubt
            zero_is_far = as_calibrated or finding.correction == NO_CORRECTION
            search_px = place_range(width_px, scene_px, current, zero_is_far=zero_is_far)
        self._revision += not kept
        self._warp = warp
        self._search_px: Range = search_px
        return warp

    def _geometry(self, warp: Warp, spread_rad: float) -> DepthGeometry | None:
        rig = warp.rectification
        baseline_mm = self.settings.baseline_mm or rig.baseline_mm
        if self.calibration is None or baseline_mm is None:
            return None
        (focal_px, _, x), (_, _, y), _ = (warp.shrinking @ rig.left.matrix).tolist()
        return DepthGeometry(focal_px, baseline_mm, (x, y), rig.offset_px * warp.scale, focal_px * spread_rad)


def _whole_sizes(pair: RawPair) -> tuple[Size, Size]:
    """Calibrations and alignment describe the source's own frames."""
    left, right = (
        (width * pair.reduction, height * pair.reduction)
        for width, height in map(size_of, (pair.left, pair.right))
    )
    return left, right
