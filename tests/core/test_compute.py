from functools import partial

import pytest

from stereolive.compute import run_together


def test_results_keep_their_order_even_when_jobs_nest():
    def inner(index):
        return sum(run_together([partial(int, index)] * 3))

    assert run_together([partial(inner, index) for index in range(9)]) == list(range(0, 27, 3))


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_failure_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        run_together([partial(divmod, 1, index - failing) for index in range(3)])
