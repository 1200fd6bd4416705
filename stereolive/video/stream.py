"""Compressed video as it arrives from a network camera."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from stereolive.frames import MAX_FRAME_PIXELS, Image
from stereolive.video.metadata import Orientation, stated_pixel_aspect

OPTIONS = {
    "format_whitelist": "rtsp,rtp,mpegts,flv,live_flv,matroska,h264,hevc,mjpeg,mpjpeg",  # no playlists
    "rtsp_transport": "tcp",
    "analyzeduration": "500000",
    "max_pixels": str(MAX_FRAME_PIXELS),
}
PROTOCOLS = "tcp,tls,rtp,udp,rtmp"


class StreamDecoder:
    """Opens an address, or decodes what `origin(size)` returns and then contacts nothing itself.

    Raises `PermissionError` for a refused login, and `ConnectionError` for every other failure.
    """

    def __init__(self, origin: str | Callable[[int], bytes], timeout_s: float) -> None:
        file: Any = origin if isinstance(origin, str) else SimpleNamespace(read=origin)
        options = {**OPTIONS, "protocol_whitelist": PROTOCOLS if file is origin else "none"}
        with _reporting(), ExitStack() as on_failure:
            self._container = on_failure.enter_context(av.open(file, "r", options=options, timeout=timeout_s))
            stream = self._container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise ConnectionError("the stream holds no video")
            on_failure.pop_all()
        stream.codec_context.options = {"max_pixels": OPTIONS["max_pixels"]}
        stream.codec_context.thread_count = 1  # each further thread adds a frame of delay
        self.codec = stream.codec_context.name
        self._stream, self._packets = stream, self._container.demux()
        self._frames: deque[av.VideoFrame] = deque()
        self._reformatter = VideoReformatter()
        self._orientation: Orientation | None = None

    def read(self, within_s: float) -> Image | None:
        """The next picture. None if only sound, damage or the wait for a key frame filled that time."""
        give_up_s = time.perf_counter() + within_s
        with _reporting():
            while not self._frames:
                if time.perf_counter() > give_up_s:
                    return None
                if (packet := next(self._packets, None)) is None:
                    raise ConnectionError("the stream has ended")
                if packet.stream is self._stream:
                    with suppress(av.FFmpegError):
                        self._frames.extend(self._stream.decode(packet))
            frame = self._frames.popleft()
            picture = self._reformatter.reformat(frame, format="bgr24").to_ndarray()
            self._orientation = self._orientation or Orientation.of(frame)
            return self._orientation.upright(picture)

    @property
    def pixel_aspect(self) -> float:
        """An upright pixel's width over its height. The pictures are not stretched."""
        return stated_pixel_aspect(self._stream, self._orientation or Orientation())

    def close(self) -> None:
        self._container.close()


@contextmanager
def _reporting() -> Iterator[None]:
    """FFmpeg's errors quote the address, password and all."""
    try:
        yield
    except av.HTTPUnauthorizedError, av.HTTPForbiddenError:
        raise PermissionError("the login was refused") from None
    except av.FFmpegError as error:
        raise ConnectionError(error.strerror) from None
