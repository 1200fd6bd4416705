"""Keeps glibc's allocator from hoarding freed pictures. Elsewhere these do nothing."""

import ctypes
import platform
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
LARGE_BYTES = 3_000_000  # just over a 720p picture: mapping each of those afresh costs 6% of the frame rate
SPARE_BYTES = 32_000_000

_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None


def tame_heap() -> None:
    """Call before any thread starts.

    By default each thread gets a heap of its own, which stays as large as it ever was. Cameras and
    takes keep starting threads, so the process would grow towards the sum of all their peaks.
    """
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)
        _GLIBC.mallopt(M_MMAP_THRESHOLD, LARGE_BYTES)  # these go back to the system as soon as they are freed
        _GLIBC.mallopt(M_TRIM_THRESHOLD, SPARE_BYTES)


def return_free_memory() -> None:
    """Call after a burst that will not come again soon: compiling, or a take's backlog."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
