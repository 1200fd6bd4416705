"""The complex cells of one picture size and range: their costs, pooled and read out at every field size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from stereolive.compute import run_together, thread_count
from stereolive.disparity._kernels import energy, gabor
from stereolive.disparity._kernels.intake import halve_colours, measure_noise
from stereolive.disparity._kernels.layout import BLOCK, PAD, SCOUTED, WORDS, aligned_zeros, padded, rounded_up
from stereolive.disparity._kernels.pooling import CLAIMANT, FARTHER, pool_and_read
from stereolive.disparity._kernels.retina import Retina
from stereolive.disparity._kernels.vergence import measure_row_error
from stereolive.disparity.focus import matching_blurs_px
from stereolive.disparity.tuning import Search, Tuning, adapt, make_linear
from stereolive.disparity.variants import NORMALISED
from stereolive.frames import Floats, Image
from stereolive.settings.disparity import Variant

LEVELS = 6  # cells of 4 to 128 pixels
MIN_BAND_ROWS, MAX_BAND_ROWS = 20, 64
Eyes = tuple[Retina, Retina]


@dataclass(frozen=True, eq=False)
class Sight:
    """What the two retinas hold: each one's picture at every scale, and the left one's colours."""

    left: tuple[Floats, ...]
    right: tuple[Floats, ...]
    guide: Floats

    def gain(self, width: int) -> float:
        """How much brighter the left picture is than the right."""
        left, right = (int(eye[-1][::4, PAD : PAD + width : 16].sum()) + 1 for eye in (self.left, self.right))
        return left / right


def new_eyes(search: Search) -> Eyes:
    return Retina(search.height, search.width, guides=True), Retina(search.height, search.width, guides=False)


def look(
    eyes: Eyes, images: Sequence[Image], take_in: Callable[[Retina, Image], None] = Retina.replace
) -> Sight:
    def one_eye(eye: Retina, image: Image) -> tuple[Floats, ...]:
        take_in(eye, image)
        return eye.scales()

    left, right = run_together([partial(one_eye, *each) for each in zip(eyes, images, strict=True)])
    left_px, right_px = matching_blurs_px(left[1], right[1], eyes[0].width)
    left, right = (
        eyes[0].scales(left_px) if left_px else left,
        eyes[1].scales(right_px) if right_px else right,
    )
    return Sight(left, right, eyes[0].guide)


class Level:
    """The cells of one field size."""

    def __init__(self, search: Search, index: int) -> None:
        self.index = index
        self.rows, self.cells = -(-search.rows >> index), -(-search.cells >> index)
        self.costs = aligned_zeros((self.rows, self.cells, search.stored_lanes), np.uint8)
        self.spans = whole_spans(self.rows, self.cells, search.lanes)
        self.graded = self.costs if index else aligned_zeros(self.costs.shape, np.uint8)
        self.colours = aligned_zeros((3, self.rows, padded(self.cells)), np.int16)
        self.read_out = aligned_zeros((CLAIMANT + 1, self.rows, padded(self.cells)), np.int16)
        self.bands = split_rows(self.rows)


def whole_spans(rows: int, cells: int, lanes: int) -> Floats:
    return np.tile(np.array([0, lanes], np.int16), (rows, cells, 1))


def split_rows(rows: int) -> list[tuple[int, int]]:
    """Bands that start on even rows. They depend on the problem alone, so every machine answers alike."""
    count = 1 if rows < 2 * MIN_BAND_ROWS else rounded_up(-(-rows // MAX_BAND_ROWS), 2)
    edges = [*(rows * band // count // 2 * 2 for band in range(count)), rows]
    return list(pairwise(edges))


class Scratch:
    """One thread's working memory."""

    def __init__(self, search: Search) -> None:
        cells, lanes = search.cells, search.stored_lanes
        self.columns = aligned_zeros((gabor.PAIRS, padded(search.width)), np.float32)
        stored = rounded_up(search.width, BLOCK) + 2 * gabor.RESPONSE_PAD
        self.responses = aligned_zeros((2, len(energy.SUBUNITS), gabor.PLANES, stored), np.uint16)
        self.curve = aligned_zeros((lanes,), np.uint16)
        self.totals = aligned_zeros((min(search.rows, MAX_BAND_ROWS + 2) + 1, cells, lanes), np.uint8)
        self.paths = (
            (aligned_zeros((cells + 2, lanes), np.uint8), np.zeros((cells + 2, 2), np.int16)),
            np.zeros(cells + 2, np.uint8),
            np.zeros((2, rounded_up(cells + 1, WORDS)), np.uint8),
            aligned_zeros((FARTHER + 1, padded(cells)), np.int16),
            np.zeros(2 * cells + lanes, np.int32),
        )


class Population:
    """Holds the last pair's responses until it is shown the next."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.levels = [Level(search, index) for index in range(LEVELS)]
        self.contrasts = aligned_zeros((gabor.SCALES, search.rows, padded(search.cells)), np.int16)
        self._everywhere = whole_spans(-(-search.rows // SCOUTED), -(-search.cells // SCOUTED), search.lanes)
        self.scratch = [Scratch(search) for _ in self.levels[0].bands[: thread_count()]]

    def tune(self, sight: Sight, variant: Variant, pooling: bool, scales: int = gabor.SCALES) -> Tuning:
        """Cells adapted to this sight's noise and row error."""
        search, left, right = self.search, sight.left[0], sight.right[0]
        row_error = measure_row_error(left, right, search.width, search.low_px, search.high_px)
        tuning = adapt(variant, pooling, measure_noise(left, search.width), row_error, scales)
        if variant != "normalised":
            make_linear(tuning, partial(self._rms, sight))
        return tuning

    def fields(self, sight: Sight, eyes: Floats, row: int) -> Floats:
        """Both eyes' monocular responses for a row of cells, as `gabor.respond` stores each subunit's."""
        scratch = self.scratch[0]
        for pictures, eye, out in zip((sight.left, sight.right), eyes, scratch.responses, strict=True):
            energy.respond_cell_row(pictures, row, *gabor.filter_taps(), eye, scratch.columns, out, True)
        return scratch.responses

    def _rms(self, sight: Sight, eyes: Floats) -> Floats:
        own = slice(gabor.RESPONSE_PAD, gabor.RESPONSE_PAD + self.search.width)
        halves = [
            self.fields(sight, eyes, row)[:, energy.FIRST_SUBUNITS[:-1], gabor.ENERGY, own].mean(axis=-1)
            for row in np.linspace(0, self.search.rows - 1, 12).astype(int)
        ]
        return np.sqrt(2 * np.mean(halves, axis=0))

    def respond(self, sight: Sight, tuning: Tuning, wanted: Floats | None = None) -> None:
        """Fill every level's costs and colours: at all disparities, or in the spans that a scout `wanted`."""
        wanted = self._everywhere if wanted is None else wanted
        self.share([partial(self._respond, sight, tuning, wanted, *band) for band in self.levels[0].bands])
        colours = sight.guide
        for level in self.levels:
            halve_colours(colours, level.cells, level.colours)
            colours = level.colours

    def pool(self, tuning: Tuning) -> None:
        """Fill every level's read-out."""
        jobs = [
            partial(self.pool_band, tuning, level, *band) for level in self.levels[:2] for band in level.bands
        ]
        self.share([*jobs, partial(self._pool_widest, tuning)])

    def pool_band(self, tuning: Tuning, level: Level, start: int, stop: int, thread: int) -> None:
        scratch = self.scratch[thread]
        extent = (level.index, start, stop, self.search.high_px, self.search.count)
        prices = tuning.prices[min(level.index, 1)]
        graded = level.graded if tuning.variant_index == NORMALISED else level.costs
        pool_and_read(
            level.costs,
            level.spans,
            graded,
            level.colours,
            *extent,
            prices,
            scratch.totals,
            *scratch.paths,
            level.read_out,
        )

    def _respond(
        self, sight: Sight, tuning: Tuning, wanted: Floats, start: int, stop: int, thread: int
    ) -> None:
        (finest, wider), scratch = self.levels[:2], self.scratch[thread]
        energy.cell_costs(
            sight.left,
            sight.right,
            tuning.variant_index,
            self.search.high_px,
            self.search.count,
            *gabor.filter_taps(),
            tuning.eyes,
            tuning.weights,
            scratch.columns,
            scratch.responses,
            scratch.curve,
            start,
            stop,
            wanted,
            finest.spans,
            self.contrasts,
            finest.costs,
            finest.graded,
        )
        energy.widen_fields(finest.costs, finest.spans, start // 2, (stop + 1) // 2, wider.costs, wider.spans)

    def _pool_widest(self, tuning: Tuning, thread: int) -> None:
        for finer, level in pairwise(self.levels[1:]):
            energy.widen_fields(finer.costs, finer.spans, 0, level.rows, level.costs, level.spans)
            for band in level.bands:
                self.pool_band(tuning, level, *band, thread)

    def share(self, jobs: Sequence[Callable[[int], None]]) -> None:
        """Each thread takes the next job that is free, and tells it which thread's scratch to use."""
        waiting = iter(jobs)

        def work(thread: int) -> None:
            for job in waiting:
                job(thread)

        run_together([partial(work, thread) for thread in range(min(len(self.scratch), len(jobs)))])


def first_kernel_was_cached() -> bool:
    """Load or compile one small kernel, to learn which the others will need."""
    misses = halve_colours.stats.cache_misses.total()
    colours = aligned_zeros((3, 1, padded(1)), np.int16)
    halve_colours(colours, 1, colours)
    return halve_colours.stats.cache_misses.total() == misses
