"""See, live, how a brain sees with two eyes. docs/api.md lists what is public.

The names load on first use, so that `--help` and `record` start without numba.
"""

from stereolive.startup import prepare_libraries
from stereolive.version import __version__ as __version__
lazy from stereolive.disparity import EnergyStereo
lazy from stereolive.errors import StereoliveError
lazy from stereolive.frames import RawPair
lazy from stereolive.fusion import FusionFilter
lazy from stereolive.observer import Observer
lazy from stereolive.pipeline import Pipeline
lazy from stereolive.results import DisparityMap, Result
lazy from stereolive.rig import load_calibration
lazy from stereolive.settings import Settings
lazy from stereolive.sources import open_source
lazy from stereolive.unmixing import OnlineNMF

__all__ = [
    "DisparityMap",
    "EnergyStereo",
    "FusionFilter",
    "Observer",
    "OnlineNMF",
    "Pipeline",
    "RawPair",
    "Result",
    "Settings",
    "StereoliveError",
    "load_calibration",
    "open_source",
]

prepare_libraries()
