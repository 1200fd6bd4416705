"""Whether a window can open, asked without Qt: on Linux, Qt aborts the process when it cannot."""

import ctypes
import os
import shutil
import sys
from functools import cache
from pathlib import Path

MANAGERS = {
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
}
# Each library that Qt's wheel expects of the system, with its package for each manager above.
COMMON_LIBRARIES = {
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11"),
}
PLATFORM_LIBRARIES = {
    "xcb": {
        "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
        "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
        "libxcb.so.1": ("libxcb1", "libxcb", "libxcb"),
        "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
        "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
        "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
        "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
        "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
        "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
        "libxcb-render.so.0": ("libxcb-render0", "libxcb", "libxcb"),
        "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
        "libxcb-shm.so.0": ("libxcb-shm0", "libxcb", "libxcb"),
        "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
        "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
        "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb"),
    },
    "wayland": {
        "libwayland-client.so.0": ("libwayland-client0", "libwayland-client", "wayland"),
        "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor", "wayland"),
    },
}
DISPLAY_VARIABLES = {"xcb": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
DISPLAY_ADVICE = (
    "Start stereolive from a desktop, or log in with `ssh -X`. With no screen, use "
    "`xvfb-run -a stereolive`, or `stereolive process demo --out out`, which needs no window."
)


def window_problem() -> str:
    """Why no window can open here, with the command that mends it; empty when one can."""
    if sys.platform != "linux":
        return ""
    asked = [name.partition(":")[0] for name in os.environ.get("QT_QPA_PLATFORM", "").split(";") if name]
    offered = [platform for platform, variable in DISPLAY_VARIABLES.items() if os.environ.get(variable)]
    if not asked and not offered:
        return f"There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. {DISPLAY_ADVICE}"
    problems = [_missing_libraries(platform) or _dead_display(platform) for platform in asked or offered]
    return problems[0] if all(problems) else ""


def _missing_libraries(platform: str) -> str:
    needed = COMMON_LIBRARIES | PLATFORM_LIBRARIES.get(platform, {})
    missing = [library for library in needed if not _loads(library)]
    if not missing:
        return ""
    column = next((index for index, manager in enumerate(MANAGERS) if shutil.which(manager)), 0)
    packages = dict.fromkeys(needed[library][column] for library in missing)
    return (
        f"The window needs system libraries that are missing: {', '.join(missing)}. Install them with:\n"
        f"    {list(MANAGERS.values())[column]} {' '.join(packages)}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _dead_display(platform: str) -> str:
    if platform not in DISPLAY_VARIABLES:
        return ""
    variable = DISPLAY_VARIABLES[platform]
    display = os.environ.get(variable, "")
    if platform == "xcb":
        alive = bool(display) and _x_server_answers(display)
    else:
        alive = Path(os.environ.get("XDG_RUNTIME_DIR", ""), display or "wayland-0").exists()
    return "" if alive else f"There is no display at {variable}={display!r}. {DISPLAY_ADVICE}"


@cache
def _x_server_answers(display: str) -> bool:
    """The connection stays open: a server that loses its only client restarts, and refuses Qt meanwhile."""
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = xcb.xcb_connect(os.fsencode(display), None)
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(connection))
