"""Keeps the screen from sleeping. Every request ends with the process, so a crash leaves none behind."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, cast

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

_ES_CONTINUOUS, _ES_SYSTEM_REQUIRED, _ES_DISPLAY_REQUIRED = 0x80000000, 0x1, 0x2
X11_RESET_MS = 20_000


def keep_awake() -> ExitStack:
    """Ask in every way that this window system offers. Close what is returned to let the screen sleep."""
    ways = {
        "windows": [_execution_state],
        "cocoa": [_caffeinate],
        "xcb": [_desktop_inhibitor, _x11_resets],
        "wayland": [_desktop_inhibitor],
    }
    held = ExitStack()
    for way in ways.get(QGuiApplication.platformName(), []):
        request: AbstractContextManager[None] = way()
        # A missing library or program must not stop the show.
        with suppress(OSError, ImportError):
            held.enter_context(request)
    return held


@contextmanager
def _execution_state() -> Iterator[None]:
    set_state = cast(Any, ctypes).windll.kernel32.SetThreadExecutionState
    set_state(ctypes.c_uint32(_ES_CONTINUOUS | _ES_SYSTEM_REQUIRED | _ES_DISPLAY_REQUIRED))
    yield
    set_state(ctypes.c_uint32(_ES_CONTINUOUS))


@contextmanager
def _caffeinate() -> Iterator[None]:
    with subprocess.Popen(["/usr/bin/caffeinate", "-d", "-i", "-w", str(os.getpid())]) as process:
        yield
        process.terminate()


@contextmanager
def _desktop_inhibitor() -> Iterator[None]:
    """The request that GNOME, KDE and Xfce honour. It lasts as long as the connection that made it."""
    from PySide6.QtDBus import QDBusConnection, QDBusMessage

    address, name = os.environ.get("DBUS_SESSION_BUS_ADDRESS"), "stereolive-awake"
    if not address:
        raise OSError("there is no desktop session bus")
    service = "org.freedesktop.ScreenSaver"
    request = QDBusMessage.createMethodCall(service, "/org/freedesktop/ScreenSaver", service, "Inhibit")
    request.setArguments(["stereolive", "An exhibit is on show"])
    QDBusConnection.connectToBus(address, name).send(request)
    yield
    QDBusConnection.disconnectFromBus(name)


@contextmanager
def _x11_resets() -> Iterator[None]:
    """For an X server that blanks by itself, without a desktop."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    if not display:
        raise OSError("there is no X display")

    def reset() -> None:
        x11.XResetScreenSaver(display)
        x11.XFlush(display)

    timer = QTimer(interval=X11_RESET_MS)
    timer.timeout.connect(reset)
    timer.start()
    reset()
    yield
    timer.stop()
    x11.XCloseDisplay(display)
