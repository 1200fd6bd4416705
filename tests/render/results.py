"""Small scenes with known answers, run through the real pipeline."""

from functools import cache

import cv2
import numpy as np

from stereolive.frames import RawPair
from stereolive.pipeline import Pipeline
from stereolive.rig import Calibration
from stereolive.settings import Settings

SIZE = 320, 240
WALL_PX, SQUARE_PX = 8, 38
SQUARE = np.s_[83:157, 173:251]  # off the fusion grid's lines on every side
RIG = Calibration.ideal(SIZE, 300, 60)
SETTINGS = Settings().changed("rig", align=False)


def texture(seed, size=SIZE):
    noise = np.random.default_rng(seed).integers(0, 256, (size[1] // 2 + 1, size[0] // 2 + 1, 3), np.uint8)
    return cv2.resize(noise, size)


def square_before_wall():
    left, front = texture(0), texture(1)
    right = np.roll(left, -WALL_PX, axis=1)
    left[SQUARE] = front[SQUARE]
    rows, columns = SQUARE
    right[rows, columns.start - SQUARE_PX : columns.stop - SQUARE_PX] = front[SQUARE]
    return RawPair(left, right)


def process(pair, calibration=None, settings=SETTINGS):
    return Pipeline(calibration, settings).process(pair)


@cache
def square_result(metric=False):
    return process(square_before_wall(), RIG if metric else None)
