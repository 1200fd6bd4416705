"""Small sources and helpers for driving the runner and the real widgets."""

import time

import cv2
import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage

from stereolive import stimuli
from stereolive.video import VideoWriter

SIZE = (160, 120)
FAR_PX, NEAR_PX = 3, 14
PATIENCE_S = 180  # the first test of a fresh checkout waits for the kernels to compile


def square_pair(seed=0):
    """Soft random dots, with a near square in the middle of a far wall."""
    disparity_px = np.full(SIZE[::-1], FAR_PX)
    disparity_px[35:85, 55:115] = NEAR_PX
    eyes = stimuli.random_dots(SIZE, disparity_px=disparity_px, rng=np.random.default_rng(seed))
    return [cv2.cvtColor(cv2.GaussianBlur(eye, None, 0.8), cv2.COLOR_GRAY2BGR) for eye in eyes]


def write_videos(folder, times_s, names=("left.mp4", "right.mp4")):
    """The square, under a band whose brightness is `band_level` of the frame's number."""
    paths = [folder / name for name in names]
    for path, eye in zip(paths, square_pair(), strict=True):
        with VideoWriter(path, SIZE, 30) as writer:
            for index, time_s in enumerate(times_s):
                image = eye.copy()
                image[:16] = band_level(index)
                writer.write(image, time_s)
    return [str(path) for path in paths]


def band_level(index):
    return 20 + 10 * (index % 22)


def frame_number(image):
    return round((float(np.median(image[2:10])) - 20) / 10)


def wait_for(condition, pump=lambda: None):
    """The condition's value once it is true. The limit only turns a hang into a failure."""
    deadline_s = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "it never happened"
        pump()
        time.sleep(0.003)
    return value


def pixels(widget):
    """What the widget paints, as BGR."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].copy()


def place(canvas, across, down):
    area = canvas.image_rect()
    return QPoint(area.x() + round(across * area.width()), area.y() + round(down * area.height()))


def colour_at(canvas, across, down):
    """The median BGR around a place in the canvas's picture."""
    point = place(canvas, across, down)
    return np.median(
        pixels(canvas)[point.y() - 4 : point.y() + 5, point.x() - 4 : point.x() + 5], axis=(0, 1)
    )
