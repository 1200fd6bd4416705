"""Each system's request, against a stand-in for that system."""

import ctypes
import os
import subprocess
from types import SimpleNamespace
from unittest.mock import MagicMock

from stereolive.app.visitor import awake


def pretend(monkeypatch, platform):
    monkeypatch.setattr(awake, "QGuiApplication", SimpleNamespace(platformName=lambda: platform))
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)


def test_windows_is_asked_for_the_display_and_then_released(monkeypatch):
    pretend(monkeypatch, "windows")
    states = []
    kernel32 = SimpleNamespace(SetThreadExecutionState=lambda state: states.append(state.value))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    with awake.keep_awake():
        assert states == [0x80000003]
    assert states == [0x80000003, 0x80000000]


def test_macos_runs_caffeinate_for_no_longer_than_this_process(monkeypatch):
    pretend(monkeypatch, "cocoa")
    monkeypatch.setattr(subprocess, "Popen", popen := MagicMock())
    process = popen.return_value.__enter__.return_value
    with awake.keep_awake():
        popen.assert_called_once_with(["/usr/bin/caffeinate", "-d", "-i", "-w", str(os.getpid())])
        process.terminate.assert_not_called()
    process.terminate.assert_called_once()


def test_x11_is_reminded_until_released(monkeypatch, qtbot):
    pretend(monkeypatch, "xcb")
    x11 = MagicMock(**{"XOpenDisplay.return_value": 1})
    monkeypatch.setattr(ctypes, "CDLL", lambda _: x11)
    monkeypatch.setattr(awake, "X11_RESET_MS", 1)
    with awake.keep_awake():
        qtbot.waitUntil(lambda: x11.XResetScreenSaver.call_count > 2)
    x11.XCloseDisplay.assert_called_once()


def test_a_missing_library_does_not_stop_the_show(monkeypatch):
    pretend(monkeypatch, "xcb")
    monkeypatch.setattr(ctypes, "CDLL", load := MagicMock(side_effect=OSError))
    with awake.keep_awake():
        load.assert_called_once()
