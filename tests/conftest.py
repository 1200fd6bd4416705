import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from stereolive.app.preflight import window_problem

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if windows := os.environ.get("SYSTEMROOT"):  # where the offscreen Qt would find no font
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(windows, "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

# A bare Linux server lacks Qt's system libraries, and pytest-qt would abort the whole run.
QT_PROBLEM = window_problem()
NEED_QT = [
    "window",
    "visitor",
    "soak",
    "board/test_page.py",
    "cameras/test_picker.py",
    "papers/test_filters_panel.py",
]
collect_ignore = NEED_QT if QT_PROBLEM else []


def pytest_addoption(pluginmanager):
    if QT_PROBLEM:
        pluginmanager.unregister(name="pytest-qt")


def pytest_terminal_summary(terminalreporter):
    if QT_PROBLEM:
        terminalreporter.write_line(f"The window's tests were left out. {QT_PROBLEM}", yellow=True)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def data():
    """Other people's real recordings, which the repository cannot hold."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data set is not beside this checkout")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def private_config(tmp_path_factory, monkeypatch):
    """Keep tests away from the user's remembered cameras, layout and recent files."""
    monkeypatch.setenv("STEREOLIVE_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
