import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QImage

from stereolive.app import preflight
from stereolive.app.preferences import Preferences, PreferencesFile
from stereolive.files import config_folder
from tests.window.driving import PATIENCE_S

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")


def python(*arguments, environment=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=PATIENCE_S, env=environment, check=False
    )


def test_an_unattended_run_reports_what_it_showed(clip, tmp_path):
    """It closes after five frames, however long a busy machine takes over them."""
    script = """
import sys
from stereolive.app.launch import application
from stereolive.cli import main
from stereolive.runner import Runner
from PySide6.QtCore import QTimer

app, really_open = application(), Runner.open
def open_once_shown(*arguments, **options):
    window = next(widget for widget in app.topLevelWidgets() if widget.isVisible())
    assert not {"av", "numba", "pyqtgraph"} & sys.modules.keys()
    assert {"urllib", "numpy.random"} <= sys.modules.keys()  # two threads must not load these at once
    window.status_seen.connect(lambda _: window.stats.count >= 5 and QTimer.singleShot(0, window.close))
    really_open(*arguments, **options)
Runner.open = open_once_shown
main()
"""
    shot, stats = tmp_path / "shot.png", tmp_path / "stats.json"
    run = python("-c", script, *clip, "--no-auto-size", "--screenshot", shot, "--stats", stats)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr
    report = json.loads(stats.read_text())
    assert report["working_size"] == [160, 120]
    assert 0 < report["first_picture_s"] <= report["first_frame_s"]
    assert report["shown_fps"] > 0
    assert report["latency_ms_p95"] > 0
    assert QImage(str(shot)).width() >= 800


def test_quit_after_ends_a_run_whatever_it_is_doing():
    run = python("-m", "stereolive", "--exhibit", "depth", "--quit-after", 0.1)
    assert (run.returncode, "Traceback" in run.stderr) == (0, False), run.stderr


def test_a_thread_inside_the_compiler_is_not_waited_for_and_a_failure_is_still_told(tmp_path):
    script = """
import atexit, threading
from stereolive.cli import main
from stereolive.runner import models

atexit.register(print, "orderly")
models.compile_models = threading.Event().wait
main()
"""
    run = python("-c", script, tmp_path / "gone.avi")
    assert (run.returncode, run.stdout) == (1, "")
    assert "gone.avi" in run.stderr


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps a heap for each thread")
def test_the_windows_threads_share_one_heap():
    script = """
import ctypes, threading
from stereolive.app.launch import application

application()
thread = threading.Thread(target=bytearray, args=(50_000,))
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""
    assert python("-c", script).stderr.count("Arena ") == 1


@pytest.mark.parametrize("poll_ms", [0, 200], ids=["seen before the event loop", "seen inside it"])
def test_ctrl_c_inside_a_qt_callback_at_start_up_is_not_lost(poll_ms):
    script = f"""
import signal
from stereolive.app import window
from stereolive.app.widgets.controls import Control
from stereolive.cli import main

window.POLL_MS = {poll_ms}
Control.eventFilter = lambda *_: bool(signal.raise_signal(signal.SIGINT))
main()
"""
    run = python("-c", script)
    assert (run.returncode, "Traceback" in run.stderr) == (130, False)


def test_a_missing_file_ends_the_run_with_its_name(tmp_path):
    run = python("-m", "stereolive", tmp_path / "gone.avi")
    assert run.returncode == 1
    assert "gone.avi" in run.stderr
    assert "Traceback" not in run.stderr


@linux_only
def test_no_display_is_explained_without_qt():
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    run = python("-X", "importtime", "-m", "stereolive", environment=environment)
    assert run.returncode == 1
    assert "xvfb-run" in run.stderr
    assert "PySide6" not in run.stderr


@linux_only
@pytest.mark.parametrize(
    ("manager", "command"),
    [("apt-get", "sudo apt-get install libxcb-cursor0"), ("dnf", "sudo dnf install xcb-util-cursor")],
)
def test_a_missing_library_names_the_command(monkeypatch, manager, command):
    monkeypatch.setattr(preflight, "_loads", lambda library: library != "libxcb-cursor.so.0")
    monkeypatch.setattr(shutil, "which", lambda name: name == manager)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert preflight.window_problem() == ""
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert preflight.window_problem().endswith(command)


def test_the_first_format_of_the_layout_file_opens():
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "window-v1.json", config_folder() / "window.json")
    preferences = PreferencesFile().preferences
    assert (preferences.page, preferences.recent) == ("fusion", [["left.avi", "right.avi"]])


def test_a_newer_layout_file_is_reported_and_kept():
    path = config_folder() / "window.json"
    path.write_text('{"version": 2}')
    file = PreferencesFile()
    file.save()
    assert "newer stereolive" in file.problem
    assert path.read_text() == '{"version": 2}'


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3), lambda x: st.lists(x, max_size=3)
)


@given(st.dictionaries(st.sampled_from(list(vars(Preferences()))), JSON))
def test_any_layout_file_gives_a_usable_memory_or_a_message(table):
    (config_folder() / "window.json").write_text(json.dumps({"version": 1, **table}))
    file = PreferencesFile()
    assert vars(file.preferences) == vars(Preferences()) | ({} if file.problem else table)
    assert all(isinstance(path, str) for paths in file.preferences.recent for path in (paths[0], *paths))
