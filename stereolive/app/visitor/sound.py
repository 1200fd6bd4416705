"""The exhibits' sounds, made here and played through miniaudio. Without a device there is just silence."""

import ctypes
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
lazy import miniaudio
lazy from miniaudio import Backend

from stereolive.app.visitor.display import Sound
from stereolive.frames import Floats

RATE_HZ = 44_100
BLOCK_MS = 30  # the device asks Python for each, so a shorter one would crackle on a busy machine
AHEAD_S = 2  # the longest delay and sound together
_UNHEARD = ctypes.CFUNCTYPE(None)(lambda: None)


@cache
def waveform(kind: str) -> Floats:
    time_s = np.arange(round(RATE_HZ * {"spike": 0.006, "pop": 0.12, "cheer": 0.9}[kind])) / RATE_HZ
    if kind == "spike":  # the tick of an electrode's loudspeaker
        wave = 0.6 * np.sin(2 * np.pi * 1400 * time_s) * np.exp(-time_s / 0.0009)
    elif kind == "pop":  # a bubble's pitch rises as it bursts
        wave = 0.6 * np.sin(2 * np.pi * (420 + 3600 * time_s) * time_s) * np.exp(-time_s / 0.022)
    else:  # a major chord, note by note
        since_s = np.maximum(0, time_s - 0.09 * np.arange(4)[:, None])
        notes = np.sin(2 * np.pi * np.array([[523.3], [659.3], [784.0], [1046.5]]) * since_s)
        wave = 0.25 * (notes * np.exp(-since_s / 0.12)).sum(axis=0)
    return wave.astype(np.float32)


class Speaker:
    """Any thread may `play`. The device is opened and closed on a thread of its own, as either can hang."""

    def __init__(self) -> None:
        self.muted = False
        self.available = False
        self._waiting: deque[Sound] = deque(maxlen=64)
        self._closed: threading.Event | None = None

    def open(self) -> None:
        if self._closed is None:
            self._closed = threading.Event()
            threading.Thread(target=self._serve, args=[self._closed], name="sound", daemon=True).start()

    def close(self) -> None:
        if self._closed:
            self._closed.set()
        self._closed = None

    def play(self, sounds: Sequence[Sound]) -> None:
        if self.available and not self.muted:
            self._waiting.extend(sounds)

    def blocks(self) -> Generator[Any, int]:
        """Send it a number of samples, and it gives that many of the mix."""
        ahead = np.zeros(AHEAD_S * RATE_HZ, np.float32)
        count = yield b""
        while True:
            while self._waiting:
                kind, delay_s = self._waiting.popleft()
                place = ahead[round(delay_s * RATE_HZ) :][: len(waveform(kind))]
                place += waveform(kind)[: len(place)]
            block = np.tanh(ahead[:count]) * np.float32(not self.muted)
            ahead = np.concatenate([ahead[count:], np.zeros_like(block)])
            count = yield block.tobytes()

    def _serve(self, closed: threading.Event) -> None:
        if sys.platform == "linux":
            with suppress(OSError):  # ALSA would print a page of complaints when there is no sound card
                ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(_UNHEARD)
        systems = [Backend.WASAPI, Backend.DSOUND, Backend.COREAUDIO, Backend.PULSEAUDIO, Backend.ALSA]
        mono = miniaudio.SampleFormat.FLOAT32, 1, RATE_HZ, BLOCK_MS
        with suppress(miniaudio.MiniaudioError), miniaudio.PlaybackDevice(*mono, backends=systems) as device:
            blocks = self.blocks()
            next(blocks)
            device.start(blocks)
            self.available = True
            closed.wait()
            self.available = False
