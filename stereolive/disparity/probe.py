"""One place's tuning curves, as an electrode there would record them."""

from dataclasses import dataclass

import numpy as np

from stereolive.disparity._kernels.layout import CELL_PX
from stereolive.disparity.matcher import checked_pair
from stereolive.disparity.population import Population, look, new_eyes
from stereolive.disparity.responses import row_energies
from stereolive.disparity.tuning import Search
from stereolive.disparity.variants import cell_response
from stereolive.frames import Floats, Image
from stereolive.settings.disparity import SCALES, Variant

STRIP_PX = 48  # rows either side of the probe that the model is run on


@dataclass(frozen=True, eq=False)
class TuningCurves:
    """Each is float32, one value for each of `disparities_px`, and 0 where the partner is out of view.

    `excitatory` and `suppressive` are ``|L + R|^2`` and ``|L - R|^2``, summed over channels and averaged
    over the cell's subunits; `response` is the variant's function of them. `pooled` adds the neighbours'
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
    scales: int = SCALES,
) -> TuningCurves:
    """The curves at pixel (`x`, `y`) of a rectified pair's left view, from this pair alone."""
    height, width = np.shape(left)[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(f"({x}, {y}) is outside the {width}x{height} picture")
    top = max(int(y) - STRIP_PX, 0) // CELL_PX * CELL_PX
    images = checked_pair(left[top : y + STRIP_PX], right[top : y + STRIP_PX])
    search = Search.within(len(images[0]), width, *search_px)
    row, cell = (int(y) - top) // CELL_PX, int(x) // CELL_PX
    sight, population = look(new_eyes(search), images), Population(search)
    tuning = population.tune(sight, variant, pooling, scales)
    population.respond(sight, tuning)
    population.pool_band(tuning, population.levels[0], row, row + 1, thread=0)
    pooled = 1 - population.scratch[0].totals[0, cell, : search.count][::-1] / np.float32(255)

    disparities_px = np.arange(search.low_px, search.high_px + 1)
    excitatory, suppressive = (
        each[0]
        for each in row_energies(population, sight, tuning, row, disparities_px, slice(cell, cell + 1))
    )
    in_view = (x - disparities_px >= 0) & (x - disparities_px < width)
    response = cell_response(variant, excitatory, suppressive)
    return TuningCurves(disparities_px, excitatory, suppressive, response, pooled * in_view)
