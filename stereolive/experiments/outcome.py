"""What an experiment hands to the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # a dataclass would load a lazy import
    from matplotlib.figure import Figure


VERDICTS = HELD, FITTED, FAILED, UNJUDGED = "held", "fitted", "did not hold", "no verdict"


@dataclass(frozen=True)
class Claim:
    """One statement, set beside what we measured."""

    statement: str
    paper: str
    """The paper's value, or what it says where it gives no number."""
    ours: str
    held: bool | None
    """Computed from the measurement. None where there is nothing to compare it with."""
    criterion: str = ""
    """The rule that decided `held`."""
    assumed: str = ""
    """What we had to assume for this claim, beyond the experiment's general assumptions."""
    about_natural_images: bool = False
    """Makes the report say so when the claim was tried only on rendered scenes."""
    fitted: bool = False
    """We chose a constant or a formula so that the rule is met. Meeting it then confirms nothing."""

    def __post_init__(self) -> None:
        if self.held is not None:  # comparisons of arrays give NumPy's own booleans
            object.__setattr__(self, "held", bool(self.held))

    @property
    def verdict(self) -> str:
        if self.held is None:
            return UNJUDGED
        if not self.held:
            return FAILED
        return FITTED if self.fitted else HELD


@dataclass(frozen=True)
class Plate:
    """A figure, saved as ``<experiment>-<name>.png`` and ``.svg``."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Table:
    """Formatted text for the report. The numbers behind it belong in `Outcome.values`."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Outcome:
    title: str
    source: str
    """The paper's citation."""
    summary: str
    claims: Sequence[Claim]
    plates: Sequence[Plate]
    assumptions: Sequence[str]
    values: Mapping[str, Any]
    """Measurements, as nested numbers and arrays. They must repeat exactly for a given seed."""
    tables: Sequence[Table] = ()
    timings_s: Mapping[str, Any] = field(default_factory=dict)
    """Measured durations, kept apart because they never repeat."""


@dataclass(frozen=True)
class Finding:
    """One part of an experiment that has several."""

    claims: Sequence[Claim]
    plates: Sequence[Plate]
    values: Mapping[str, Any]
    tables: Sequence[Table] = ()

    @staticmethod
    def merge(findings: Sequence[Finding]) -> dict[str, Any]:
        """The parts in order, as keyword arguments for `Outcome`."""
        return {
            "claims": [claim for finding in findings for claim in finding.claims],
            "plates": [plate for finding in findings for plate in finding.plates],
            "values": {name: value for finding in findings for name, value in finding.values.items()},
            "tables": [table for finding in findings for table in finding.tables],
        }
