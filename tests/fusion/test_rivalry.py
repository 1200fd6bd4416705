import numpy as np
import pytest

from stereolive.experiments.rivalry import fit_durations, take_turns
from stereolive.fusion.rivalry import Rivalry, dominance_durations_s

RUN_S = 2000


def test_durations_are_gamma_like(rng):
    fit = fit_durations(np.concatenate(dominance_durations_s(Rivalry(rng).run(0.5, 0.5, RUN_S))))
    assert 1.7 < fit.mean_s < 2.3
    assert 0.4 < fit.variation < 0.6
    assert 3 < fit.gamma_shape < 6
    assert fit.ks_distance < 0.05


def test_levelts_four_propositions(rng):
    def turns(first, second):
        return take_turns(first, second, RUN_S, rng)

    even, weaker = turns(0.5, 0.5), turns(0.3, 0.5)
    assert turns(0.7, 0.5).first_share > even.first_share + 0.1
    assert weaker.second_s - even.second_s > 2 * abs(weaker.first_s - even.first_s)
    assert even.switches_per_s > turns(0.6, 0.4).switches_per_s > turns(0.7, 0.3).switches_per_s
    assert turns(0, 0).first_s > even.first_s > turns(1, 1).first_s


def test_spells_end_only_at_a_clear_takeover():
    first = np.repeat([1, 0, 0.6, 0, 1, 0], [10, 100, 50, 350, 250, 10])
    durations_s = dominance_durations_s(np.column_stack([first, 1 - first]))
    assert [spells.tolist() for spells in durations_s] == [[0.5], [1.0]]


def test_the_course_is_the_same_at_any_frame_rate_and_after_a_reset(rng):
    first, second = rng.random((2, 24, 32), np.float32)
    model, courses = Rivalry(rng), []
    for rate_fps in (7, 120):
        model.reset()
        courses.append(
            [model.update(first, second, 1 / rate_fps) for _ in range(20 * rate_fps)][
                rate_fps - 1 :: rate_fps
            ]
        )
    assert courses[0] == courses[1]
    assert min(courses[0]) < 0.2 < 0.8 < max(courses[0])
    assert model.update(first, second, 0.0) == courses[1][-1]


@pytest.mark.parametrize("shape", [(1, 1), (240, 320)])
def test_a_blank_picture_gives_way_to_one_with_contrast(shape, rng):
    model, blank, dots = Rivalry(), np.ones(shape, np.float32), rng.random((240, 320), np.float32)
    assert np.mean([model.update(blank, dots, 0.1) for _ in range(300)]) < 0.15
    assert all(0 < model.update(blank, blank * np.nan, dt_s) < 1 for dt_s in (np.inf, np.nan, -1))
