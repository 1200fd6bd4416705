"""From the start of the process to its exit status."""

import io
import os
import signal
import sys
import threading
from collections.abc import Sequence

from stereolive.cli.signals import interruptible
from stereolive.errors import StereoliveError
lazy from stereolive.cli.commands import run  # loaded where Ctrl-C is already handled


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Expected failures print their message and exit non-zero."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # with UTF-8 turned off, a pipe has one language's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # Our matrices are small, and its idle threads would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status, message = 0, ""
    received: list[int] = []
    try:
        with interruptible(received):
            run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        status, message = 128 + (received[0] if received else signal.SIGINT), "interrupted."
    except StereoliveError as error:
        status, message = 1, str(error)
    except MemoryError:
        status, message = 1, "Out of memory. Close other programs, or lower --max-megapixels."
    except OSError as error:  # from a library's own files, such as numba's cache on a full disk
        status, message = 1, f"{error}. Check the free space and permissions with `stereolive doctor`."
    if message:
        print(f"stereolive: {message}", file=sys.stderr, flush=True)
    if arguments is None and any(map(_is_held_up, threading.enumerate())):
        sys.stdout.flush()
        os._exit(status)
    if status:
        sys.exit(status)


def _is_held_up(thread: threading.Thread) -> bool:
    """Whether one of our threads outlived its command, inside a camera's driver or the compiler.

    Neither can be interrupted, and should it return during an orderly shutdown, Python would abort.
    """
    return thread.daemon and thread.name.startswith(("camera ", "stereolive-"))
