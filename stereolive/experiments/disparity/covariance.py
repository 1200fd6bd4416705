"""Spike-triggered covariance: finding a cell's two pools from its spikes alone."""

import numpy as np
from matplotlib.figure import Figure

from stereolive.disparity.cells import POSITIONS_PX, Cell
from stereolive.disparity.variants import VARIANTS
from stereolive.experiments import Claim, Context, Plate, Table, style
from stereolive.experiments.outcome import Finding
from stereolive.experiments.physiology import SPIKES_PER_FRAME, Covariance, spike_triggered_covariance

SHOWN = "divisive"


def recover_pools(context: Context) -> Finding:
    frames = 10_000 if context.quick else 200_000
    found: dict[str, Covariance] = {
        variant: spike_triggered_covariance(Cell(variant), context.rng("noise"), frames)
        for variant in VARIANTS
    }
    overlaps = {name: (each.excitatory_overlap, each.suppressive_overlap) for name, each in found.items()}
    weakest = min(min(pair) for name, pair in overlaps.items() if name != "classic")
    claim = Claim(
        "Spike-triggered covariance recovers both pools of every model that combines them.",
        "“Fully recovered” (Fig. 4)",
        f"Overlap with the true fields is at least {weakest:.3f}. The classic cell, which has no suppressive "
        f"pool, gives {overlaps['classic'][1]:.2f} for it.",
        weakest > 0.95 and overlaps["classic"][1] < 0.2,
        "Every overlap exceeds 0.95, and the classic cell’s suppressive overlap is under 0.2.",
        f"{frames:,} frames of Gaussian noise, and Poisson spikes averaging {SPIKES_PER_FRAME} a frame.",
    )
    plate = Plate(
        "spike-triggered-covariance",
        f"Spike-triggered covariance of the {SHOWN} cell. (a) Two eigenvalues rise above the noise and two "
        "fall below it. (b, c) The top eigenvectors are alike in the two eyes: the excitatory pool. "
        "(d, e) The bottom ones are opposite in the two eyes: the suppressive pool.",
        _draw(found[SHOWN]),
    )
    table = Table(
        "Overlap of the two top and two bottom eigenvectors with the true pools (1 is perfect).",
        ["Cell", "Excitatory", "Suppressive"],
        [[name, f"{top:.3f}", f"{bottom:.3f}"] for name, (top, bottom) in overlaps.items()],
    )
    values = {name: {"excitatory": top, "suppressive": bottom} for name, (top, bottom) in overlaps.items()}
    return Finding([claim], [plate], {"covariance_overlap": values}, [table])


def _draw(found: Covariance) -> Figure:
    figure = style.blank_figure(height_in=3.0)
    axes = figure.subplot_mosaic("abc;ade")
    ranks = np.arange(1, len(found.eigenvalues) + 1)
    axes["a"].plot(ranks, found.eigenvalues, "o", color=style.GREY, markersize=1.8)
    for ends, name, colour in (
        (slice(2), "excitatory", style.GREEN),
        (slice(-2, None), "suppressive", style.PURPLE),
    ):
        axes["a"].plot(ranks[ends], found.eigenvalues[ends], "o", color=colour, label=name)
    axes["a"].set(xlabel="Rank", ylabel="Eigenvalue (change in variance)")
    axes["a"].legend()
    for letter, index in zip("bcde", (0, 1, -2, -1), strict=True):
        left, right = found.eigenvectors[:, index].reshape(2, -1)
        axes[letter].plot(POSITIONS_PX, left, color=style.BLUE, label="left eye")
        axes[letter].plot(POSITIONS_PX, right, "--", color=style.VERMILION, label="right eye")
        axes[letter].set(title=f"Eigenvector {ranks[index]}", ylim=(-0.36, 0.36), yticks=[-0.3, 0, 0.3])
    for letter in "de":
        axes[letter].set_xlabel("Position (px)")
    for letter in "bd":
        axes[letter].set_ylabel("Weight")
    figure.legend(*axes["b"].get_legend_handles_labels(), loc="outside lower right", ncols=2)
    style.letter_panels(axes[letter] for letter in "abcde")
    return figure
