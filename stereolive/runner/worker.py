"""A thread that sleeps until there is something to do."""

import threading
from abc import ABC, abstractmethod


class Worker(ABC):
    """Calls `turn` after every `wake`, until stopped.

    The thread is a daemon, because a compiler or a camera driver cannot be interrupted.
    """

    def __init__(self, name: str) -> None:
        self.stopping = False
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self.run, name=f"stereolive-{name}", daemon=True)

    def start(self) -> None:
        """Start the thread, unless that has been done."""
        if self._thread.ident is None:
            self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.stopping = True
        self.wake()

    def join(self, timeout_s: float) -> bool:
        """Whether the thread ended in time."""
        self._thread.join(max(0.0, timeout_s))
        return not self._thread.is_alive()

    def run(self) -> None:
        while not self.stopping:
            self._woken.clear()
            rest_s = self.turn()
            if not self.stopping:
                self._woken.wait(rest_s)

    @abstractmethod
    def turn(self) -> float | None:
        """Do one piece of work, and say how long to rest: None is until woken."""
