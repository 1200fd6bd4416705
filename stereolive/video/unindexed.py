"""Seeking in a Matroska file that was never finished, and so has no index.

FFmpeg would read the whole file up to the wanted time. Instead, the cluster is found by bisection, and
FFmpeg is shown a file in which that cluster follows the header.
"""

import os
import re
from bisect import bisect_left
from io import FileIO
from typing import NamedTuple

# A cluster's id and size, an optional checksum, then its timestamp's id, length and value.
CLUSTER = re.compile(rb"\x1f\x43\xb6\x75.{1,8}?(?:\xbf\x84.{4})?\xe7([\x81-\x88])(.{8})", re.DOTALL)
CLUSTER_HEAD_BYTES = 32
CHUNK_BYTES = 1 << 16
MAX_CLUSTER_BYTES = 1 << 26


class Cluster(NamedTuple):
    position: int
    tick: int


class Spliced:
    """`file` without the clusters before one that starts shortly before `tick`."""

    def __init__(self, file: FileIO, tick: int) -> None:
        self._file, self._position = file, 0
        self._header_bytes = (_cluster_after(file, 0) or Cluster(0, 0)).position
        self._cut_bytes = max(0, cluster_before(file, tick).position - self._header_bytes)
        self._size = os.fstat(file.fileno()).st_size - self._cut_bytes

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


def cluster_before(file: FileIO, tick: float) -> Cluster:
    """A cluster that starts before `tick`, within a chunk of the last that does; else the file's start."""
    offsets = range(0, os.fstat(file.fileno()).st_size, CHUNK_BYTES)

    def reached(offset: int) -> bool:
        found = _cluster_after(file, offset)
        return found is None or found.tick >= tick

    before = bisect_left(offsets, True, key=reached)
    return (_cluster_after(file, offsets[before - 1]) if before else None) or Cluster(0, 0)


def _cluster_after(file: FileIO, offset: int) -> Cluster | None:
    for start in range(offset, offset + MAX_CLUSTER_BYTES, CHUNK_BYTES):
        file.seek(start)
        chunk = file.read(CHUNK_BYTES + CLUSTER_HEAD_BYTES)
        if found := CLUSTER.search(chunk):
            return Cluster(start + found.start(), int.from_bytes(found[2][: found[1][0] & 0xF]))
        if not chunk:
            break
    return None
