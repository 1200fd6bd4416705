"""The compiled stages against their NumPy twins, at borders, odd sizes and any signed range."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from stereolive.disparity import gabor
from stereolive.disparity.bands import Views
from stereolive.disparity.intake import GREY
from stereolive.disparity.layout import PAD, SUBPIXELS, WORDS, padded
from stereolive.disparity.matcher import Workspace
from stereolive.disparity.pooling import MARGIN, WINNER
from stereolive.disparity.refine import smooth
from stereolive.disparity.tuning import Search, adapt, make_linear
from stereolive.disparity.variants import VARIANTS
from tests.disparity import twin

problems = st.tuples(st.integers(1, 21), st.integers(1, 150), st.integers(-90, 60), st.integers(1, 140))
seeds = st.integers(0, 999)


class Run:
    """One band over a whole random pair, with every stage's output kept."""

    def __init__(self, problem, seed, variant="normalised", shift_px=0.0):
        height, width, low_px, count = problem
        rng = np.random.default_rng(seed)
        left = rng.integers(0, rng.choice([8, 60, 256]), (height, width, 3), np.uint8)
        self.images = left, np.roll(left, -(low_px + count // 2), axis=1)
        self.search = search = Search(height, width, low_px, low_px + count - 1)
        band = range(search.rows)
        self.space = Workspace(search, [band])
        eyes, worker = self.space.new_eyes(), self.space.workers[0]
        for eye, image in zip(eyes, self.images, strict=True):
            eye.replace(image)
        self.views = views = Views.of(eyes)
        self.tuning = adapt(variant, True, rng.uniform(0, 4), np.array([shift_px, 0, 0]))
        make_linear(self.tuning, views.left, views.right, search, worker.columns, worker.responses)
        worker.match(views, self.tuning, band, self.space.read_out)
        self.costs, self.totals = (
            volume[: search.rows, :, :count][..., ::-1].astype(int)
            for volume in (worker.costs, worker.totals)
        )

    def twin_costs(self, variant="normalised"):
        eyes = zip(self.images, self.tuning.eyes, strict=True)
        responses = [twin.responses(twin.grey(image), self.tuning.taps, eye) for image, eye in eyes]
        return twin.costs(*responses, self.search.low_px, self.search.high_px, variant)


@given(problems, seeds)
def test_intake_matches_its_twin(problem, seed):
    run = Run(problem, seed)
    image, width, cells = run.images[0], run.search.width, run.search.cells
    grey = np.pad(twin.grey(image), ((0, 0), (PAD, padded(width) - width - PAD)), "edge")
    np.testing.assert_array_equal(run.views.left, grey)
    colours = np.pad(twin.cell_colours(image), ((0, 0), (PAD, padded(cells) - cells - PAD), (0, 0)), "edge")
    np.testing.assert_array_equal(run.views.guide[:GREY].transpose(1, 2, 0), colours)


@given(problems, seeds, st.floats(-2.5, 2.5))
@example((1, 1, 0, 1), 0, 0.0)
@example((6, 128, -64, 128), 0, 0.0)
def test_costs_match_their_twin(problem, seed, shift_px):
    run = Run(problem, seed, shift_px=shift_px)
    difference = np.abs(run.costs - run.twin_costs())
    assert difference.max() <= 1  # a response that rounds the other way
    assert (difference > 0).sum() <= 3 + 0.03 * difference.size


@given(problems, seeds, st.sampled_from(VARIANTS[:3]))
def test_each_variant_matches_its_twin(problem, seed, variant):
    run = Run(problem, seed, variant)
    difference = np.abs(run.costs - run.twin_costs(variant))
    assert (difference > 1).sum() <= 3 + 0.02 * difference.size


@given(problems, seeds)
@example((9, 70, 0, 64), 1)
@example((9, 140, -3, 129), 1)
def test_pooling_and_read_out_match_their_twin(problem, seed):
    run = Run(problem, seed)
    totals = twin.pooled(run.costs, twin.cell_colours(run.images[0]), run.tuning.prices)
    np.testing.assert_array_equal(run.totals, totals)
    read_out = run.space.read_out[..., PAD : PAD + run.search.cells]
    winners = twin.winners(totals)
    assert np.abs(read_out[WINNER] / SUBPIXELS - winners).max() <= 0.75
    rivals = np.where(np.abs(np.arange(run.search.count) - winners[..., None]) > 1, totals, 255)
    visible = read_out[MARGIN] > 0
    np.testing.assert_array_equal(
        read_out[MARGIN][visible], (rivals.min(axis=2) - totals.min(axis=2))[visible]
    )
    partners = 2 * np.arange(run.search.cells) - run.search.low_px - winners
    assert not visible[(partners < 0) | (partners >= run.search.width)].any()


@given(st.integers(1, 6), st.integers(1, 70), st.integers(1, 4), seeds)
def test_the_vote_matches_its_twin(rows, cells, reach, seed):
    rng = np.random.default_rng(seed)
    disparity, colours = (
        rng.integers(0, rng.choice([200, 32000]), (rows, cells)),
        rng.integers(0, 40, (rows, cells, 4)),
    )
    ends = (PAD, padded(cells) - cells - PAD)
    source = np.pad(disparity, ((0, 0), ends), "edge").astype(np.int16)
    guide = np.ascontiguousarray(np.pad(colours.transpose(2, 0, 1), ((0, 0), (0, 0), ends), "edge"), np.int16)
    out = np.empty_like(source)
    smooth(source, guide, 0, cells, reach, -1, 70, 2, np.empty((2, 9, WORDS), np.int16), out)
    np.testing.assert_allclose(
        out[:, PAD : PAD + cells], twin.vote(disparity, colours[..., :3], reach, 70, 2), atol=0.51
    )


def test_every_field_is_blind_to_brightness():
    flat = twin.responses(np.full((9, 9), 4000), gabor.filter_taps(2.0), [0.3, 0, 0, 1, 1, 1])
    assert not flat.any()
