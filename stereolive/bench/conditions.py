"""The cameras that a pair is scored through. SGBM is tuned again for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from stereolive.disparity.sgbm import SHARP, SgbmSettings
from stereolive.frames import Floats, Image
from stereolive.stimuli.webcam import Webcam

type Eyes = tuple[Image, Image]
type Footage = tuple[list[Eyes], Floats]  # frames, and the last one's truth

CLIP_FRAMES, CROSSING_PX = 8, 12
ROOM_CAMERA = Webcam(blur_px=0.8, gain=0.8, noise=4, grain_px=0.7, denoising=20, jpeg_quality=75)
NOISY_CAMERA = Webcam(noise=3, jpeg_quality=80)


@dataclass(frozen=True)
class Condition:
    title: str
    film: Callable[[Eyes, Floats, Generator], Footage]
    sgbm: SgbmSettings


def _in_a_room(eyes: Eyes, truth_px: Floats, rng: Generator) -> Footage:
    right = replace(ROOM_CAMERA, blur_px=rng.uniform(0.8, 1.5), gain=0.65)
    return [(ROOM_CAMERA.film(eyes[0], rng), right.film(eyes[1], rng))], truth_px


def _with_a_passing_hand(eyes: Eyes, truth_px: Floats, rng: Generator) -> Footage:
    (height, width), near_px = truth_px.shape, int(np.nanmax(truth_px))
    right = replace(NOISY_CAMERA, gain=rng.uniform(0.65, 0.9), row_error_px=rng.uniform(-0.8, 0.8))
    skin = cv2.GaussianBlur(rng.normal(0, 85, (height, width)), (0, 0), 2)[..., None] + (110, 130, 170)
    hand = cv2.ellipse(np.zeros((height, width)), ((width / 2, 0.6 * height), (72, 112), 0), [1], -1) > 0

    def view(eye: Image, camera: Webcam, moved_px: int) -> Image:
        return camera.film(
            np.where(np.roll(hand, moved_px, 1)[..., None], np.roll(skin, moved_px, 1), eye), rng
        )

    places_px = range((1 - CLIP_FRAMES) * CROSSING_PX, 1, CROSSING_PX)
    frames = [(view(eyes[0], NOISY_CAMERA, x), view(eyes[1], right, x - near_px)) for x in places_px]
    return frames, np.where(hand, near_px, truth_px)


CONDITIONS = {
    "clean": Condition("As they are", lambda eyes, truth_px, _: ([eyes], truth_px), SHARP),
    "room": Condition("Through room cameras, one frame", _in_a_room, SgbmSettings(9, 16, 128, 0)),
    "clip": Condition("The end of a noisy clip", _with_a_passing_hand, SgbmSettings(7, 8, 128, 10)),
}
