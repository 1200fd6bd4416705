"""`stereolive reproduce`."""

from pathlib import Path

from stereolive.cli.options import progress_bar, say
from stereolive.errors import SettingsError
lazy from stereolive.experiments import NAMES, Context, Outcome
lazy from stereolive.experiments.extra import require_papers_extra
lazy from stereolive.experiments.outcome import FITTED, HELD
lazy from stereolive.experiments.pairs import load_pairs
lazy from stereolive.experiments.suite import write_results


def reproduce(*name: str, out: Path, pairs: Path | None = None, seed: int = 0, quick: bool = False) -> None:
    """Reproduce the papers' results: figures, results.json and report.html.

    Parameters
    ----------
    name
        unmixing, disparity, fusion, coding, separability, rivalry or psychophysics. With none, all.
    out
        A new folder for the results.
    pairs
        Real stereo pairs, in place of rendered ones: one subfolder a scene, with a rectified left.png
        and right.png and, optionally, a 16-bit disparity.png (pixels x 256, 0 for unknown).
    seed
        The same seed gives the same numbers.
    quick
        Far fewer repeats, to check an installation. The verdicts are then unreliable.
    """
    names = list(dict.fromkeys(typed.lower() for typed in name)) or list(NAMES)
    if unknown := [typed for typed in names if typed not in NAMES]:
        raise SettingsError(f"There is no experiment called {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    if seed < 0:
        raise SettingsError(f"--seed is {seed}. Give a whole number from 0 up.")
    require_papers_extra()
    context = Context(seed, load_pairs(pairs) if pairs else (), quick)
    lines = []
    with progress_bar("Reproducing", len(names)) as advance:

        def note(experiment: str, outcome: Outcome) -> None:
            judged = [claim.verdict for claim in outcome.claims if claim.held is not None]
            fitted = f", and {judged.count(FITTED)} fitted" if FITTED in judged else ""
            lines.append(f"{experiment}: {judged.count(HELD)} of {len(judged)} claims held{fitted}")
            advance()

        write_results(names, out, context, note)
    print(*lines, sep="\n")
    say(f"Open {out / 'report.html'}")
