"""`stereolive doctor`: what a maintainer would ask about this machine, as plain text."""

import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

lazy from llvmlite import binding

from stereolive.app.preflight import window_problem
from stereolive.compute import thread_count
from stereolive.errors import StereoliveError
from stereolive.files import check_writable, config_folder
from stereolive.version import __version__
lazy from stereolive.bench import quick_speed
lazy from stereolive.sources.cameras import list_cameras, open_cameras
lazy from stereolive.sources.cameras.remembered import recall_rig

LIBRARIES = (
    "numpy",
    "numba",
    "llvmlite",
    "opencv-python",
    "opencv-python-headless",
    "opencv-contrib-python",
    "opencv-contrib-python-headless",
    "av",
    "PySide6-Essentials",
    "pyqtgraph",
    "cv2-enumerate-cameras",
    "Pillow",
    "scipy",
    "scikit-learn",
    "matplotlib",
)
VECTOR_FEATURES = "sse2", "sse4.2", "avx", "avx2", "fma", "avx512f", "avx512bw", "neon", "sve"
HEADING_WIDTH = 21


def doctor() -> None:
    """Check this machine, and print a report to paste into an email. Switches each camera on briefly."""
    checks: dict[str, Callable[[], Iterator[str]]] = {
        "Versions": _versions,
        "Vector instructions": _vectors,
        "Display": _display,
        "Cameras": _cameras,
        "Write access": _write_access,
        "Speed": _speed,
    }
    for heading, check in checks.items():
        try:
            for line in check():
                _report(heading, line)
                heading = ""
        except Exception as error:  # a broken installation is just when the rest of the report is needed
            _report(heading, f"PROBLEM: the check failed with {type(error).__name__}: {error}")


def _report(heading: str, text: str) -> None:
    text = text.replace(f"{Path.home()}{os.sep}", f"~{os.sep}") if Path.home().name else text
    text = text.replace("×", "x").replace("\n", "\n" + " " * HEADING_WIDTH)
    print(f"{heading:<{HEADING_WIDTH}}{text}", flush=True)


def _versions() -> Iterator[str]:
    yield f"stereolive {__version__}"
    yield f"Python {platform.python_version()} on {platform.platform()}"
    opencvs = []
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{name} {metadata.version(name)}"
            opencvs += [name] if name.startswith("opencv") else []
    if len(opencvs) > 1 or (sys.platform == "linux" and not all("headless" in name for name in opencvs)):
        wanted = "opencv-python-headless" if sys.platform == "linux" else "opencv-python"
        yield f"PROBLEM: OpenCV should be {wanted} alone. Uninstall {', '.join(opencvs)}, then install that."


def _vectors() -> Iterator[str]:
    yield f"{binding.get_host_cpu_name()}, {os.cpu_count()} logical cores, {thread_count()} used"
    features = binding.get_host_cpu_features()
    yield " ".join(name for name in VECTOR_FEATURES if features.get(name)) or "none reported"


def _display() -> Iterator[str]:
    problem = window_problem()
    yield f"PROBLEM: {problem}" if problem else "ok: nothing stands in the way of a window"
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        if os.environ.get(name):
            yield f"{name}={os.environ[name]}"


def _cameras() -> Iterator[str]:
    cameras = list_cameras()
    if not cameras:
        yield "none found"
    for camera in cameras:
        yield f"{camera.spec}  {camera}"
        yield f"  {_try_cameras(camera.spec, size=(640, 480))}"

    try:
        rig = recall_rig()
    except StereoliveError as error:
        rig = None
        yield f"PROBLEM: {error}"
    chosen = [camera for eye in rig.eyes for camera in cameras if eye.matches(camera)] if rig else []
    together = chosen if len(chosen) == 2 else cameras
    if len(together) == 2:
        yield f"{together[0].spec} and {together[1].spec} together"
        yield f"  {_try_cameras(together[0].spec, together[1].spec)}"


def _try_cameras(*specs: str, size: tuple[int, int] | None = None) -> str:
    try:
        with open_cameras(*specs, size=size) as source:
            for _ in range(10):
                if source.read(timeout_s=1.5) is None:
                    break
            status = source.status()
    except StereoliveError as error:
        return f"PROBLEM: {error}"
    return f"PROBLEM: {status.fault}" if status.fault else " ".join((f"ok: {status.summary}.", *status.notes))


def _write_access() -> Iterator[str]:
    for purpose, folder in (("current folder", Path.cwd()), ("settings", config_folder())):
        try:
            existing = check_writable(folder)
        except StereoliveError as error:
            yield f"PROBLEM: {purpose}: {error}"
        else:
            yield f"ok: {purpose} ({folder}), {shutil.disk_usage(existing).free / 1e9:.1f} GB free"


def _speed() -> Iterator[str]:
    yield quick_speed()
