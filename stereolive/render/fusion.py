"""Views of what fusion makes of the scene: its three states, and the percept."""

import cv2
import numpy as np

from stereolive.frames import as_grey
from stereolive.render import kernels, palette
from stereolive.render.eyes import converged_right
from stereolive.render.picture import UNKNOWN_SWATCH, Legend, Picture, Swatch, to_bytes
from stereolive.render.scale import DepthScale
from stereolive.results import DOUBLE, FUSED, UNKNOWN, Fusion, Result

FUSION_LEGEND = Legend(
    swatches=(Swatch(palette.FUSED, "Fused"), Swatch(palette.DOUBLE, "Double"), UNKNOWN_SWATCH)
)
RIVALRY_NOTE = "Rivalry (our addition): where the eyes conflict, they take turns"


def draw_fusion(result: Result, scale: DepthScale | None = None) -> Picture:
    states = kernels.spread_states(result)
    colours = palette.FUSED, palette.DOUBLE
    image = kernels.tint(as_grey(result.left), (states.fused, states.double), colours, shading=0.7)
    return Picture(image, FUSION_LEGEND, note=_describe(result.fusion))


def draw_percept(result: Result, scale: DepthScale | None = None) -> Picture:
    """The left view where fused or unknown, both views where double, and the dominant one in conflict."""
    right = converged_right(result)
    doubled = kernels.with_ghosts(kernels.spread_states(result))
    # Reaching a little past the outline keeps each copy's own edge, which is what makes it look double.
    doubled = cv2.blur(cv2.dilate(doubled, np.ones((5, 5), np.uint8)), (5, 5))
    image = kernels.blend(result.left, right, np.right_shift(doubled, 1))
    conflict = to_bytes(result.conflict)
    if not conflict.any():
        return Picture(image, note=_describe(result.fusion))
    first, second = result.unmixing.sources
    # The weaker unit is never quite silent, but a clear lead suppresses its picture.
    share = min(max(0.5 + 2 * (result.dominance - 0.5), 0), 1)
    winner = to_bytes(cv2.addWeighted(first, share, second, 1 - share, 0))
    winner = cv2.cvtColor(cv2.resize(winner, image.shape[1::-1]), cv2.COLOR_GRAY2BGR)
    return Picture(kernels.blend(image, winner, conflict), note=RIVALRY_NOTE)


def _describe(fusion: Fusion) -> str:
    fused, double, unknown = (np.mean(fusion.state == state) for state in (FUSED, DOUBLE, UNKNOWN))
    return f"{fused:.0%} fused, {double:.0%} double, {unknown:.0%} unknown"
