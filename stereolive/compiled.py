"""How the plain kernels are compiled. The matcher's vector kernels have their own rules."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Plain fastmath=True lets LLVM assume that nothing is NaN, which breaks isnan.
_NAN_SAFE = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS = {"nogil": True, "fastmath": _NAN_SAFE, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile and cache a function. The cache watches only its own file, so it may call nothing outside."""
    return njit(cache=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    return njit(inline="always", **_OPTIONS)(function)
