"""Textured walls as a camera would film them."""

import cv2
import numpy as np

FRAME_S = 1 / 30


def texture(rng, shape=(240, 320), contrast=30):
    field = cv2.GaussianBlur(rng.normal(0, 1, shape).astype(np.float32), (0, 0), 1.2)
    return 128 + contrast * field / field.std()


def moved(picture, right_px, down_px=0):
    matrix = np.float32([[1, 0, right_px], [0, 1, down_px]])
    return cv2.warpAffine(
        picture, matrix, picture.shape[1::-1], flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_WRAP
    )


def filmed(picture, rng, noise=0):
    return np.clip(picture + rng.normal(0, noise, picture.shape) + 0.5, 0, 255).astype(np.uint8)


def bad_share(found, truth_px):
    return (np.abs(found.disparity_px - truth_px) > 2).mean()
