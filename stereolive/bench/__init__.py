"""This machine's speed and the model's accuracy, beside OpenCV's matchers in the same run."""

from stereolive.bench.accuracy import Errors, score_scene
from stereolive.bench.speed import Speeds, quick_speed, time_matchers, time_pipeline, time_variants

__all__ = [
    "Errors",
    "Speeds",
    "quick_speed",
    "score_scene",
    "time_matchers",
    "time_pipeline",
    "time_variants",
]
