import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True)
def one_blas_thread():
    """Small matrix products crawl when their threads compete with other test workers."""
    with threadpool_limits(1):
        yield
