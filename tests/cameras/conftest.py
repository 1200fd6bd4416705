import pytest

from stereolive.sources.cameras.scripted import ScriptedCamera
from tests.cameras.helpers import LEFT_LEVEL, RIGHT_LEVEL, camera_threads, until


@pytest.fixture
def left():
    return ScriptedCamera(level=LEFT_LEVEL, rate_fps=100)


@pytest.fixture
def right():
    return ScriptedCamera(level=RIGHT_LEVEL, rate_fps=100)


@pytest.fixture(autouse=True)
def no_thread_is_left_behind():
    yield
    until(lambda: not camera_threads())
