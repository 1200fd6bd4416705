"""Ctrl-C, Ctrl-Break, a closed terminal and a polite kill, which every command treats alike."""

import _thread
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

RETRY_S = 0.02
# One closing can send this twice, from the system and from the shell, so a second is no sign of impatience.
TERMINAL_CLOSED = (signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGHUP"],)
WINDOWS_CLOSE_EVENT = 2
WINDOWS_GRACE_S = 5.0


@contextmanager
def on_stop_signal(handler: Callable[[int], None]) -> Iterator[None]:
    """Call `handler` with the signal's number, in place of its usual effect."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    numbers += [number for number in TERMINAL_CLOSED if signal.getsignal(number) != signal.SIG_IGN]  # nohup
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    usual = {number: signal.signal(number, lambda number, _: handler(number)) for number in numbers}
    try:
        yield
    finally:
        for number, previous in usual.items():
            signal.signal(number, previous)


@contextmanager
def interruptible(received: list[int]) -> Iterator[None]:
    """A signal is added to `received`, and ends the block with a KeyboardInterrupt wherever it lands."""
    usual_hook = sys.unraisablehook

    def interrupt(number: int) -> None:
        received.append(number)
        if len(received) == 1 or number not in TERMINAL_CLOSED:
            raise KeyboardInterrupt

    def retry(lost: sys.UnraisableHookArgs) -> None:
        # Finalisers and callbacks from C, as in every import and compilation, cannot pass an exception on.
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(RETRY_S, signal.raise_signal, [signal.SIGINT]).start()
        else:
            usual_hook(lost)

    sys.unraisablehook = retry
    try:
        with on_stop_signal(interrupt), _console_held():
            yield
    except Exception as error:
        if received:  # an interrupted library reports an ImportError, or a file that it cannot read
            raise KeyboardInterrupt from error
        raise
    finally:
        sys.unraisablehook = usual_hook


@contextmanager
def _console_held() -> Iterator[None]:
    """Windows ends a program as soon as its handler for a closed console returns, so ours waits."""
    if sys.platform != "win32":
        yield
        return

    @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
    def hold(event: int) -> bool:
        if event == WINDOWS_CLOSE_EVENT:
            _thread.interrupt_main(signal.SIGBREAK)
            time.sleep(WINDOWS_GRACE_S)
        return event == WINDOWS_CLOSE_EVENT

    ctypes.windll.kernel32.SetConsoleCtrlHandler(hold, True)
    try:
        yield
    finally:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(hold, False)
