"""Whether the two eyes' images fuse, and how they take turns when they do not."""

from stereolive.fusion.filter import DOUBLE, FUSED, PRESETS, UNKNOWN, FusionFilter, FusionState
from stereolive.fusion.hysteresis import Loop, hysteresis_loop
from stereolive.fusion.regions import GRID_SHAPE
from stereolive.fusion.rivalry import Rivalry
from stereolive.fusion.stage import Fusion, FusionStage
from stereolive.fusion.switching import LinearModel, SwitchingKalmanFilter

__all__ = [
    "DOUBLE",
    "FUSED",
    "GRID_SHAPE",
    "PRESETS",
    "UNKNOWN",
    "Fusion",
    "FusionFilter",
    "FusionStage",
    "FusionState",
    "LinearModel",
    "Loop",
    "Rivalry",
    "SwitchingKalmanFilter",
    "hysteresis_loop",
]
