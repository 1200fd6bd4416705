"""Ctrl-C and a polite kill, which every command treats alike."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

RETRY_S = 0.02


@contextmanager
def on_stop_signal(handler: Callable[[int], None]) -> Iterator[None]:
    """Call `handler` with the signal's number, in place of its usual effect."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {number: signal.signal(number, lambda number, _: handler(number)) for number in numbers}
    try:
        yield
    finally:
        for number, previous in usual.items():
            signal.signal(number, previous)


@contextmanager
def interruptible(received: list[int]) -> Iterator[None]:
    """Either signal is added to `received`, and ends the block with a KeyboardInterrupt wherever it lands."""
    usual_hook = sys.unraisablehook

    def interrupt(number: int) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def retry(lost: "sys.UnraisableHookArgs") -> None:
        # Finalisers and callbacks from C, as in every import and compilation, cannot pass an exception on.
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(RETRY_S, signal.raise_signal, [signal.SIGINT]).start()
        else:
            usual_hook(lost)

    sys.unraisablehook = retry
    try:
        with on_stop_signal(interrupt):
            yield
    except Exception as error:
        if received:  # an interrupted library reports an ImportError, or a file that it cannot read
            raise KeyboardInterrupt from error
        raise
    finally:
        sys.unraisablehook = usual_hook
