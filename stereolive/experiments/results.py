"""A folder of results that is either complete or plainly marked as unfinished."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from stereolive.files import claim_folder, write_whole, writing

RESULTS_VERSION = 1
UNFINISHED = "UNFINISHED.txt"
SIGNIFICANT_DIGITS = 6


@contextmanager
def results_folder(folder: Path) -> Iterator[Callable[[str, bytes | str], None]]:
    """Give a function that saves a file in `folder`. A failure removes what was saved, so a retry works."""
    claim_folder(folder)
    marker, saved = folder / UNFINISHED, []
    with writing(folder):
        marker.touch(exist_ok=False)  # also keeps a second run out

    def save(name: str, content: bytes | str) -> None:
        saved.append(folder / name)
        write_whole(folder / name, content)

    try:
        write_whole(marker, "This run is still going, or was killed. Do not use the files here.\n")
        yield save
    except BaseException:
        with suppress(OSError):
            for path in (*saved, marker):
                path.unlink(missing_ok=True)
        raise
    with writing(folder):
        marker.unlink()


def to_json(content: Mapping[str, Any]) -> str:
    """Strict, versioned JSON: NaN and infinity become null."""
    return json.dumps(_plain({"version": RESULTS_VERSION, **content}), indent=1, allow_nan=False) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{SIGNIFICANT_DIGITS}g}") if math.isfinite(value) else None
    return value
