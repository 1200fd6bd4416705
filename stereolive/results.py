"""What the models return. None of it needs numba, so the window can name it before any kernel loads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stereolive.frames import Floats, Image, Mask
from stereolive.rig import Rectified
from stereolive.settings import Settings
from stereolive.thumbnail import thumbnail_png

UNKNOWN, FUSED, DOUBLE = 0, 1, 2  # the states of fusion


@dataclass(frozen=True, eq=False)
class DisparityMap:
    """Disparity in the left view. Every array has the image's height and width.

    Attributes
    ----------
    disparity_px : float32
        ``x_left - x_right``, with holes filled from their surroundings.
    valid : bool
        Measured, not filled.
    shown : bool
        Measured, or completed from measured neighbours and probably right. Left out, it is `valid`.
    confidence : float32
        From 0 to 1, and 0 wherever not valid.
    min_disparity_px, max_disparity_px
        The inclusive range that was searched.
    """

    disparity_px: Floats
    valid: Mask
    confidence: Floats
    min_disparity_px: int
    max_disparity_px: int
    shown: Mask = field(default=None, kw_only=True)  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.shown is None:
            object.__setattr__(self, "shown", self.valid)


@dataclass(frozen=True)
class Electrode:
    """Which cell to record from: where, in fractions of the left view, and its preferred disparity."""

    across: float = 0.5
    down: float = 0.5
    preferred_px: int | None = None  # None: whichever wins there


@dataclass(frozen=True, eq=False)
class CellActivity:
    """What the matcher's own cells did with one pair. Responses run from 0 to 1.

    Attributes
    ----------
    row, cell
        The recorded place, in the matcher's grid.
    patches, fields
        What lies under its left and right field, in grey; and an even and an odd field on the same pixels.
    monocular : shape (2, 2)
        Those fields' responses, by eye and then even and odd. The cell sums `pair_count` such pairs.
    excitatory, suppressive
        Its ``|L + R|^2`` and ``|L - R|^2``, where each eye's responses are at most 1 long.
    along_row : shape (disparities, cells)
        The response of every cell in that row, before pooling.
    pooled : shape (disparities,)
        The tuning curve at that place, with its neighbours' support.
    answers_px : shape (cells,)
        The disparities shown along the row; NaN where none is.
    tuned : shape (rows, cells)
        The response of every cell with the same preferred disparity.
    """

    row: int
    cell: int
    preferred_px: int
    patches: tuple[Image, Image]
    fields: Floats
    monocular: Floats
    pair_count: int
    excitatory: float
    suppressive: float
    disparities_px: Floats
    along_row: Floats
    pooled: Floats
    answers_px: Floats
    tuned: Floats


@dataclass(frozen=True, eq=False)
class Histograms:
    """The votes of the blocks, for plotting. The first axis of each array is the output.

    Attributes
    ----------
    votes : shape (2, 600)
        Share of the votes at each of `unmixing.LOG_SLOPES`.
    chosen : shape (2,)
        The ln|slope| taken as each source's direction.
    allowed : shape (2, 2)
        The lowest and highest ln|slope| that fit the pixels with non-negative factors.
    """

    votes: np.ndarray
    chosen: np.ndarray
    allowed: np.ndarray


@dataclass(frozen=True, eq=False)
class Unmixed:
    """Two pictures and their weights. Which eye each came from cannot be known.

    Attributes
    ----------
    sources : float32, shape (2, height, width)
        Non-negative. The first is the one that the first mixture favoured at the start.
    mixing : shape (2, n)
        Non-negative, each row with mean 0.5.
    separable
        False while the mixtures hold only one picture. The last weights are then kept.
    histograms
        The edge method's votes, if it made these weights.
    factors : float32, shape (2, at most height, at most width)
        Lehky's matrix M as two pictures in 0..1, which clear from speckle as his updates run. None for
        the edge method.
    iterations
        Lehky's updates since their random start; 0 for the edge method.
    separation
        From 0 to 1, judged from the mixtures alone: 1 less the wrong source's share in the worse output,
        as edges that only one source has show it. None where either source has no such edges.
    """

    sources: Floats
    mixing: np.ndarray
    separable: bool
    histograms: Histograms | None
    factors: Floats | None
    iterations: int
    separation: float | None


@dataclass(frozen=True, eq=False)
class Unmixing(Unmixed):
    """What was unmixed, beside the truth that the model never saw. Images are in 0..1.

    Attributes
    ----------
    mixtures : float32, shape (5, height, width)
        About 320 pixels on the longer side, as `sources` are.
    true_mixing : shape (2, 5)
        Rows are the left and right eye.
    crosstalk_db
        Lower is better; None when there is nothing to unmix.
    left_index
        The row of `sources` and `mixing` that turned out to be the left eye.
    full_size_sources
        Gives the estimated weights applied to mixtures as large as the eyes' images: (2, height, width).
    """

    mixtures: Floats
    true_mixing: np.ndarray
    crosstalk_db: float | None
    left_index: int
    full_size_sources: Callable[[], Floats] = field(repr=False)


@dataclass(frozen=True, eq=False)
class FusionState:
    """The filter's belief. Every array has the filter's shape.

    Attributes
    ----------
    p_fused : float32
    state : uint8
        FUSED where that is the likelier cause, DOUBLE where not, UNKNOWN without a recent observation.
    disparity_arcmin, correlation : float32
        The observation in force, which is NaN exactly where the state is UNKNOWN.
    """

    p_fused: Floats
    state: np.ndarray
    disparity_arcmin: Floats
    correlation: Floats


@dataclass(frozen=True, eq=False)
class Fusion(FusionState):
    """The state of a grid of regions that tiles the left view, with disparities relative to fixation.

    Attributes
    ----------
    fixation_px
        The disparity looked at, in pixels of this frame.
    arcmin_per_px
        The angle of one such pixel.
    """

    fixation_px: float
    arcmin_per_px: float


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What the models made of one pair. Its arrays are never written again."""

    rectified: Rectified
    disparity: DisparityMap
    unmixing: Unmixing
    fusion: Fusion
    conflict: Floats  # for each fusion region, 0..1: the eyes see different things there
    dominance: float  # the first unmixed image's share in rivalry, 0..1
    settings: Settings
    time_s: float
    dt_s: float
    stage_ms: dict[str, float]
    shrink: float = 1.0  # its pixels for each pixel of `settings`; below 1 while lowered for speed
    cells: CellActivity | None = None  # only while the pipeline has an electrode
    pinned: Result | None = None  # the same pair under the pipeline's pinned settings, if it has any

    @property
    def left(self) -> Image:
        return self.rectified.left

    @property
    def right(self) -> Image:
        return self.rectified.right

    def row(self) -> dict[str, Any]:
        """A flat summary for a table, in the columns of an export's frames.csv. None: not measured."""
        found, unmixing, geometry = self.disparity, self.unmixing, self.rectified.geometry
        measured = found.disparity_px[found.valid]
        median_px = _median(measured) if measured.size else None
        refitted = geometry if geometry and geometry.uncertainty_px else None
        states = np.bincount(self.fusion.state.ravel(), minlength=3) / self.fusion.state.size
        return {
            "time_s": float(self.time_s),
            "width_px": found.valid.shape[1],
            "height_px": found.valid.shape[0],
            "alignment": self.rectified.alignment.state,
            "row_error_px": _real(self.rectified.alignment.row_error_px),
            "search_min_px": found.min_disparity_px,
            "search_max_px": found.max_disparity_px,
            "valid_fraction": measured.size / found.valid.size,
            "median_disparity_px": median_px,
            "median_depth_m": None if median_px is None else _real(geometry and geometry.depth_m(median_px)),
            "focal_px": _real(geometry and geometry.focal_px),
            "baseline_mm": _real(geometry and geometry.baseline_mm),
            "offset_px": _real(geometry and geometry.offset_px),
            "centre_x_px": _real(geometry and geometry.centre_px[0]),
            "centre_y_px": _real(geometry and geometry.centre_px[1]),
            "separable": int(unmixing.separable),
            "crosstalk_db": _real(unmixing.crosstalk_db),
            "left_picture": int(unmixing.left_index) + 1 if unmixing.separable else None,
            "fixation_px": float(self.fusion.fixation_px),
            "fused_fraction": float(states[FUSED]),
            "double_fraction": float(states[DOUBLE]),
            "unknown_fraction": float(states[UNKNOWN]),
            "dominance": float(self.dominance),
            "uncertainty_px": _real(refitted and refitted.uncertainty_px),
            "median_depth_uncertainty_m": (
                None if median_px is None else _real(refitted and refitted.uncertainty_m(median_px))
            ),
            "completed_fraction": float((np.count_nonzero(found.shown) - measured.size) / found.valid.size),
        }

    def __repr__(self) -> str:
        row = self.row()
        median = "" if row["median_disparity_px"] is None else ", median {median_disparity_px:z.2f} px"
        return (
            "<Result {width_px}x{height_px} at {time_s:.2f} s: {valid_fraction:.0%} measured"
            + median
            + "; {fused_fraction:.0%} fused, {double_fraction:.0%} double>"
        ).format_map(row)

    def _repr_png_(self) -> bytes:
        return thumbnail_png(self.left, self.right, self.disparity.disparity_px, self.disparity.shown)


def _median(values: Floats) -> float:
    """Reorders them. NumPy's own selects several ranks at once, which takes five times as long."""
    middle = len(values) // 2
    values.partition(middle)
    return float((values[middle] + values[: len(values) - middle].max()) / 2)


def _real(number: Any) -> float | None:
    return None if number is None else float(number)
