"""Run experiments and write their figures, numbers and report."""

import platform
from collections.abc import Callable, Sequence
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from stereolive.experiments import style
from stereolive.experiments.context import Context
from stereolive.experiments.outcome import Outcome
from stereolive.experiments.report import Chapter, caveat, render_report
from stereolive.experiments.results import RESULTS_NAME, to_json
from stereolive.files import drafting, write_whole
from stereolive.version import __version__

LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "matplotlib")


def run_experiment(name: str, context: Context) -> Outcome:
    module = import_module(f"stereolive.experiments.{name}")
    # Threaded sums round differently from one core count to the next, and ICA amplifies that.
    with style.house_style(), threadpool_limits(1):
        return module.run(context)


def write_results(
    names: Sequence[str], out: Path, context: Context, on_outcome: Callable[[str, Outcome], None]
) -> None:
    """Run the named experiments into the new folder `out`, telling `on_outcome` of each."""
    with drafting(out, last=RESULTS_NAME) as draft:
        chapters = []
        for name in names:
            outcome, drawings = run_experiment(name, context), {}
            with style.house_style():
                for plate in outcome.plates:
                    stem = f"{name}-{plate.name}"
                    drawings[stem] = style.encode(plate.figure, "svg")
                    write_whole(draft / f"{stem}.svg", drawings[stem])
                    write_whole(draft / f"{stem}.png", style.encode(plate.figure, "png"))
            chapters.append(Chapter(name, outcome, drawings))
            on_outcome(name, outcome)
        versions = {"stereolive": __version__, "python": platform.python_version()}
        versions |= {library: version(library) for library in LIBRARIES}
        if timings_s := {c.name: c.outcome.timings_s for c in chapters if c.outcome.timings_s}:
            write_whole(draft / "timings.json", to_json({"unit": "s", "experiments": timings_s}))
        write_whole(draft / "report.html", render_report(chapters, context, versions))
        results = {
            "seed": context.seed,
            "quick": context.quick,
            "real_pairs": [pair.name for pair in context.real_pairs],
            "software": versions,
            "experiments": {chapter.name: _record(chapter, context) for chapter in chapters},
        }
        write_whole(draft / RESULTS_NAME, to_json(results))


def _record(chapter: Chapter, context: Context) -> dict[str, Any]:
    outcome = chapter.outcome
    return {
        "title": outcome.title,
        "source": outcome.source,
        "claims": [
            asdict(claim) | {"verdict": claim.verdict, "caveat": caveat(claim, context)}
            for claim in outcome.claims
        ],
        "assumptions": outcome.assumptions,
        "figures": [f"{stem}.{kind}" for stem in chapter.drawings for kind in ("png", "svg")],
        "values": outcome.values,
    }
