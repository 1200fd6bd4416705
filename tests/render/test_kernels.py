"""Each kernel against plain NumPy."""

from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stereolive.render import palette
from stereolive.render.kernels import blend, colourise, with_ghosts
from stereolive.render.kernels.regions import state_map

shapes = st.tuples(st.integers(1, 40), st.integers(1, 70))
seeds = st.integers(0, 1000)


@given(shapes, seeds)
def test_colourise_looks_up_shades_and_clamps(shape, seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([-np.inf, -7, 0, 31.2, 200, 255, 1e9, np.inf, np.nan], shape).astype(np.float32)
    shade = rng.integers(0, 256, shape, np.uint8)
    image = colourise(values, np.ones(shape, bool), (0, 255), palette.DEPTH_RAMP, shade, shading=0.5)
    colours = palette.DEPTH_RAMP[np.nan_to_num(values).clip(0, 255).round().astype(int)]
    assert np.abs(image - colours * (0.5 + shade[..., None] / 510)).max() < 2.5


@given(shapes, seeds)
def test_blend_is_a_rounded_weighted_mean(shape, seed):
    rng = np.random.default_rng(seed)
    under, over = rng.integers(0, 256, (2, *shape, 3), np.uint8)
    opacity = rng.integers(0, 256, shape, np.uint8)
    share = opacity[..., None] / 255
    assert np.abs(blend(under, over, opacity) - (under * (1 - share) + over * share)).max() <= 0.51


@given(shapes, seeds, st.sampled_from([(0.0, 1.0), (0.0, 0.0), (np.nan, 1.0)]))
def test_a_uniform_grid_gives_its_state_to_every_pixel(shape, seed, region):
    disparity_arcmin, p_fused = (np.full((30, 40), value) for value in region)
    fusion = SimpleNamespace(
        disparity_arcmin=disparity_arcmin, p_fused=p_fused, fixation_px=0.0, arcmin_per_px=6.0
    )
    states = state_map(fusion, np.random.default_rng(seed).normal(0, 1, shape).astype(np.float32))
    known = np.isfinite(region[0])
    assert (states.fused == 255 * known * region[1]).all()
    assert (with_ghosts(states) == 255 * known * (1 - region[1])).all()
