"""What an exhibit hands to the screen for one frame. Words are caption keys, never text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from stereolive.frames import Floats, Image
from stereolive.render import palette
from stereolive.render.palette import Colour

RING_SHARE = 0.36  # the ring's diameter, as a share of the picture's height


class Verdict(NamedTuple):
    """One line on what the model makes of this moment."""

    key: str
    colour: Colour = palette.TEXT
    number: int | str = ""


@dataclass(frozen=True)
class DepthMeter:
    matched_share: float
    ramp: tuple[Colour, ...]  # far to near


@dataclass(frozen=True)
class FusionTrack:
    """Distances from fixation, in arcmin; None until measured."""

    toy_arcmin: float | None
    fused: bool
    split_arcmin: float | None
    joined_arcmin: float | None


@dataclass(frozen=True)
class Blends:
    left_shares: tuple[float, ...]  # one for each muddle


@dataclass(frozen=True, eq=False)
class Turns:
    left_shares: Floats  # oldest first; NaN while the eyes agreed


@dataclass(frozen=True, eq=False)
class CellRecord:
    """Rates are shares of the cell's highest possible; positions run from 0 (far) to 1 (near)."""

    rate: float
    spike_ages: Floats  # 0 is now, and 1 the oldest shown
    curves: Floats  # (2, bins): normal and negative; NaN where not yet tried
    negative: bool
    position: float | None


@dataclass(frozen=True)
class Shares:
    shared: float


Chart = DepthMeter | FusionTrack | Blends | Turns | CellRecord | Shares


@dataclass(frozen=True, eq=False)
class Display:
    """Pictures, by the name of their place in the layout, with a verdict and a chart."""

    pictures: dict[str, Image]
    verdict: Verdict
    chart: Chart | None = None
    ring: Colour | None = None  # marks the middle of the large picture
    glow: dict[str, float] = field(default_factory=dict)  # 0..1, for pictures that take turns
