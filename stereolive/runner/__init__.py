"""The live loop, without Qt.

    source -> feed thread -+-> recorder
                           +-> newest pair -> model thread -> newest result -> drawing thread -> newest frame

Each hand-over keeps only the newest item, so a slow stage drops frames and never builds a delay.
"""

from stereolive.runner.runner import Runner
from stereolive.runner.state import Frame, Session, Status

__all__ = ["Frame", "Runner", "Session", "Status"]
