"""See, live, how a brain sees with two eyes."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `--help` and `record` start without numba.
_HOMES = {
    "EnergyStereo": "disparity",
    "FusionFilter": "fusion",
    "OnlineNMF": "unmixing",
    "Pipeline": "pipeline",
    "RawPair": "frames",
    "Settings": "settings",
    "StereoliveError": "errors",
    "load_calibration": "rig",
    "open_source": "sources",
}
__all__ = list(_HOMES)

if not os.access(__path__[0], os.W_OK):
    from stereolive.files import provide_kernel_cache

    provide_kernel_cache()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stereolive' has no attribute {name!r}")
    return getattr(import_module(f"stereolive.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
