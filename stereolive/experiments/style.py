"""One look for every figure: two-column journal width, colours that survive colour blindness."""

import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage

# Okabe and Ito's palette.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY, INK = "#E69F00", "#56B4E9", "#8A8A8A", "#222222"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, GREY)
WIDTH_IN = 7.2
PRINT_DPI = 300

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "figure.titlesize": 9,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "image.cmap": "gray",
    "svg.hashsalt": "stereolive",  # element ids are random otherwise
}


def house_style() -> AbstractContextManager[None]:
    """Applies while figures are built and saved, whatever the user's matplotlibrc says."""
    defaults: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return mpl.rc_context(defaults | _STYLE)


def blank_figure(*, height_in: float) -> Figure:
    """A full-width figure that needs no display."""
    return Figure(figsize=(WIDTH_IN, height_in), layout="constrained")


def two_tiers(upper_in: float, lower_in: float) -> tuple[Figure, SubFigure, SubFigure]:
    """A figure with two rows that each have their own number of panels."""
    figure = blank_figure(height_in=upper_in + lower_in)
    rows = figure.add_gridspec(2, height_ratios=(upper_in, lower_in))
    return figure, figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])


def new_figure(rows: int = 1, columns: int = 1, *, height_in: float, **subplots: Any) -> tuple[Figure, Any]:
    """A full-width figure and its axes, as `Figure.subplots` returns them."""
    figure = blank_figure(height_in=height_in)
    return figure, figure.subplots(rows, columns, **subplots)


def show_image(axes: Axes, image: np.ndarray, title: str = "", **imshow: Any) -> AxesImage:
    """Draw a picture without ticks or frame. The axes can still carry a row label."""
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set_visible(False)
    return axes.imshow(image, **imshow)


def dot_columns(
    axes: Axes, columns: Mapping[str, np.ndarray], colours: Sequence[str], centre: Callable = np.mean
) -> None:
    """Every measurement as a dot in its labelled column, with a bar at the `centre` of each."""
    for x, (values, colour) in enumerate(zip(columns.values(), colours, strict=True)):
        spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
        axes.plot(x + spread, values, "o", color=colour, markersize=3, alpha=0.7, markeredgewidth=0)
        axes.hlines(centre(values), x - 0.28, x + 0.28, color=INK, linewidth=1.2, zorder=3)
    axes.set_xticks(range(len(columns)), list(columns))
    axes.set_xlim(-0.5, len(columns) - 0.5)


def letter_panels(panels: Iterable[Axes]) -> None:
    """Mark the panels a, b, c... for the caption to refer to."""
    for letter, axes in zip(ascii_lowercase, panels, strict=False):
        axes.annotate(
            letter,
            (0, 1),
            (-16, 6),
            xycoords="axes fraction",
            textcoords="offset points",
            weight="bold",
            size=10,
        )


def encode(figure: Figure, file_format: str, dpi: int = PRINT_DPI) -> bytes:
    """The figure as a PNG, SVG or PDF file, without the date that would make two runs differ."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=dpi, metadata=undated.get(file_format))
    return file.getvalue()
