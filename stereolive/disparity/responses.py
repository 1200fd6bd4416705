"""Every complex cell's response to one pair, from the live matcher's own receptive fields."""

import numpy as np
from numpy.typing import ArrayLike

from stereolive.disparity._kernels import energy, gabor
from stereolive.disparity._kernels.layout import CELL_PX
from stereolive.disparity.population import Population, Sight, look, new_eyes
from stereolive.disparity.tuning import Search, Tuning
from stereolive.disparity.variants import NORMALISED, cell_response
from stereolive.frames import Floats, stimulus_pair
from stereolive.settings.disparity import DisparitySettings, Variant


def population_response(
    left: ArrayLike, right: ArrayLike, search_px: tuple[int, int] = (-63, 63), variant: Variant = "normalised"
) -> Floats:
    """The cells' responses before any pooling or read-out. The pictures are as for `Observer.observe`.

    Returns
    -------
    float32, shape (rows, columns, disparities)
        A cell for each 4x4 px of the left view, at each whole disparity from ``search_px[0]`` to
        ``search_px[1]``. It is the `response` of `tuning_curves`: 0 where the partner is out of view.
    """
    variant = DisparitySettings(*search_px, variant).variant
    images = stimulus_pair(left, right)
    height, width = images[0].shape[:2]
    search = Search.within(height, width, *search_px)
    sight, population = look(new_eyes(search), images), Population(search)
    tuning = population.tune(sight, variant, pooling=False)
    disparities_px = np.arange(search_px[0], search_px[1] + 1)
    responses = np.empty((search.rows, search.cells, len(disparities_px)), np.float32)
    for row in range(search.rows):
        responses[row] = cell_response(variant, *row_energies(population, sight, tuning, row, disparities_px))
    return responses


def row_energies(
    population: Population,
    sight: Sight,
    tuning: Tuning,
    row: int,
    disparities_px: Floats,
    cells: slice = slice(None),
) -> tuple[Floats, Floats]:
    """``|L + R|^2`` and ``|L - R|^2`` along a row of cells, each (cells, disparities); 0 out of view."""
    width, subunits = population.search.width, np.arange(len(energy.SUBUNITS))
    columns = np.minimum(np.arange(width)[:, None] + energy.SUBUNITS[:, 2], width - 1)
    channels = gabor.unpack(population.fields(sight, tuning.eyes, row), width).astype(np.float32)
    # For a cell that starts at each column, all its subunits' channels. Their sums are exact in float32.
    starts = np.arange(0, width, CELL_PX)[cells]
    left = channels[0][subunits, :, columns[starts]].reshape(len(starts), -1)
    right = channels[1][subunits, :, columns].reshape(width, -1)
    partners = starts[:, None] - disparities_px
    in_view, partners = (partners >= 0) & (partners < width), partners.clip(0, width - 1)
    monocular = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1)[partners]
    binocular = 2 * np.take_along_axis(left @ right.T, partners, axis=1)
    unit = gabor.FULL_RESPONSE if tuning.variant_index == NORMALISED else energy.LINEAR_RMS
    gain = in_view / np.float32(unit**2 * len(subunits))
    return gain * (monocular + binocular), gain * (monocular - binocular)
