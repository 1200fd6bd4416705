"""Spike-count histograms beside the Morton-Massaro law's predictions."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stereolive.experiments import style
from stereolive.separability import Analysis, Trials

MAX_COLUMNS = 8
MAX_LABEL_LENGTH = 14
ROW_IN, BLOCK_IN, MARGINS_IN = 0.72, 0.4, 0.85
GAP_BINS = 3


def draw_histograms(trials: Trials, analysis: Analysis, title: str) -> Figure:
    """One histogram a condition. The factor with more levels runs across, and wraps."""
    across = int(len(trials.levels[1]) > len(trials.levels[0]))
    columns, rows = trials.levels[across], trials.levels[1 - across]
    observed, predicted = (np.moveaxis(each, across, 1) for each in (analysis.observed, analysis.predicted))
    blocks = math.ceil(len(columns) / MAX_COLUMNS)
    width = math.ceil(len(columns) / blocks)
    height_in = blocks * (len(rows) * ROW_IN + BLOCK_IN) + MARGINS_IN
    figure, axes = style.new_figure(blocks * len(rows), height_in=height_in)
    pitch = len(trials.bin_labels) + GAP_BINS
    top = 1.08 * np.nanmax([observed, predicted])
    for panel, (block, row) in zip(axes, np.ndindex(blocks, len(rows)), strict=True):
        shown = slice(block * width, (block + 1) * width)
        starts = pitch * np.arange(len(columns[shown]))
        _draw_row(panel, observed[row, shown], predicted[row, shown])
        panel.set(xlim=(-1.5, width * pitch - GAP_BINS + 0.5), ylim=(0, top), xticks=[])
        name = f"{_short(trials.factors[1 - across])}\n{_short(rows[row])}"
        panel.text(1.005, 0.5, name, transform=panel.transAxes, va="center", size=7, parse_math=False)
        if row == 0:
            for start, level in zip(starts, columns[shown], strict=True):
                middle = start + (pitch - GAP_BINS - 1) / 2
                panel.text(
                    middle, 1.04 * top, _short(level), ha="center", size=7, weight="bold", parse_math=False
                )
        if row == len(rows) - 1:
            ends = [trials.bin_starts[0], trials.bin_labels[-1]]
            panel.set_xticks(
                (starts[:, None] + [0, pitch - GAP_BINS - 1]).ravel(), ends * len(starts), size=6
            )
    axes[0].set_title(_short(trials.factors[across], 60), pad=14, size=8, parse_math=False)
    axes[-1].set_xlabel(f"Spikes in a trial (bins {', '.join(trials.bin_labels)})")
    figure.suptitle(title, parse_math=False)
    figure.supylabel("Share of trials")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _draw_row(panel: Axes, observed: np.ndarray, predicted: np.ndarray) -> None:
    """Several histograms as one broken line and one outline: a table may have a thousand."""
    observed, predicted = (
        np.pad(each, ((0, 0), (0, GAP_BINS)), constant_values=np.nan).ravel()
        for each in (observed, predicted)
    )
    edges = np.arange(len(observed) + 1) - 0.5
    panel.stairs(np.nan_to_num(observed), edges, fill=True, color=style.SKY, linewidth=0, label="observed")
    panel.plot(
        predicted, ".-", color=style.INK, lw=0.7, markersize=2, label="predicted from the other conditions"
    )


def _short(label: str, length: int = MAX_LABEL_LENGTH) -> str:
    label = "".join(character if character.isprintable() else " " for character in label)
    return label if len(label) <= length else f"{label[: length - 6]}…{label[-5:]}"
