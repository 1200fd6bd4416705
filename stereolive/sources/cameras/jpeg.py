"""Cutting a byte stream into whole JPEG pictures.

Phone apps disagree on multipart boundaries and lengths, and waiting for the next boundary would add a frame
of delay. The pictures' own markers are the same everywhere.
"""

import re
import struct

from stereolive.frames import MAX_FRAME_PIXELS
from stereolive.sources.cameras.device import DeviceError, Trouble

MAX_JPEG_BYTES = 32_000_000
START = b"\xff\xd8\xff"
_START_CODE, _END_CODE = 0xD8, 0xD9
_SIZE_CODES = 0xC0, 0xC1, 0xC2
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # not stuffing, a restart or padding


class JpegSplitter:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._fruitless_bytes = 0
        self._position = 0  # how far the picture at the buffer's start has been walked; 0 between pictures

    def feed(self, chunk: bytes) -> list[bytes]:
        """The pictures that `chunk` completes. One that is cut short by the next is left out."""
        self._buffer += chunk
        pictures = list(iter(self._next, None))
        self._fruitless_bytes = 0 if pictures else self._fruitless_bytes + len(chunk)
        if self._fruitless_bytes > MAX_JPEG_BYTES:
            raise _too_large()
        return pictures

    def _next(self) -> bytes | None:
        buffer = self._buffer
        if not self._position:
            start = buffer.find(START)
            del buffer[: start if start >= 0 else -2]
            if start < 0:
                return None
            self._position = 2
        while marker := _MARKER.search(buffer, self._position):
            at, code = marker.start(), buffer[marker.start() + 1]
            if code == _END_CODE:
                picture, self._position = bytes(buffer[: at + 2]), 0
                del buffer[: at + 2]
                return picture
            if code == _START_CODE:
                del buffer[:at]
                self._position = 2
                continue
            if len(buffer) < at + (9 if code in _SIZE_CODES else 4):
                self._position = at
                return None
            if code in _SIZE_CODES:
                height, width = struct.unpack_from(">HH", buffer, at + 5)
                if height * width > MAX_FRAME_PIXELS:
                    raise _too_large()
            # Segments are skipped whole, because an EXIF thumbnail has start and end markers of its own.
            self._position = at + 2 + int.from_bytes(buffer[at + 2 : at + 4])
        self._position = max(self._position, len(buffer) - 1)
        return None


def _too_large() -> DeviceError:
    return DeviceError(
        Trouble.NOT_VIDEO,
        f"Its pictures are over {MAX_FRAME_PIXELS // 10**6} megapixels or {MAX_JPEG_BYTES // 10**6} MB. "
        "Lower the resolution in the camera app.",
    )
