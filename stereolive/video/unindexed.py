"""Seeking in a Matroska file that was never finished, and so has no index.

FFmpeg would read the whole file up to the wanted time. Instead, the cluster is found by bisection, and
FFmpeg is shown a file in which that cluster follows the header.
"""

import os
import re
from bisect import bisect_left
from io import FileIO

# A cluster's id and size, an optional checksum, then its timestamp's id, length and value.
CLUSTER = re.compile(rb"\x1f\x43\xb6\x75.{1,8}?(?:\xbf\x84.{4})?\xe7([\x81-\x88])(.{8})", re.DOTALL)
CLUSTER_HEAD_BYTES = 32
CHUNK_BYTES = 1 << 16
MAX_CLUSTER_BYTES = 1 << 26


class Spliced:
    """`file` without the clusters before the last one that starts before `tick`."""

    def __init__(self, file: FileIO, tick: int) -> None:
        self._file, self._position = file, 0
        size = os.fstat(file.fileno()).st_size
        self._header_bytes = resume = (self._cluster_after(0) or (0, 0))[0]

        def reached(offset: int) -> bool:
            nonlocal resume
            found = self._cluster_after(offset)
            if found is None or found[1] >= tick:
                return True
            resume = max(resume, found[0])
            return False

        bisect_left(range(0, size, CHUNK_BYTES), True, key=reached)
        self._cut_bytes = resume - self._header_bytes
        self._size = size - self._cut_bytes

    def read(self, count: int) -> bytes:
        in_header = self._position < self._header_bytes
        self._file.seek(self._position + (0 if in_header else self._cut_bytes))
        content = self._file.read(min(count, self._header_bytes - self._position) if in_header else count)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def _cluster_after(self, offset: int) -> tuple[int, int] | None:
        """Its position and timestamp."""
        for start in range(offset, offset + MAX_CLUSTER_BYTES, CHUNK_BYTES):
            self._file.seek(start)
            chunk = self._file.read(CHUNK_BYTES + CLUSTER_HEAD_BYTES)
            if found := CLUSTER.search(chunk):
                return start + found.start(), int.from_bytes(found[2][: found[1][0] & 0xF])
            if not chunk:
                break
        return None
