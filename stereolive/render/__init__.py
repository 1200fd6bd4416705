"""Views as arrays, shared by the window and the export. Importing this does not load numba."""

from stereolive.render import palette
from stereolive.render.picture import Label, Legend, Picture, Rect, Swatch, Tick, tiled
from stereolive.render.scale import DepthScale
from stereolive.render.views import VIEWS, View

__all__ = [
    "VIEWS",
    "DepthScale",
    "Label",
    "Legend",
    "Picture",
    "Rect",
    "Swatch",
    "Tick",
    "View",
    "palette",
    "tiled",
]
