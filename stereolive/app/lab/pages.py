"""What the strip offers. A page is one view, or several arranged with the plots that explain them."""

from dataclasses import dataclass, replace

from stereolive import render
from stereolive.app.lab import plots
from stereolive.app.lab.building import BuildPart
from stereolive.app.lab.cells import CellsPart
from stereolive.app.lab.comparing import ComparePart
from stereolive.app.lab.custom import CustomPart
from stereolive.runner.drawing import DrawRequest

CLOUD = "cloud"
FILTERS = "filters"
# Row guides would only clutter a small picture.
PLAIN_LEFT, PLAIN_RIGHT = "plain-left", "plain-right"
VIEWS = render.VIEWS | {
    PLAIN_LEFT: replace(render.VIEWS["left"], draw=lambda result, scale=None: render.Picture(result.left)),
    PLAIN_RIGHT: replace(render.VIEWS["right"], draw=lambda result, scale=None: render.Picture(result.right)),
}


def request(view: str) -> DrawRequest:
    """What to ask the runner for, to get this view."""
    return view if view in render.VIEWS else VIEWS[view].draw


@dataclass(frozen=True)
class Split:
    """Parts side by side or one above another, each with its share of the room."""

    horizontal: bool
    parts: tuple[tuple[int, Part], ...]


# A string names a view, `CLOUD` or `FILTERS`.
type Part = str | type[plots.LivePlot] | type[CustomPart] | Split


def across(*parts: tuple[int, Part]) -> Split:
    return Split(True, parts)


def down(*parts: tuple[int, Part]) -> Split:
    return Split(False, parts)


@dataclass(frozen=True)
class Page:
    """`section` is the part of the side panel that belongs with it."""

    name: str
    title: str
    caption: str
    content: Part
    section: str = ""


@dataclass(frozen=True)
class Topic:
    """One place in the strip, under the name of its model. A switch chooses among its pages.

    Attributes
    ----------
    thumbnail
        The view that stands for it. Topics too costly to draw unasked show `emblem` instead.
    """

    title: str
    model: str
    pages: tuple[Page, ...]
    thumbnail: str = ""
    emblem: str = ""


def _alone(name: str, section: str = "") -> Page:
    view = VIEWS[name]
    return Page(name, view.title, view.caption, name, section)


_OVERVIEW = Page(
    "overview",
    "Overview",
    "Two eyes, three models: depth from the difference between the views, both pictures recovered from "
    "their mixtures, and where they fuse. Point anywhere to probe; click to look there.",
    down(
        (31, across((10, down((1, PLAIN_LEFT), (1, PLAIN_RIGHT))), (21, "disparity"), (21, "fusion"))),
        (19, across((18, "mixtures"), (18, "unmixed"), (17, plots.FusionPlot))),
    ),
)
_EYES = Page(
    "eyes",
    "Left and right",
    "The two views after alignment. Each thing should lie on the same guide in both.",
    across((1, "left"), (1, "right")),
    "rig",
)
_CLOUD = Page(
    CLOUD,
    "3D surface",
    "The picture, laid over the depths that were found. It breaks at depth edges, behind which nothing was "
    "seen. Drag to turn, scroll to zoom, double-click to reset.",
    CLOUD,
)
_UNMIXING = Page(
    "unmixing",
    "Unmixing",
    "Both eyes' pictures, from the five mixtures alone. Many weights would fit, so the model takes those "
    "that keep the pictures' edges apart: a patch with an edge in only one picture votes for its weights.",
    down(
        (1, across((1, "mixtures"), (1, "unmixed"))),
        (1, across((1, plots.CrosstalkPlot), (1, plots.WeightsPlot), (1, plots.VotesPlot))),
    ),
    "unmixing",
)
_FUSION = Page(
    "fusion",
    "Fusion",
    VIEWS["fusion"].caption,
    across((3, "fusion"), (2, down((1, plots.FusionPlot), (1, plots.LoopPlot)))),
    "fusion",
)
_FILTERS = Page(
    FILTERS,
    "Learnt filters",
    "Learn binocular receptive fields from these very pictures, by independent component analysis.",
    FILTERS,
)
_CELLS = Page(
    "cells",
    "Cells",
    "The live matcher's own responses. A cell prefers one disparity, and fires when the patches that far "
    "apart agree. Click in the picture to move the probe; drag the slider to sweep through depth.",
    CellsPart,
    "disparity",
)
_BUILD = Page(
    "build",
    "Build it up",
    "Each step adds one stage; the up and down keys step too. The settings stay as you leave them, "
    "on every page.",
    BuildPart,
    "disparity",
)
_COMPARE = Page(
    "compare",
    "Compare",
    "Pin the present settings as A, then change any in the side panel. Both sides get the same frames and "
    "colours, and neither sees the truth that scores it.",
    ComparePart,
    "disparity",
)
_DEPTH = _alone("disparity", "disparity"), _alone("depth"), _alone("confidence"), _CLOUD
ENERGY = "Energy model"
TOPICS = (
    Topic("Overview", "The scene", (_OVERVIEW,), PLAIN_LEFT),
    Topic("Eyes", "The scene", (_EYES, _alone("anaglyph")), "anaglyph"),
    Topic("Depth", ENERGY, _DEPTH, "disparity"),
    Topic("Cells", ENERGY, (_CELLS, _BUILD), emblem="(L+R)²"),
    Topic("Compare", ENERGY, (_COMPARE,), emblem="A | B"),
    Topic("Unmixing", "Factorisation", (_UNMIXING,), "mixtures"),
    Topic("Fusion", "Kalman filter", (_FUSION, _alone("percept", "fusion")), "fusion"),
    Topic("Coding", "Efficient coding", (_alone("channels"), _FILTERS), "channels"),
)
PAGES = tuple(page for topic in TOPICS for page in topic.pages)
TOPIC_OF = {page.name: topic for topic in TOPICS for page in topic.pages}
# Views that have no page to themselves, some of which a stored layout may name.
_MERGED = {
    "left": "eyes",
    "right": "eyes",
    "side-by-side": "eyes",
    "sgbm": "compare",
    "mixtures": "unmixing",
    "unmixed": "unmixing",
}
BY_NAME = {page.name: page for page in PAGES}
BY_NAME |= {view: BY_NAME[page] for view, page in _MERGED.items()}
