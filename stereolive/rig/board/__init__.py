"""Calibration from pictures of a printed board."""

from stereolive.rig.board.calibrate import MIN_PAIRS, calibrate_views
from stereolive.rig.board.collect import Collector, Sighting
from stereolive.rig.board.pattern import Board, BoardView
from stereolive.rig.board.report import BoardReport

__all__ = ["MIN_PAIRS", "Board", "BoardReport", "BoardView", "Collector", "Sighting", "calibrate_views"]
