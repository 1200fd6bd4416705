"""What to fix by hand, judged from the picker's thumbnails while they play."""

from concurrent.futures import Future
from functools import partial

from stereolive.compute import in_background
from stereolive.frames import Image
from stereolive.rig.alignment.aligner import Aligner, Alignment
from stereolive.rig.camera import size_of
from stereolive.rig.rectification import guess_rectifications

LOOK_S = 0.4


class TapeCheck:
    def __init__(self) -> None:
        self.advice: tuple[str, ...] = ()
        self._subject: object = None
        self._aligner: Aligner | None = None
        self._pending: Future[Alignment] | None = None
        self._clock_s = self._looked_s = 0.0

    def offer(self, choice: object, eyes: tuple[Image, Image] | None, dt_s: float) -> None:
        """Take the newest pictures, without waiting. Another `choice` of cameras starts afresh."""
        self._clock_s += dt_s
        sizes = eyes and (size_of(eyes[0]), size_of(eyes[1]))
        if (choice, sizes) != self._subject:
            self._subject, self._pending, self.advice = (choice, sizes), None, ()
            self._aligner = Aligner(guess_rectifications(*sizes), calibrated=False) if sizes else None
        if self._pending and self._pending.done():
            self.advice, self._pending = self._pending.result().advice, None
        if eyes and self._aligner and not self._pending and self._clock_s - self._looked_s >= LOOK_S:
            self._looked_s = self._clock_s
            self._pending = in_background(partial(self._aligner.look, *eyes, self._clock_s))
