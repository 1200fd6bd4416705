"""Which cameras this process sees: the machine's own, unless a test has plugged in others."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from stereolive.sources.cameras.device import Backend
from stereolive.sources.cameras.linux import LinuxCameras
from stereolive.sources.cameras.macos import MacCameras
from stereolive.sources.cameras.windows import WindowsCameras

_substitutes: list[Backend] = []


@cache
def _native() -> Backend:
    if sys.platform == "win32":
        return WindowsCameras()
    return MacCameras() if sys.platform == "darwin" else LinuxCameras()


def current_backend() -> Backend:
    return _substitutes[-1] if _substitutes else _native()


@contextmanager
def use_backend(backend: Backend) -> Iterator[None]:
    """Within the block, every listing and opening on any thread goes to `backend`."""
    _substitutes.append(backend)
    try:
        yield
    finally:
        _substitutes.remove(backend)
