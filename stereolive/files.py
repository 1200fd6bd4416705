"""Writing files so that a failure leaves nothing half done."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_config_dir

from stereolive.errors import OutputError

DRAFT_NAME = "unfinished"
HELD_OPEN_ERRORS = 5, 32  # Windows's "access denied" and "sharing violation"
HELD_OPEN_PAUSES_S = 0.01, 0.05, 0.2, 0.5


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report the system's refusal to write at `path` as an `OutputError`."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Choose a folder that you can write to and that has free space."
        ) from error


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise OutputError(f"{path} already exists. Choose a new name, or pass overwrite=True to replace it.")


def write_whole(path: Path, content: bytes | str, *, overwrite: bool = True) -> None:
    """Create or replace `path` in one step: readers see the old file or the new, never a part."""
    if not overwrite:
        require_new(path)
    draft = _scratch_in(path.parent)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def _scratch_in(folder: Path) -> Path:
    return folder / f".{secrets.token_hex(4)}.part"


def _replace(draft: Path, path: Path) -> None:
    """Windows cannot replace an open file. A virus scanner soon lets go of one; a viewer does not."""
    for pause_s in (*HELD_OPEN_PAUSES_S, 0):
        try:
            draft.replace(path)
            return
        except OSError as error:
            refused = getattr(error, "winerror", None) in HELD_OPEN_ERRORS
            if not (refused and path.is_file() and os.access(path, os.W_OK)):
                raise
        time.sleep(pause_s)
    raise OutputError(
        f"Cannot replace {path}: another program seems to have it open. Close it there, or choose a new name."
    )


def claim_folder(path: Path) -> None:
    """Create `path`, or accept it if it is an empty folder. Earlier results are never overwritten."""
    with writing(path):
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise OutputError(f"{path} already exists and is not an empty folder. Choose a new folder name.")
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def drafting(out: Path, *, last: str) -> Iterator[Path]:
    """A folder whose contents vanish on failure, and on success move up into `out`, ending with `last`."""
    with writing(out):
        existed = out.exists()
    claim_folder(out)
    draft = out / DRAFT_NAME
    with writing(out):
        draft.mkdir()  # refuses a second run that has claimed the same folder
    try:
        yield draft
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                out.rmdir()
        raise
    try:
        for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
            _move_or_copy(path, out / path.name)
    except OSError as error:
        raise OutputError(
            f"The results are complete, but some could not be moved out of {draft}: "
            f"{error.strerror or error}. Close any program that has them open, and move them up by hand."
        ) from error
    shutil.rmtree(draft, ignore_errors=True)


def _move_or_copy(path: Path, target: Path) -> None:
    try:
        path.rename(target)
    except OSError:  # Windows, while a viewer holds the file or one in the folder
        path.copy(target)


def check_writable(folder: Path, *, size_bytes: int = 16) -> Path:
    """Fail now, and not after long work, if `folder` cannot be written. Gives the part of it that exists."""
    with writing(folder):
        existing = next(filter(os.path.lexists, (folder, *folder.absolute().parents)), None)
        if existing is None:
            raise OutputError(
                f"Cannot write {folder}: there is no drive {folder.absolute().anchor}. "
                "Connect it, or choose another folder."
            )
        # On Windows `os.access` ignores access lists, and so `tempfile` retries a refusal for hours.
        probe = _scratch_in(existing)
        try:
            probe.write_bytes(bytes(size_bytes))
        finally:
            with suppress(OSError):
                probe.unlink()
    return existing


def config_folder() -> Path:
    """Where remembered cameras, layout and recent files live; STEREOLIVE_CONFIG_DIR overrides it."""
    return Path(os.environ.get("STEREOLIVE_CONFIG_DIR") or user_config_dir("stereolive", appauthor=False))
