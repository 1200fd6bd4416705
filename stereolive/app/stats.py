"""Frame rate and latency, counted where the pixels are painted."""

import os
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
lazy import psutil

from stereolive.runner import LiveFrame

RECENT_S = 2.0
LONGEST_LATENCY_MS = 5000


def process_age_s() -> float:
    """Time since the process started. On Linux, psutil may be out by up to a second."""
    if sys.platform == "linux":
        started_ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
        return time.clock_gettime(time.CLOCK_BOOTTIME) - started_ticks / os.sysconf("SC_CLK_TCK")
    return time.time() - psutil.Process().create_time()


class Stats:
    """Counts each pair once, when its picture is first painted. Its memory does not grow."""

    def __init__(self, process_start_s: float = 0.0) -> None:
        self.count = 0
        self.first_picture_s: float | None = None
        self.first_frame_s: float | None = None
        self.working_size: tuple[int, int] | None = None
        self._start_s = process_start_s
        self._last_pair: object = None
        self._recent: deque[tuple[float, float]] = deque(maxlen=256)
        self._latency_counts = np.zeros(LONGEST_LATENCY_MS + 1, np.int64)  # one bin a millisecond

    def picture_painted(self, now_s: float) -> None:
        if self.first_picture_s is None:
            self.first_picture_s = now_s - self._start_s

    def frame_painted(self, frame: LiveFrame, now_s: float) -> None:
        height, width = frame.result.left.shape[:2]
        self.working_size = width, height
        if frame.pair is self._last_pair:
            return
        self.picture_painted(now_s)
        if self.first_frame_s is None:
            self.first_frame_s = now_s - self._start_s
        latency_ms = max(0.0, 1000 * (now_s - frame.arrival_s))
        self._latency_counts[min(int(np.ceil(latency_ms)), LONGEST_LATENCY_MS)] += 1
        self._recent.append((now_s, latency_ms))
        self._last_pair = frame.pair
        self.count += 1

    def recent(self, now_s: float) -> tuple[float, float] | None:
        """Frames a second and median latency in milliseconds, lately; None with too few frames."""
        lately = [entry for entry in self._recent if now_s - entry[0] < RECENT_S]
        if len(lately) < 3 or lately[-1][0] == lately[0][0]:
            return None
        latencies_ms = sorted(latency_ms for _, latency_ms in lately)
        return (len(lately) - 1) / (lately[-1][0] - lately[0][0]), latencies_ms[len(lately) // 2]

    def report(self, now_s: float) -> dict[str, Any]:
        """The whole run from its first frame until now. What was never measured is None."""
        running_s = 0.0 if self.first_frame_s is None else now_s - self._start_s - self.first_frame_s
        p95_ms = int(np.searchsorted(self._latency_counts.cumsum(), 0.95 * self.count))
        return {
            "version": 1,
            "shown_fps": (self.count - 1) / running_s if running_s else 0.0,
            "latency_ms_p95": p95_ms if self.count else None,
            "first_frame_s": self.first_frame_s,
            "first_picture_s": self.first_picture_s,
            "working_size": self.working_size,
            "frames_shown": self.count,
        }
