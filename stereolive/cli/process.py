"""`stereolive process`."""

from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereolive.cli.options import NO_OPTIONS, Options, progress_bar, say
from stereolive.export.outputs import DESCRIBED, Outputs
lazy from stereolive.export import export
lazy from stereolive.sources.excerpt import Excerpt

_FLAGS = [
    (f"save_{name}", Annotated[bool, Parameter(help=output["meaning"])], field(default=False))
    for name, output in DESCRIBED.items()
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SaveFlags(make_dataclass("Flags", _FLAGS, frozen=True, kw_only=True)):  # type: ignore[misc]
    pass


NOTHING_MORE = SaveFlags()


def process(
    *source: str,
    out: Path,
    frames: int | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    view: str | None = None,
    save: SaveFlags = NOTHING_MORE,
    options: Options = NO_OPTIONS,
) -> None:
    """Run every frame through the models, and write overlay.mp4, frames.csv and run.json.

    Parameters
    ----------
    source
        One source that holds both eyes, or a left and a right.
    out
        A new or empty folder.
    frames
        Stop after this many frames.
    from_s
        Start at this time in the source, in seconds.
    to_s
        Stop just before this time.
    view
        Fill overlay.mp4 with one view, such as percept or anaglyph, in place of all three models.
    """
    with options.open(source) as (whole, settings, calibration):
        opened = whole if from_s is None and to_s is None else Excerpt(whole, from_s, to_s)
        total = min(filter(None, (frames, opened.pair_count)), default=None)
        with progress_bar("Processing", total) as advance:
            summary = export(
                opened,
                out,
                settings=settings,
                calibration=calibration,
                outputs=Outputs(**{name: getattr(save, f"save_{name}") for name in DESCRIBED}),
                view=view and view.lower(),
                frames=frames,
                # A stream's address may hold a password.
                inputs=() if opened.kind == "camera" else source,
                progress=advance,
            )
    for note in summary.notes:
        say(note)
    say(f"Wrote {summary.frames} frame{'s' * (summary.frames != 1)} to {out}")
