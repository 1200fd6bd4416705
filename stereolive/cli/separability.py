"""`stereolive separability`."""

import warnings
from dataclasses import asdict
from itertools import count
from pathlib import Path

lazy import numpy as np
lazy from threadpoolctl import threadpool_limits

from stereolive.cli.options import progress_bar, say
from stereolive.errors import SettingsError
from stereolive.files import drafting, write_whole
lazy from stereolive.experiments import style
lazy from stereolive.experiments.extra import require_papers_extra
lazy from stereolive.experiments.histograms import draw_histograms
lazy from stereolive.experiments.results import RESULTS_NAME, to_json
lazy from stereolive.separability import Analysis, Trials, analyse, read_trials
lazy from stereolive.separability.analysis import fit_count


def separability(trials: Path, /, *, out: Path | None = None, seed: int = 0) -> None:
    """Test one neuron's spike counts against the Morton-Massaro law, and draw the histograms.

    Parameters
    ----------
    trials
        A CSV file with the header factor1,factor2,count and one trial a row.
    out
        A new folder for the histograms and results.json. By default, one in the current folder that is
        named after the file.
    seed
        The same seed gives the same numbers.
    """
    require_papers_extra("matplotlib", "threadpoolctl")
    if seed < 0:
        raise SettingsError(f"--seed is {seed}. Give a whole number from 0 up.")
    table = read_trials(trials)
    if table.ignored_columns:
        unused = ", ".join(map(repr, table.ignored_columns))
        say(f"All rows are pooled as one neuron. Columns not used: {unused}.")
    out = out or _unused_folder(f"{trials.stem}-separability")
    with drafting(out, last=RESULTS_NAME) as draft:
        with progress_bar("Fitting", fit_count(table.histograms)) as advance, threadpool_limits(1):
            analysis = analyse(table.histograms, np.random.default_rng(seed), on_fit=advance)
        print(_summary(table, analysis))
        title = (
            f"Morton–Massaro law: left-out r = {analysis.left_out_r:.2f}, "
            f"ceiling {analysis.ceiling_r:.2f}, p = {analysis.p_value:.2f}"
        )
        with style.house_style(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the box drawn in its place says as much
            figure = draw_histograms(table, analysis, title)
            for kind in ("png", "svg"):
                write_whole(draft / f"histograms.{kind}", style.encode(figure, kind))
        design = {"factors": table.factors, "levels": table.levels, "bins": table.bin_labels}
        verdict = {"trials": len(table.counts), "seed": seed, "rejected": analysis.rejected}
        write_whole(draft / RESULTS_NAME, to_json(design | verdict | asdict(analysis)))
    say(f"Saved the histograms and results.json in {out}")


def _unused_folder(name: str) -> Path:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())


def _summary(table: Trials, analysis: Analysis) -> str:
    verdict = "Rejected at the 5% level: the two factors interact."
    if not analysis.rejected:
        verdict = "Not rejected at the 5% level. That is no proof: few trials can hide an interaction."
    return (
        f"{len(table.counts)} trials, {len(table.levels[0])} x {len(table.levels[1])} levels, "
        f"{analysis.parameters} parameters\n"
        f"Bins, in spikes: {', '.join(table.bin_labels).replace('–', '-')}\n"
        "Correlation of predicted with observed histograms:\n"
        f"  training  {analysis.training_r:.3f}\n"
        f"  left out  {analysis.left_out_r:.3f}\n"
        f"  ceiling   {analysis.ceiling_r:.3f}  (left out, had the law held exactly)\n"
        f"Morton-Massaro law: G2 = {analysis.deviance:.1f}, p = {analysis.p_value:.2f}\n"
        f"{verdict}"
    )
