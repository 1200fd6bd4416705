"""How kernels are compiled and cached. The matcher's vector kernels add rules of their own."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import config, njit

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# Plain fastmath=True lets LLVM assume that nothing is NaN, which breaks isnan.
_NAN_SAFE = {"nsz", "arcp", "contract", "afn", "reassoc"}


def caching(*sources: Path, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that compiles a function and caches it, until these options or `sources` change.

    numba watches only the function's own file, so its name holds a digest of the others.
    """
    digest = hashlib.sha256(repr(config.BOUNDSCHECK).encode())
    for path in (Path(__file__), *sorted(sources)):
        digest.update(path.read_bytes())

    def decorate(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{digest.hexdigest()[:10]}"
        return njit(cache=True, **OPTIONS, **options)(function)

    return decorate


kernel = caching(fastmath=_NAN_SAFE)  # for a function that calls nothing outside its file


def inlined(function: Callable[..., Any]) -> Any:
    return njit(inline="always", fastmath=_NAN_SAFE, **OPTIONS)(function)
