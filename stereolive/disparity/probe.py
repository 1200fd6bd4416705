"""One place's tuning curves, as an electrode there would record them."""

from dataclasses import dataclass

import numpy as np

from stereolive.disparity import gabor
from stereolive.disparity.bands import Views
from stereolive.disparity.energy import LINEAR_RMS
from stereolive.disparity.matcher import Workspace, checked_pair
from stereolive.disparity.tuning import Search
from stereolive.disparity.variants import cell_response
from stereolive.frames import Floats, Image
from stereolive.settings.disparity import Variant

STRIP_PX = 40  # rows either side of the probe that the model is run on


@dataclass(frozen=True, eq=False)
class TuningCurves:
    """Each is float32, one value for each of `disparities_px`, and 0 where the partner is out of view.

    `excitatory` and `suppressive` are ``|L + R|^2`` and ``|L - R|^2``, summed over channels and averaged
    over the cell's field; `response` is the variant's function of them. `pooled` adds the neighbours'
    support, from 0 to 1, and its peak is the model's answer.
    """

    disparities_px: Floats
    excitatory: Floats
    suppressive: Floats
    response: Floats
    pooled: Floats


def tuning_curves(
    left: Image,
    right: Image,
    x: int,
    y: int,
    search_px: tuple[int, int] = (0, 127),
    variant: Variant = "normalised",
    pooling: bool = True,
) -> TuningCurves:
    """The curves at pixel (`x`, `y`) of a rectified pair's left view, from this pair alone."""
    height, width = np.shape(left)[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(f"({x}, {y}) is outside the {width}x{height} picture")
    top = max(int(y) - STRIP_PX, 0) // 2 * 2
    images = checked_pair(left[top : y + STRIP_PX], right[top : y + STRIP_PX])
    search = Search.within(len(images[0]), width, *search_px)
    row, cell = (int(y) - top) // 2, int(x) // 2
    band = range(row, row + 1)
    space = Workspace(search, [band])
    eyes, worker = space.new_eyes(), space.workers[0]
    for eye, image in zip(eyes, images, strict=True):
        eye.replace(image)
    views = Views.of(eyes)
    tuning, _ = space.tune(views, variant, pooling)
    first_row = worker.match(views, tuning, band, space.read_out)
    pooled = 1 - worker.totals[row - first_row, cell, : search.count][::-1] / np.float32(255)

    disparities_px = np.arange(search.low_px, search.high_px + 1)
    columns = np.clip(np.arange(2 * cell - 1, 2 * cell + 3), 0, width - 1)
    partners = np.clip(columns[:, None] - disparities_px, 0, width - 1)
    gabor.respond_cell_row(
        views.left, views.right, row, *tuning.taps, tuning.eyes, worker.columns, worker.responses
    )
    channels = gabor.unpack(worker.responses, width) / np.float32(
        gabor.FULL_RESPONSE if variant == "normalised" else LINEAR_RMS
    )
    own, other = channels[0::2][..., columns, None], channels[1::2][..., partners]
    excitatory, suppressive = (((own + sign * other) ** 2).sum(axis=1).mean(axis=(0, 1)) for sign in (1, -1))
    in_view = (x - disparities_px >= 0) & (x - disparities_px < width)
    curves = excitatory, suppressive, cell_response(variant, excitatory, suppressive), pooled
    return TuningCurves(disparities_px, *(curve * in_view for curve in curves))
