"""The compiled stages against their NumPy twins, at borders, odd sizes and any signed range."""

import cv2
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stereolive.disparity._kernels import trust
from stereolive.disparity._kernels.energy import MAX_COST
from stereolive.disparity._kernels.layout import BLOCK, PAD, SCOUTED, SUBPIXELS, padded
from stereolive.disparity._kernels.pooling import MARGIN, OWN_COST, WINNER
from stereolive.disparity._kernels.surface import ODDS, POLISHED
from stereolive.disparity.population import Population, look, new_eyes
from stereolive.disparity.readout import ReadOut
from stereolive.disparity.tuning import Search
from stereolive.disparity.variants import VARIANTS
from stereolive.disparity.weights import LAYER_SHAPES, load_weights
from tests.disparity import read_out_twin, twin

problems = st.tuples(st.integers(1, 41), st.integers(1, 290), st.integers(-90, 60), st.integers(1, 140))
seeds = st.integers(0, 999)


class Run:
    """A random pair with a block standing out of it, and every stage's output kept."""

    def __init__(self, problem, seed, variant="normalised", shift_px=0.0):
        height, width, low_px, count = problem
        rng = np.random.default_rng(seed)
        left = cv2.blur(rng.integers(0, rng.choice([8, 60, 256]), (height, width, 3), np.uint8), (2, 2))
        right = np.roll(left, -(low_px + count // 2), axis=1)
        right[height // 2 :, : width // 2] = np.roll(right, -(count // 4), axis=1)[
            height // 2 :, : width // 2
        ]
        self.images = left, right
        self.search = search = Search(height, width, low_px, low_px + count - 1)
        self.sight, self.population = look(new_eyes(search), self.images), Population(search)
        self.tuning = self.population.tune(self.sight, variant, True)
        self.tuning.eyes[1, :3] = shift_px, 0, 0
        self.population.respond(self.sight, self.tuning)
        self.population.pool(self.tuning)
        self.costs = [level.costs[..., :count][..., ::-1].astype(int) for level in self.population.levels]

    def own(self, planes):
        return planes[..., PAD : PAD + self.search.cells]

    def twin_costs(self, variant="normalised"):
        return twin.costs(
            self.images, self.tuning, self.search, self.own(self.population.contrasts[0]), variant
        )


@given(problems, seeds)
def test_intake_matches_its_twin(problem, seed):
    run = Run(problem, seed)
    ends = (0, 0), (PAD, padded(run.search.width) - run.search.width - PAD)
    for picture, expected in zip(run.sight.left, twin.scales(run.images[0]), strict=True):
        np.testing.assert_array_equal(picture, np.pad(expected, ends, "edge"))
    colours = run.own(run.population.levels[0].colours).transpose(1, 2, 0)
    np.testing.assert_array_equal(colours, twin.cell_colours(run.images[0]))


@given(problems, seeds, st.floats(-2.5, 2.5))
@example((1, 1, 0, 1), 0, 0.0)
@example((6, 128, -64, 128), 0, 0.0)
def test_costs_match_their_twin(problem, seed, shift_px):
    run = Run(problem, seed, shift_px=shift_px)
    difference = np.abs(run.costs[0] - run.twin_costs())
    assert difference.max() <= 1  # a response that rounds the other way
    assert (difference > 0).sum() <= 3 + 0.03 * difference.size
    for finer, wider in zip(run.costs, run.costs[1:], strict=False):
        np.testing.assert_array_equal(wider, twin.widened(finer))


@given(problems, seeds, st.sampled_from(VARIANTS[:3]))
def test_each_variant_matches_its_twin(problem, seed, variant):
    run = Run(problem, seed, variant)
    difference = np.abs(run.costs[0] - run.twin_costs(variant))
    assert (difference > 1).sum() <= 3 + 0.02 * difference.size


@given(problems, seeds)
@example((9, 70, 0, 64), 1)
@example((9, 140, -3, 129), 1)
def test_pooling_and_read_out_match_their_twin(problem, seed):
    run = Run(problem, seed)
    for level, costs in zip(run.population.levels[:2], run.costs, strict=False):
        colours, read_out = (
            planes[..., PAD : PAD + level.cells] for planes in (level.colours, level.read_out)
        )
        totals = twin.pooled(costs, colours.transpose(1, 2, 0), run.tuning.prices[level.index])
        winners = twin.winners(totals)[..., None]
        assert np.abs(read_out[WINNER] / SUBPIXELS - winners[..., 0]).max() <= 0.75
        rivals = np.where(np.abs(np.arange(run.search.count) - winners) > 2, totals, 255)
        np.testing.assert_array_equal(read_out[MARGIN], rivals.min(axis=2) - totals.min(axis=2))
        np.testing.assert_array_equal(read_out[OWN_COST], np.take_along_axis(costs, winners, 2)[..., 0])


@settings(max_examples=20)
@given(st.integers(1, 41), st.integers(1, 290), st.integers(129, 400), seeds)
def test_cells_are_silent_outside_their_spans_whatever_they_held_before(height, width, count, seed):
    run = Run((height, width, -50, count), seed)
    population, finest, rng = run.population, run.population.levels[0], np.random.default_rng(seed)
    whole, lanes = finest.costs.copy(), np.arange(run.search.lanes)
    for _ in range(2):
        blocks = np.sort(rng.integers(0, len(lanes) // BLOCK, finest.spans[::SCOUTED, ::SCOUTED].shape))
        population.respond(run.sight, run.tuning, (BLOCK * (blocks + np.arange(2))).astype(np.int16))
        population.pool(run.tuning)
        first, stop = finest.spans[..., :1], finest.spans[..., 1:]
        np.testing.assert_array_equal(
            finest.costs, np.where((first <= lanes) & (lanes < stop), whole, MAX_COST)
        )
        winners = count - 1 - run.own(finest.read_out[WINNER])[..., None] / SUBPIXELS
        assert ((first <= winners) & (winners <= stop - 1)).all()


@settings(max_examples=20)
@given(problems, seeds)
@example((1, 1, 0, 1), 0)
@example((397, 131, -5, 30), 2)  # several bands
def test_the_surfaces_match_their_twin(problem, seed):
    run = Run(problem, seed)
    read_out = ReadOut(run.population, load_weights())
    cells = run.own(read_out.find_surfaces(run.tuning, None))
    surface_px, odds = run.own(read_out.maps[0][[POLISHED, ODDS]])
    for expected, found in read_out_twin.surfaces(run.population, run.tuning.noise, read_out.maps):
        # Rounding to 16 bits moves a close choice a little, by more where the candidates are far apart.
        assert np.abs(found - expected).mean() < 0.1 + 0.005 * run.search.count
        assert (np.abs(found - expected) > 0.2 + 0.02 * run.search.count).sum() <= 2 + 0.005 * found.size
    np.testing.assert_array_equal(
        cells[trust.TRUST] > 0, read_out_twin.measured(run.population, surface_px, odds)
    )


@settings(max_examples=20)
@given(problems, seeds)
@example((396, 132, -5, 30), 2)
def test_the_outlines_match_their_twin(problem, seed):
    run = Run((-problem[0] // 4 * -4, -problem[1] // 4 * -4, *problem[2:]), seed)
    read_out = ReadOut(run.population, load_weights())
    cells = read_out.find_surfaces(run.tuning, None)
    guide = run.sight.guide[:3, :, PAD : PAD + run.search.width // 2].astype(float)
    given = run.own(cells[trust.DISPARITY]), run.own(run.population.levels[0].colours), guide
    pictures = (twin.grey(image) / 16 for image in run.images)
    expected = read_out_twin.outline(*given, *pictures, run.sight.gain(run.search.width), run.search)
    differs = np.abs(read_out.draw(cells, run.sight, run.tuning).disparity_px - expected) > 0.01
    assert differs.sum() <= 2 + 0.005 * differs.size


@given(st.integers(1, 40), seeds)
def test_steadying_follows_its_rule(count, seed):
    rng = np.random.default_rng(seed)
    before, now = rng.uniform(-3, 3, (2, 4, 3, padded(count))).astype(np.float32)
    frames = rng.uniform(1, 9, (3, padded(count))).astype(np.float32)
    before[trust.DISSENT] = rng.uniform(0, 0.3, before.shape[1:])
    old, new, worth = (
        before[..., PAD : PAD + count],
        now[..., PAD : PAD + count].copy(),
        frames[:, 1 : 1 + count],
    )
    trust.steady(before, frames, (3.0, 0.05, 0.25), count, now, 0, 3)
    differs = np.abs(new[0] - old[0]) > trust.AGREEMENT_PX
    outranked = new[trust.SURE] > np.maximum(old[trust.SURE] + trust.CLEAR_LEAD, trust.CLEAR_LEAD)
    weight = (new[trust.SURE] / trust.CLEAR_LEAD).clip(trust.LEAST_WEIGHT, 1)
    yields = (worth < 3) | (differs & (outranked | (old[trust.DISSENT] + 0.05 * weight > 0.25)))
    share = np.maximum(1 / worth, trust.LEAST_SHARE)
    kept = old + ~differs * share * weight * (new - old)
    share = np.where(differs, share, share * trust.LINGERING)
    kept[trust.TRUST] = (old + share * (np.where(differs, trust.COMPLETED, new) - old))[trust.TRUST]
    new[0] = np.where(new[trust.SURE] < 0, old[0] + (new[0] - old[0]).clip(-1, 1), new[0])
    np.testing.assert_allclose(now[:3, :, PAD : PAD + count], np.where(yields, new, kept)[:3], atol=1e-5)


def test_the_weights_file_holds_every_layer_within_the_integers_range():
    shapes = {name: (outputs, taps * inputs + 1) for name, (outputs, taps, inputs) in LAYER_SHAPES.items()}
    assert {name: layer.shape for name, layer in read_out_twin.LAYERS.items()} == shapes
    assert max(np.abs(layer).max() for layer in read_out_twin.LAYERS.values()) < 16


def test_every_field_is_blind_to_brightness():
    assert not twin.responses(np.full((9, 9), 4000), 0, [0.3, 0, 0, 1, 1]).any()
