"""The files of --screenshot and --stats. Each replaces only an unchanged file of its own kind."""

import hashlib
import json
import os
import struct
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from stereolive.errors import OutputError
from stereolive.files import check_writable, write_whole, writing

MAX_REPORT_BYTES = 200_000_000
PNG_HEAD_BYTES = 33  # the signature and the IHDR chunk
STATS_KEYS = {"version", "shown_fps", "latency_ms_p95", "first_frame_s", "working_size"}


def check_reports(screenshot: Path | None, stats: Path | None, inputs: Iterable[str]) -> None:
    """Fail before the run, and not as it ends."""
    taken = {os.path.realpath(name) for name in inputs}
    for path, is_ours in ((screenshot, _is_screenshot), (stats, _is_stats)):
        if path is not None:
            check_writable(path.parent)
            if os.path.realpath(path) in taken:
                raise OutputError(f"{path} is named twice in this command. Choose a new name to save as.")
            taken.add(os.path.realpath(path))
            _check_replaceable(path, is_ours)


def save_screenshot(png: bytes, path: Path) -> None:
    _check_replaceable(path, _is_screenshot)
    write_whole(path, _signed(png))


def save_stats(stats: dict[str, Any], path: Path) -> None:
    _check_replaceable(path, _is_stats)
    write_whole(path, json.dumps(stats, indent=2) + "\n")


def _check_replaceable(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    with writing(path):
        if path.is_dir():
            raise OutputError(f"{path} is a folder. Give the name of a file.")
        if not os.path.lexists(path):
            return
        size_bytes = path.stat().st_size if path.is_file() else MAX_REPORT_BYTES
        # An empty file, as from mktemp, holds nothing to lose.
        if size_bytes and (size_bytes >= MAX_REPORT_BYTES or not is_ours(path.read_bytes())):
            raise OutputError(f"{path} already exists, and this flag did not make it. Choose a new name.")


def _signed(png: bytes) -> bytes:
    """With a text chunk that holds the picture's hash, so that an edited copy is no longer ours."""
    chunk = b"tEXtSoftware\0stereolive --screenshot " + hashlib.sha256(png).hexdigest().encode()
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:PNG_HEAD_BYTES] + framed + png[PNG_HEAD_BYTES:]


def _is_screenshot(content: bytes) -> bool:
    return content == _signed(content[:PNG_HEAD_BYTES] + content[PNG_HEAD_BYTES + len(_signed(b"")) :])


def _is_stats(content: bytes) -> bool:
    try:
        table = json.loads(content)
        return table.keys() >= STATS_KEYS and content.decode() == json.dumps(table, indent=2) + "\n"
    except ValueError, AttributeError, RecursionError:
        return False
