"""How this package's kernels are compiled and cached."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit, types

from stereolive.compiled import OPTIONS, caching

# Without numba's runtime a kernel cannot allocate, and spends no time counting references.
_BARE = {"_nrt": False}

kernel = caching(*Path(__file__).parent.glob("*.py"), **_BARE)  # for a function that Python calls


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _callee(function, forceinline=True)


def subroutine(function: Callable[..., Any]) -> Any:
    """Like `inlined`, for one that is long and called from several places."""
    return _callee(function)


def _callee(function: Callable[..., Any], **options: bool) -> Any:
    compiled = njit(no_cpython_wrapper=True, **options, **_BARE, **OPTIONS)(function)
    # numba would compile it again for each constant that it is passed.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda given, named: resolve(tuple(map(types.unliteral, given)), named)
    return compiled
