import numpy as np
import pytest

from stereolive.experiments.pairs import load_pairs, rendered_pairs


def _stacked(pairs):
    return [np.array([pair.left, pair.right], np.float32) / 255 for pair in pairs]


@pytest.fixture(scope="session")
def real(data):
    """Twenty real pairs, each (2, height, 320) in 0..1."""
    return _stacked(load_pairs(data / "pairs"))


@pytest.fixture(scope="session")
def rendered():
    return _stacked(rendered_pairs(np.random.default_rng(1), count=6))


@pytest.fixture(params=["real", "rendered"])
def pairs(request):
    return request.getfixturevalue(request.param)
