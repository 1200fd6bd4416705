"""A scout narrows the search in large pictures, and must hide nothing from it."""

import numpy as np
import pytest

from stereolive import EnergyStereo
from stereolive.disparity.tuning import Search
from stereolive.results import Electrode
from tests.disparity.pictures import FRAME_S, bad_share, filmed, texture

HEIGHT, WIDTH, RANGE_PX = 402, 963, (-40, 343)
WALL_PX, NEAR_PX, X_PX = 23, 250, 600


@pytest.fixture
def scene(rng):
    """Gives a wall's pair, with a near thing of this size before it, and where the thing is."""
    wall, skin = texture(rng, (HEIGHT, WIDTH + WALL_PX)), texture(rng, (HEIGHT, WIDTH), 20) + 30

    def pair(width_px=0, height_px=0):
        left, right = wall[:, :WIDTH].copy(), wall[:, WALL_PX:].copy()
        place = np.s_[100 : 100 + height_px, X_PX : X_PX + width_px]
        left[place] = right[place[0], X_PX - NEAR_PX : X_PX - NEAR_PX + width_px] = skin[place]
        return filmed(left, rng, 2), filmed(right, rng, 2), place

    return pair


def found_share(found, place, truth_px=NEAR_PX):
    return (np.abs(found.disparity_px[place] - truth_px) <= 2).mean()


def test_most_disparities_of_a_plain_scene_are_passed_over(scene):
    stereo = EnergyStereo(*RANGE_PX)
    assert bad_share(stereo.compute(*scene()[:2]), WALL_PX) < 0.01
    assert np.diff(stereo._space.population.levels[0].spans).mean() < 0.4 * stereo._space.search.lanes


def test_a_hand_is_found_in_the_frame_that_it_enters_and_leaves_no_trace(scene):
    stereo = EnergyStereo(*RANGE_PX)
    for _ in range(4):
        stereo.update(*scene()[:2], FRAME_S)
    *pair, place = scene(120, 160)
    assert found_share(stereo.update(*pair, FRAME_S), place) > 0.95
    assert bad_share(stereo.update(*scene()[:2], FRAME_S), WALL_PX) < 0.01


@pytest.mark.parametrize(("width_px", "height_px"), [(12, 200), (200, 12), (20, 200), (200, 20), (32, 32)])
def test_a_lone_thin_thing_is_found_as_in_a_whole_search(width_px, height_px, scene, monkeypatch):
    *pair, place = scene(width_px, height_px)
    scouted = found_share(EnergyStereo(*RANGE_PX).compute(*pair), place)
    monkeypatch.setattr(Search, "is_large", False)
    whole = found_share(EnergyStereo(*RANGE_PX).compute(*pair), place)
    assert scouted > whole - 0.1 > 0.4


@pytest.mark.parametrize(("near_px", "top_px", "height_px"), [(150, 200, 8), (150, 214, 12), (250, 201, 12)])
def test_a_thin_gap_is_seen_through_as_in_a_whole_search(near_px, top_px, height_px, rng, monkeypatch):
    wall, slats = texture(rng, (height_px, WIDTH + WALL_PX)), texture(rng, (HEIGHT, WIDTH + near_px), 20) + 30
    left, right, gap = slats[:, :WIDTH].copy(), slats[:, near_px:].copy(), np.s_[top_px : top_px + height_px]
    left[gap], right[gap] = wall[:, :WIDTH], wall[:, WALL_PX:]
    pair, place = (filmed(left, rng, 2), filmed(right, rng, 2)), np.s_[gap, near_px:]
    scouted = found_share(EnergyStereo(*RANGE_PX).compute(*pair), place, WALL_PX)
    monkeypatch.setattr(Search, "is_large", False)
    whole = found_share(EnergyStereo(*RANGE_PX).compute(*pair), place, WALL_PX)
    assert scouted > whole - 0.1 > 0.8


@pytest.mark.parametrize("period_px", [11, 16, 48, 64, 72])
def test_a_repeating_wall_is_right_or_unknown(period_px, rng):
    wall = np.tile(texture(rng)[:period_px, :period_px], (40, 100))[:HEIGHT]
    found = EnergyStereo(*RANGE_PX).compute(
        *filmed(np.array([wall[:, :WIDTH], wall[:, 53:][:, :WIDTH]]), rng, 2)
    )
    assert (found.shown & (np.abs(found.disparity_px - 53) > 2)).mean() < 0.05


def test_an_electrode_hears_every_disparity_and_changes_nothing(scene):
    pairs = [scene(120, 160)[:2] for _ in range(2)]
    probed, plain = EnergyStereo(*RANGE_PX), EnergyStereo(*RANGE_PX)
    for pair in pairs:
        found = probed.update(*pair, FRAME_S)
        probed.record(found, Electrode())
        np.testing.assert_array_equal(found.disparity_px, plain.update(*pair, FRAME_S).disparity_px)
    assert np.diff(probed._space.population.levels[0].spans).min() == probed._space.search.lanes
