"""`EnergyStereo`: the stages of the model, in order, over a few threads."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from stereolive.compute import run_together
from stereolive.disparity import scout
from stereolive.disparity._kernels.energy import MAX_COST
from stereolive.disparity._kernels.layout import CELL_PX, PAD, SUBPIXELS
from stereolive.disparity._kernels.pooling import DIP, WINNER
from stereolive.disparity._kernels.retina import Retina
from stereolive.disparity._kernels.surface import ODDS
from stereolive.disparity.electrode import record
from stereolive.disparity.population import Eyes, Population, Sight, look, new_eyes
from stereolive.disparity.readout import Afterimage, ReadOut
from stereolive.disparity.tuning import Search, Tuning
from stereolive.disparity.weights import load_weights
from stereolive.frames import Floats, Image, checked_bgr
from stereolive.results import CellActivity, DisparityMap, Electrode
from stereolive.settings.disparity import DisparitySettings, Variant

_DEFAULTS = DisparitySettings()


class EnergyStereo:
    """Disparity from the binocular energy model. One instance serves one thread at a time.

    Parameters
    ----------
    min_disparity_px, max_disparity_px
        The inclusive range of ``x_left - x_right`` to search. Either may be negative.
    variant
        How a cell combines its excitatory and suppressive energies.
    pooling
        Let neighbouring cells support and correct each other.
    memory_s
        How long `update` averages the parts of a scene that keep still.
    scales
        How many sizes of receptive field to use, from the finest.
    surfaces
        Let the learned read-out finish what is pooled. Without it, or `pooling`, each cell answers alone.

    Attributes
    ----------
    row_error_px, noise
        As measured on the last pair: ``y_right - y_left`` at its centre, and an SD in grey levels.
    on_stage
        Called with each stage's name as it ends, for profiling.
    """

    def __init__(
        self,
        min_disparity_px: int = 0,
        max_disparity_px: int = 127,
        *,
        variant: Variant = _DEFAULTS.variant,
        pooling: bool = _DEFAULTS.pooling,
        memory_s: float = _DEFAULTS.memory_s,
        scales: int = _DEFAULTS.scales,
        surfaces: bool = _DEFAULTS.surfaces,
    ) -> None:
        self.settings = DisparitySettings(
            min_disparity_px, max_disparity_px, variant, pooling, memory_s, scales, surfaces
        )
        self.min_disparity_px, self.max_disparity_px = int(min_disparity_px), int(max_disparity_px)
        self.row_error_px = self.noise = 0.0
        self.on_stage: Callable[[str], None] = lambda _: None
        self._space: Workspace | None = None

    @classmethod
    def of(cls, settings: DisparitySettings, low_px: int, high_px: int) -> Self:
        """With these settings, but this range."""
        names = "variant", "pooling", "memory_s", "scales", "surfaces"
        return cls(low_px, high_px, **{name: getattr(settings, name) for name in names})

    def reset(self) -> None:
        """Make the next `update` start afresh."""
        if self._space:
            self._space.reset()

    def compute(self, left: Image, right: Image) -> DisparityMap:
        """Match one rectified pair, uint8 grey or BGR, with no memory and leaving none."""
        return self._match(left, right, None)

    def update(self, left: Image, right: Image, dt_s: float) -> DisparityMap:
        """Match the pair that follows the last by `dt_s`, averaging wherever the scene kept still."""
        if not dt_s >= 0:
            raise ValueError(f"dt_s is {dt_s}, but elapsed time cannot be negative")
        return self._match(left, right, dt_s if self.settings.memory_s else None)

    def record(self, found: DisparityMap, electrode: Electrode) -> CellActivity:
        """The responses behind `found`, which must be the latest answer."""
        assert self._space
        if self._space.scout:  # the cells that it passed over respond too
            self._space.population.respond(*self._space.latest)
        return record(self._space.population, *self._space.latest, found, electrode)

    def log_odds(self) -> Floats:
        """For each cell of the latest answer, the read-out's log odds of being right."""
        assert self._space
        return self._space.read_out.maps[0][ODDS, :, PAD : PAD + self._space.search.cells].copy()

    def _match(self, left: Image, right: Image, dt_s: float | None) -> DisparityMap:
        images = checked_pair(left, right)
        height, width = images[0].shape[:2]
        search = Search.within(height, width, self.min_disparity_px, self.max_disparity_px)
        if self._space is None or self._space.search != search:
            self._space = Workspace(search, self.settings)
        space = self._space
        cells = space.find_cells(images, dt_s, self.on_stage)
        sight, tuning = space.latest
        self.noise, self.row_error_px = tuning.noise, tuning.row_error_px
        found = _bare_cells(space.population) if cells is None else space.read_out.draw(cells, sight, tuning)
        self.on_stage("outlines")
        if not self.settings.is_whole:
            found = replace(found, shown=np.ones_like(found.valid))
        return replace(found, min_disparity_px=self.min_disparity_px, max_disparity_px=self.max_disparity_px)


class Workspace:
    """The stages as far as the map of cells, and the memory that they need at one size and range."""

    latest: tuple[Sight, Tuning]

    def __init__(self, search: Search, settings: DisparitySettings) -> None:
        self.search, self.settings, self.population = search, settings, Population(search)
        self.scout: Workspace | None = None
        if settings.is_whole and search.is_large:
            self.scout = Workspace(scout.search_for(search), settings)
        self._watching: tuple[Eyes, Afterimage] | None = None

    @cached_property
    def read_out(self) -> ReadOut:
        return ReadOut(self.population, load_weights())

    def reset(self) -> None:
        self._watching = None
        if self.scout:
            self.scout.reset()

    def find_cells(
        self, images: Sequence[Image], dt_s: float | None, on_stage: Callable[[str], None] = lambda _: None
    ) -> Floats | None:
        """Without `dt_s`, from this pair alone. None if the settings leave the read-out out."""
        population, settings = self.population, self.settings
        # The scout is too small to share out, so it runs beside the retinas.
        jobs: list[Callable[[], Any]] = [partial(self._look, images, dt_s)]
        if self.scout:
            jobs.append(partial(self.scout._spans_for, self.search, images, dt_s))
        (sight, last), *wanted = run_together(jobs)
        on_stage("retina")
        tuning = population.tune(sight, settings.variant, settings.pooling, settings.scales)
        self.latest = sight, tuning
        on_stage("adaptation")
        population.respond(sight, tuning, *wanted)
        on_stage("cells")
        population.pool(tuning)
        on_stage("pooling")
        if not (settings.pooling and settings.surfaces):
            return None
        cells = self.read_out.find_surfaces(tuning, last)
        on_stage("surfaces")
        return cells

    @cached_property
    def _glancing(self) -> Eyes:
        return new_eyes(self.search)

    def _look(self, images: Sequence[Image], dt_s: float | None) -> tuple[Sight, Afterimage | None]:
        if dt_s is None:
            return look(self._glancing, images), None
        memory_s = self.settings.memory_s
        if self._watching is None:
            eyes = new_eyes(self.search)
            self._watching = eyes, Afterimage(self.population.levels[0], eyes[0].frames, memory_s)
            sight = look(eyes, images)
        else:
            sight = look(self._watching[0], images, partial(Retina.integrate, dt_s=dt_s, memory_s=memory_s))
        eyes, last = self._watching
        if not eyes[1].remembers:
            eyes[0].forget()
        last.advance(dt_s)
        return sight, last

    def _spans_for(self, whole: Search, images: Sequence[Image], dt_s: float | None) -> Floats:
        cells = self.find_cells([scout.reduced(image) for image in images], dt_s)
        assert cells is not None
        return scout.wanted_spans(cells, self.population.levels[0], self.search, whole)


def _bare_cells(population: Population) -> DisparityMap:
    """Every cell's own answer, right or wrong, and how sharp its peak is."""
    search, finest = population.search, population.levels[0]
    winner, dip = finest.read_out[[WINNER, DIP], :, PAD : PAD + finest.cells].astype(np.float32)
    planes = winner / SUBPIXELS + search.low_px, (dip / MAX_COST).clip(0, 1)
    disparity_px, sharpness = (
        np.ascontiguousarray(plane.repeat(CELL_PX, 1)[:, : search.width].repeat(CELL_PX, 0)[: search.height])
        for plane in planes
    )
    return DisparityMap(disparity_px, sharpness > 0, sharpness, search.low_px, search.high_px)


def checked_pair(left: Image, right: Image) -> tuple[Image, Image]:
    """Both images as C-ordered BGR. The kernels trust this, and check nothing themselves."""
    images = checked_bgr(left, "left"), checked_bgr(right, "right")
    if images[0].shape != images[1].shape:
        raise ValueError(f"left is {images[0].shape[:2]} but right is {images[1].shape[:2]}")
    return images
