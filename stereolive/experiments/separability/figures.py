"""Figures of the separability experiment."""

import numpy as np
from matplotlib.figure import Figure

from stereolive.experiments import style
from stereolive.experiments.separability.neurons import DISPARITIES_PX, GRID
from stereolive.separability import Trials

CORRELATIONS = {"training_r": "training", "left_out_r": "left out", "ceiling_r": "ceiling"}


def draw_surrounds(recordings: dict[str, list[Trials]], scores: dict[str, dict[str, np.ndarray]]) -> Figure:
    figure, axes = style.new_figure(2, 3, height_in=4.0, sharey="row")
    for (top, bottom), (surround, sessions) in zip(axes.T, recordings.items(), strict=True):
        counts = np.array([trials.counts.reshape(len(DISPARITIES_PX), 2, -1) for trials in sessions])
        for means, label in zip(counts.mean(axis=(0, 3)).T, ("surround off", "surround on"), strict=True):
            top.plot(DISPARITIES_PX, means, "o-", markersize=2.5, label=label)
        top.set(title=surround.capitalize(), xlabel="Disparity (px)")
        columns = {label: scores[surround][measure] for measure, label in CORRELATIONS.items()}
        style.dot_columns(bottom, columns, [style.GREY, style.GREEN, style.PURPLE], np.median)
    axes[0, 0].set(ylabel="Mean spikes a trial", ylim=(0, None))
    axes[0, 0].legend(loc="upper left", handlelength=1.2, borderaxespad=0.1)
    axes[1, 0].set(ylabel="Correlation", ylim=(min(0, axes[1, 0].get_ylim()[0]), 1.02))
    style.letter_panels(axes.flat)
    return figure


def draw_counter_examples(examples: dict[str, np.ndarray], means: dict[str, np.ndarray]) -> Figure:
    figure, axes = style.new_figure(2, 4, height_in=3.7, width_ratios=(1, 1, 1, 1.35))
    edge = GRID[-1] + (GRID[1] - GRID[0]) / 2
    for row, (name, probabilities) in zip(axes, examples.items(), strict=True):
        for response, (panel, word) in enumerate(zip(row, ("low", "medium", "high"), strict=False)):
            image = panel.imshow(
                probabilities[..., response].T,
                "magma",
                vmin=0,
                vmax=1,
                origin="lower",
                extent=(-edge, edge) * 2,
            )
            panel.set(title=f"{name}: P({word})", xlabel="x", xticks=[-2, 0, 2], yticks=[-2, 0, 2])
        row[0].set_ylabel("y")
        for y, marker in zip((-1, 0, 1.5), "os^", strict=True):
            curve = means[name][:, np.searchsorted(GRID, y)]
            row[3].plot(GRID, curve, marker=marker, markersize=2.5, label=f"y = {y}".replace("-", "−"))
        row[3].set(title=f"{name}: mean tuning", xlabel="x", ylabel="Mean response", ylim=(0, None))
    axes[1, 3].legend(
        loc="lower center", ncols=3, handlelength=0.8, columnspacing=0.6, handletextpad=0.3, fontsize=6
    )
    figure.colorbar(image, ax=axes[:, :3], label="Probability", shrink=0.6, pad=0.02)
    return figure
