"""Run by test_builds.py in a build that checks every index. Not collected on its own."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stereolive.disparity import EnergyStereo, tuning_curves
from stereolive.disparity._kernels.retina import _blend
from stereolive.disparity.variants import VARIANTS

sides = st.integers(1, 70) | st.sampled_from([127, 128, 129, 192, 257, 300])
LAYOUTS = {
    "plain": lambda image: image,
    "grey": lambda image: image[..., 0],
    "one channel": lambda image: image[..., :1],
    "reversed": lambda image: image[::-1, ::-1],
    "column-major": np.asfortranarray,
    "read-only": lambda image: np.broadcast_to(image, image.shape),
}


def test_this_build_catches_an_overhanging_vector():
    tiles, picture = np.zeros((1, 18), np.float32), np.zeros((4, 95), np.int16)
    with pytest.raises(IndexError):
        _blend(picture, tiles, 1.0, 1.0, 1, tiles, picture)


@settings(max_examples=250)
@given(
    sides,
    sides,
    st.integers(-400, 400),
    st.integers(0, 500),
    st.sampled_from(VARIANTS),
    st.booleans(),
    st.sampled_from(sorted(LAYOUTS)),
)
@example(1, 1, 0, 0, "normalised", True, "plain")
@example(203, 901, -30, 270, "normalised", True, "plain")  # large enough for a scout
@example(530, 257, -20, 63, "normalised", True, "plain")
def test_no_index_strays(height, width, low_px, span_px, variant, pooling, layout):
    rng = np.random.default_rng(height * width)
    left = np.repeat(rng.integers(0, 256, (height, width, 3), np.uint8), 3, axis=0)[:height]
    # Two rows off, to push vergence to its limit.
    right = np.roll(left, (2, -low_px - span_px // 3), axis=(0, 1))
    left, right = LAYOUTS[layout](left), LAYOUTS[layout](right)
    stereo = EnergyStereo(low_px, low_px + span_px, variant=variant, pooling=pooling)
    for found in (stereo.compute(left, right), *(stereo.update(left, right, 0.2) for _ in range(3))):
        assert found.disparity_px.shape == found.valid.shape == found.confidence.shape == (height, width)
        assert low_px <= found.disparity_px.min() <= found.disparity_px.max() <= low_px + span_px
        assert 0 <= found.confidence.min() <= found.confidence.max() <= 1
        assert found.shown[found.valid].all()
        assert np.array_equal(found.valid, found.confidence > 0)
    curves = tuning_curves(left, right, width - 1, height - 1, (low_px, low_px + span_px), variant)
    assert np.isfinite(curves.response).all()
