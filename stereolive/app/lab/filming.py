"""Films whatever the window draws, by stepping its own source a frame at a time, so that none is dropped."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtGui import QImage

from stereolive.errors import OutputError
from stereolive.frames import Image
from stereolive.render.picture import blank
from stereolive.runner import LiveFrame, Runner
from stereolive.video import VideoWriter
from stereolive.video.coding import Coding
from stereolive.video.common import SAME_TIME_S

RUN_UP_S = 2.0  # played but not filmed, so that the models have settled by the first frame
LARGEST_SIZE = 1920, 1080
FOR_SLIDES = Coding("tv", 20, "superfast", key_interval_s=2.0)
QUEUE_FRAMES = 3

# Puts a frame on show and gives the way to photograph it; None while the frame lacks its pictures.
type Subject = Callable[[LiveFrame], Callable[[], QImage] | None]


class Film:
    """A new MP4 of the frames on show from `in_s` to `out_s`. Call `advance` often, on the window's thread.

    It leaves the source paused or playing as it found it. Unless it finishes, it leaves no file.
    """

    def __init__(self, runner: Runner, subject: Subject, path: Path, in_s: float, out_s: float) -> None:
        self.frames, self.share = 0, 0.0
        self._runner, self._subject, self._path, self._marks_s = runner, subject, path, (in_s, out_s)
        self._before: LiveFrame | None = None  # the frame from which the latest seek or step was made
        self._seeking = True
        self._first_s = 0.0
        self._video: VideoWriter | None = None
        self._writes: deque[Future[None]] = deque()
        self._encoder = ThreadPoolExecutor(1, thread_name_prefix="stereolive-clip")
        self._ending = False
        self._undo, transport = ExitStack(), runner.transport
        self._undo.callback(setattr, runner, "auto_size", runner.auto_size)
        self._undo.callback(transport.set, paused=transport.paused, loop=transport.loop)
        self._undo.callback(transport.seek, runner.status().time_s)
        runner.auto_size = False
        transport.set(paused=True, loop=True)  # a loop is how the end makes itself known

    def advance(self) -> bool:
        """Do what can be done without waiting. True once the file is whole; `abandon` it after an error."""
        while self._writes and self._writes[0].done():
            self._writes.popleft().result()
        if self._ending:
            if not self._writes:
                self._encoder.shutdown()
                self._undo.close()
            return not self._writes
        frame = self._runner.frame
        if frame is None:
            if error := self._runner.status().error:
                raise error
        elif len(self._writes) < QUEUE_FRAMES and frame.pair is self._runner.pair:
            self._follow(frame)
        return False

    def abandon(self) -> None:
        self._encoder.shutdown(cancel_futures=True)
        self._undo.close()
        if self._video:
            with suppress(OutputError):
                self._video.close()
            with suppress(OSError):
                self._path.unlink()

    def _follow(self, frame: LiveFrame) -> None:
        before, transport, (in_s, out_s) = self._before, self._runner.transport, self._marks_s
        time_s, start_s = frame.pair.time_s, max(0.0, in_s - RUN_UP_S)
        if before is None:
            self._before = frame
            transport.seek(start_s)
        elif frame.pair is before.pair or (self._seeking and not _went_back(frame, before, start_s)):
            return
        elif not self._seeking and (
            _went_back(frame, before, before.pair.time_s) or time_s > out_s + SAME_TIME_S
        ):
            self._end()
        elif photograph := self._subject(frame):
            self._before, self._seeking = frame, False
            transport.step(1)  # the models work on the next while this one is painted
            end_s = min(out_s, self._runner.status().duration_s or math.inf)
            self.share = (time_s - start_s) / max(end_s - start_s, SAME_TIME_S)
            if time_s >= in_s - SAME_TIME_S:
                self._add(photograph(), time_s)

    def _add(self, image: QImage, time_s: float) -> None:
        self._first_s = self._first_s if self.frames else time_s
        self.frames += 1
        rate_fps = self._runner.status().rate_fps
        self._writes.append(self._encoder.submit(self._write, image, time_s - self._first_s, rate_fps))

    def _end(self) -> None:
        if not self.frames:
            raise OutputError("No frame lies between the marks. Set them again, or clear them.")
        self._ending = True
        self._writes.append(self._encoder.submit(self._close))

    def _write(self, image: QImage, time_s: float, rate_fps: float) -> None:
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        bgra = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
        if self._video is None:
            factor = min(1, LARGEST_SIZE[0] / image.width(), LARGEST_SIZE[1] / image.height())
            width, height = (2 * math.ceil(round(side * factor) / 2) for side in image.size().toTuple())
            self._video = VideoWriter(self._path, (width, height), rate_fps, FOR_SLIDES)
        self._video.write(_fitted(cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR), self._video.size), time_s)

    def _close(self) -> None:
        if self._video:
            self._video.close()


def _went_back(frame: LiveFrame, before: LiveFrame, to_s: float) -> bool:
    """Whether a seek or a loop lies between them, and led to that time or an earlier one."""
    return frame.run != before.run and frame.pair.time_s <= to_s + SAME_TIME_S


def _fitted(image: Image, size: tuple[int, int]) -> Image:
    """Never stretched, even if the window is resized meanwhile."""
    factor = min(size[0] / image.shape[1], size[1] / len(image))
    if factor < 1:
        image = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    sheet = blank(size)
    x, y = (size[0] - image.shape[1]) // 2, (size[1] - len(image)) // 2
    sheet[y : y + len(image), x : x + image.shape[1]] = image
    return sheet
