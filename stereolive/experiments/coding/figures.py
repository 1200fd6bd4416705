"""Figures of the coding experiment."""

from textwrap import fill

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from stereolive.coding import BinocularFilters, Channels
from stereolive.experiments import style
from stereolive.experiments.coding.arms import CHANNELS, PCA, RANDOM

PUBLISHED_GAIN_PERCENT = 100 * (11.23 / 10.53 - 1)


def draw_channels(
    left: np.ndarray, right: np.ndarray, channels: Channels, eye_r: np.ndarray, channel_r: np.ndarray
) -> Figure:
    pictures_in = 0.3 + 1.7 * min(left.shape[0] / left.shape[1], 1.5)
    figure, upper, lower = style.two_tiers(pictures_in, 2.3)
    top, bottom = upper.subplots(1, 4), lower.subplots(1, 3)
    style.show_image(top[0], left, "Left", vmin=0, vmax=255)
    style.show_image(top[1], right, "Right", vmin=0, vmax=255)
    style.show_image(top[2], channels.sum, "Sum", vmin=0, vmax=2**0.5)
    style.show_image(top[3], channels.difference, "Difference, doubled", vmin=-(8**-0.5), vmax=8**-0.5)
    clouds = (
        (left / 255, right / 255, "Left", "Right", channels.eye_correlation),
        (channels.sum, channels.difference, "Sum", "Difference", channels.channel_correlation),
    )
    for panel, (x, y, x_name, y_name, r) in zip(bottom, clouds, strict=False):
        panel.plot(
            x.flat[::7], y.flat[::7], ".", markersize=1.5, alpha=0.25, markeredgewidth=0, rasterized=True
        )
        panel.set(xlabel=x_name, ylabel=y_name, title=f"r = {r:.2f}".replace("-", "−"))
    bottom[0].set(xlim=(0, 1), ylim=(0, 1))
    bottom[1].set(xlim=(0, 2**0.5), ylim=(-(2**-0.5), 2**-0.5))
    columns = {"left with\nright": eye_r, "sum with\ndifference": channel_r}
    style.dot_columns(bottom[2], columns, [style.BLUE, style.VERMILION], np.median)
    bottom[2].axhline(0, color=style.GREY, linewidth=0.6, zorder=0)
    bottom[2].set(ylabel="Correlation", title="Every pair, and the median")
    style.letter_panels(bottom)
    return figure


def draw_filters(plain: BinocularFilters, after_channels: BinocularFilters) -> Figure:
    figure, axes = style.new_figure(2, 1, height_in=7.4)
    greys = mpl.colormaps["gray"].with_extremes(bad="white")
    for panel, filters, title in zip(
        axes, (plain, after_channels), ("PCA alone", "Sum and difference"), strict=True
    ):
        heading = f"{title}: mean kurtosis {filters.kurtosis.mean():.1f}"
        style.show_image(panel, filters.mosaic(), heading, cmap=greys, vmin=-1, vmax=1, interpolation="none")
    style.letter_panels(axes)
    return figure


def draw_kurtosis(kurtosis: dict[str, np.ndarray]) -> Figure:
    figure, axes = style.new_figure(1, 2, height_in=2.8, width_ratios=(3, 2))
    colours = {arm: {CHANNELS: style.VERMILION, RANDOM: style.GREY}.get(arm, style.BLUE) for arm in kurtosis}
    changes = {arm: 100 * (k / kurtosis[PCA] - 1) for arm, k in kurtosis.items() if arm not in (PCA, RANDOM)}
    for panel, columns in zip(axes, (kurtosis, changes), strict=True):
        wrapped = {fill(arm, 10): values for arm, values in columns.items()}
        style.dot_columns(panel, wrapped, [colours[arm] for arm in columns])
    axes[0].set(ylabel="Kurtosis", ylim=(0, None))
    axes[1].axhline(0, color=style.GREY, linewidth=0.6, zorder=0)
    axes[1].axhline(PUBLISHED_GAIN_PERCENT, color=style.VERMILION, linestyle="--", linewidth=0.8)
    axes[1].annotate(
        "published gain",
        (-0.4, PUBLISHED_GAIN_PERCENT),
        (0, 3),
        textcoords="offset points",
        color=style.VERMILION,
        size=7,
    )
    axes[1].margins(y=0.12)
    axes[1].set_ylabel("Change from PCA (%)")
    style.letter_panels(axes)
    return figure
