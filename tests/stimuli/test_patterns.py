import numpy as np
import pytest

from stereolive import stimuli
from stereolive.stimuli.cards import demonstration_cards


@pytest.mark.parametrize("shift_px", [-6, 0, 9])
def test_random_dots_have_the_disparity_asked_for(shift_px):
    left, right = stimuli.random_dots((61, 40), shift_px)
    assert np.array_equal(left[:, 10:50], right[:, 10 - shift_px : 50 - shift_px])
    assert 100 < left.mean() < 155


def test_random_dots_follow_a_map_and_can_be_anticorrelated():
    disparity_px = np.zeros((40, 60))
    disparity_px[20:] = 4
    left, right = stimuli.random_dots((60, 40), disparity_px, anticorrelated=True)
    assert np.array_equal(left[:20], 255 - right[:20])
    assert np.array_equal(left[20:, 4:], 255 - right[20:, :-4])


def test_gratings_have_their_frequency_and_angle():
    spectra = [abs(np.fft.rfft2(image - 0.5)) for image in stimuli.gratings(difference_deg=90)]
    assert [np.unravel_index(s[:100].argmax(), s[:100].shape) for s in spectra] == [(0, 10), (10, 0)]


def test_face_and_house_are_unrelated_and_span_black_to_white():
    face, house = stimuli.face_and_house()
    assert face.shape == house.shape == (200, 200)
    assert abs(np.corrcoef(face.ravel(), house.ravel())[0, 1]) < 0.3
    assert max(face.min(), house.min()) < 0.02
    assert min(face.max(), house.max()) > 0.95


def test_there_is_a_card_for_each_exhibit_that_needs_one():
    cards = demonstration_cards()
    titles = " ".join(title for title, _ in cards)
    assert all(name in titles for name in ("unmix", "rivalry", "camouflage", "neuron", "double-vision"))
    assert all(image.shape == (1200, 1600, 3) and image.std() > 30 for _, image in cards)
