"""Two scripted cameras before the built-in room, which can be bumped, unplugged and hurried."""

from dataclasses import replace
from functools import lru_cache, partial

import cv2

from stereolive import stimuli
from stereolive.sources import Source, open_source
from stereolive.sources.cameras.scripted import ScriptedCamera

RATE_FPS = 30


class Stand:
    """Its cameras run `haste` times faster than real ones, and their timestamps say that they do not."""

    def __init__(self, size, haste):
        self.haste = haste
        self.bump = (0.0, 0.0)  # the right camera's roll in degrees, and its shift as a share of the height
        self._scene = stimuli.scene("room", size)
        self._count = round(self._scene.duration_s * RATE_FPS)
        self._render = lru_cache(self._count if haste > 1 else 2)(lambda n: self._scene.render(n / RATE_FPS))
        for number in range(self._count if haste > 1 else 1):
            self._render(number)
        self.cameras = [
            ScriptedCamera(picture=partial(self._picture, eye), sizes=(size,), rate_fps=RATE_FPS * haste)
            for eye in (0, 1)
        ]

    def open(self, *specs, settings):
        source = open_source(*specs, settings=settings)
        return Hurried(source, self.haste) if source.kind == "camera" else source

    def _picture(self, eye, time_s):
        image = self._render(round(time_s * self.haste * RATE_FPS) % self._count)[eye]
        if eye == 0 or not any(self.bump):
            return image
        height, width = image.shape[:2]
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), self.bump[0], 1)
        matrix[1, 2] += self.bump[1] * height
        return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


class Hurried(Source):
    kind = "camera"

    def __init__(self, cameras, haste):
        self.name, self._cameras, self._haste = cameras.name, cameras, haste

    def read(self, timeout_s=None):
        pair = self._cameras.read(timeout_s)
        if pair is None:
            return None
        right_time_s = pair.right_time_s and pair.right_time_s * self._haste
        return replace(pair, time_s=pair.time_s * self._haste, right_time_s=right_time_s)

    def status(self):
        return self._cameras.status()

    def close(self):
        self._cameras.close()
