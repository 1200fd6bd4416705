"""H.264 video with real timestamps."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av

from stereolive.errors import OutputError
from stereolive.files import writing
from stereolive.frames import Image
from stereolive.video.coding import FOR_VIEWING, Coding, to_frame

TICKS_PER_S = 1000  # Matroska's own resolution
MP4_TICKS_PER_S = 90_000  # divides by the usual frame rates
ONE_THREAD_PIXELS = 1_500_000  # below this, more encoder threads cost more than they give
BT601 = 6  # FFmpeg's AVCOL_SPC_SMPTE170M, the matrix that OpenCV converts with
# Every frame closes a Matroska cluster and reaches the system at once, so a kill leaves a playable file.
MATROSKA_OPTIONS = {"cluster_time_limit": "0", "flush_packets": "1"}


class VideoWriter:
    """Writes a new file: Matroska if its name ends in .mkv, otherwise MP4.

    Parameters
    ----------
    size
        (width, height) of every frame.
    """

    def __init__(
        self, path: str | Path, size: tuple[int, int], rate_fps: float, coding: Coding = FOR_VIEWING
    ) -> None:
        self.path, self.size = Path(path), size
        matroska = self.path.suffix.lower() == ".mkv"
        self._tick_s = Fraction(1, TICKS_PER_S if matroska else MP4_TICKS_PER_S)
        self.size_bytes = 0
        self._last_tick = -1
        width, height = size
        with self._reporting(), ExitStack() as opened:
            self._file = opened.enter_context(self.path.open("xb", buffering=0))
            form, options = ("matroska", MATROSKA_OPTIONS) if matroska else ("mp4", {})
            self._container = opened.enter_context(av.open(self._file, "w", form, container_options=options))
            rate = Fraction(rate_fps).limit_denominator(1001)
            stream = self._container.add_stream("libx264rgb" if coding.pixels == "rgb" else "libx264", rate)
            assert isinstance(stream, av.VideoStream)
            self._stream, codec = stream, stream.codec_context
            codec.options = {
                "qp": str(coding.quantiser),
                "preset": coding.preset,
                "tune": "zerolatency",  # no frame is held back, to be lost in a kill
                "g": str(max(1, round(rate_fps * coding.key_interval_s))),
            }
            codec.width, codec.height = size
            codec.pix_fmt = self._pixel_format = coding.pixel_format(width, height)
            codec.time_base = stream.time_base = self._tick_s
            codec.thread_count = 1 if width * height < ONE_THREAD_PIXELS else 0
            if coding.pixels != "rgb":
                codec.colorspace = BT601
            self._container.start_encoding()
            self._resources: ExitStack | None = opened.pop_all()

    def write(self, image: Image, time_s: float) -> None:
        """Add a uint8 BGR frame. Times that do not advance are moved on by one tick."""
        if image.shape != (self.size[1], self.size[0], 3):
            raise ValueError(f"a frame of shape {image.shape} does not fit a video of size {self.size}")
        frame = to_frame(image, self._pixel_format)
        self._last_tick = max(self._last_tick + 1, round(time_s / self._tick_s))
        frame.pts, frame.time_base = self._last_tick, self._tick_s
        with self._reporting():
            self._container.mux(self._stream.encode(frame))
            self.size_bytes = self._file.tell()

    def close(self) -> None:
        """Finish the file. It is released even if that fails."""
        resources, self._resources = self._resources, None
        if resources is not None:
            with self._reporting(), resources:
                self._container.mux(self._stream.encode(None))
                self._container.close()
                self.size_bytes = os.fstat(self._file.fileno()).st_size
                os.fsync(self._file.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            with suppress(OutputError):  # the first failure is the one to report
                self.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with writing(self.path):
                yield
        except av.FFmpegError as error:
            raise OutputError(
                f"Cannot write {self.path} at {self.size[0]}x{self.size[1]}: {error.strerror}. "
                "Check the free space, or use a smaller picture."
            ) from error
