"""Lehky's (2011) factorisation: Lee and Seung's multiplicative updates for the divergence of B from M A."""

import cv2
import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats

# Nothing may reach zero, from which a multiplicative update never returns.
FLOOR = 1e-6


class LehkyUpdates:
    """Two factors from a random start. Each call to `iterate` carries on, and changes them in place.

    Attributes
    ----------
    images : float32, shape (2, height, width)
        M.
    mixing : float32, shape (2, n)
        A.
    """

    def __init__(self, shape: tuple[int, ...], rng: np.random.Generator) -> None:
        """Start on mixtures of this (n, height, width) shape."""
        self.images = rng.uniform(0.01, 1, (2, *shape[1:])).astype(np.float32)
        # Rows that start far apart stay so, in a cone that fits but is too wide. These open only as needed.
        self.mixing = rng.uniform(0.9, 1.1, (2, shape[0])).astype(np.float32)
        self.iterations = 0

    def iterate(self, mixtures: Floats, count: int) -> None:
        """Update M and then A, `count` times. Mixtures of a new size take over a resized M."""
        mixtures = np.ascontiguousarray(mixtures, np.float32)
        if mixtures.ndim != 3 or len(mixtures) != self.mixing.shape[1]:
            raise ValueError(f"Expected {self.mixing.shape[1]} mixtures, not an array of {mixtures.shape}.")
        if count < 1:
            return
        height, width = mixtures.shape[1:]
        if self.images.shape[1:] != (height, width):
            self.images = np.stack([cv2.resize(image, (width, height)) for image in self.images])
        _iterate(mixtures, self.images, self.mixing, count)
        # The product leaves the factors' scales free, and over hours they would drift apart.
        scales = 2 * self.mixing.mean(axis=1, keepdims=True)
        self.mixing /= scales
        self.images *= scales[:, :, None]
        self.iterations += count


@kernel
def _iterate(mixtures: Floats, images: Floats, mixing: Floats, count: int) -> None:
    n, height, width = mixtures.shape
    floor, zero = np.float32(FLOOR), np.float32(0)
    first_gain, second_gain = np.empty(width, np.float32), np.empty(width, np.float32)
    mixing_gain = np.empty((2, n))
    for _ in range(count):
        first_weight = second_weight = zero
        for i in range(n):
            first_weight, second_weight = first_weight + mixing[0, i], second_weight + mixing[1, i]
            mixing_gain[0, i] = mixing_gain[1, i] = 0
        first_total = second_total = 0.0
        # A row of M depends on no other, so it can add to A's update while it is still in the cache.
        for y in range(height):
            first, second = images[0, y], images[1, y]
            for x in range(width):
                first_gain[x] = second_gain[x] = 0
            for i in range(n):
                a, b, row = mixing[0, i], mixing[1, i], mixtures[i, y]
                for x in range(width):
                    ratio = (max(row[x], zero) + floor) / (a * first[x] + b * second[x])
                    first_gain[x] += a * ratio
                    second_gain[x] += b * ratio
            first_sum = second_sum = zero
            for x in range(width):
                first[x] = max(first[x] * first_gain[x] / first_weight, floor)
                second[x] = max(second[x] * second_gain[x] / second_weight, floor)
                first_sum, second_sum = first_sum + first[x], second_sum + second[x]
            first_total, second_total = first_total + float(first_sum), second_total + float(second_sum)
            for i in range(n):
                a, b, row = mixing[0, i], mixing[1, i], mixtures[i, y]
                first_sum = second_sum = zero
                for x in range(width):
                    ratio = (max(row[x], zero) + floor) / (a * first[x] + b * second[x])
                    first_sum, second_sum = first_sum + first[x] * ratio, second_sum + second[x] * ratio
                mixing_gain[0, i] += first_sum
                mixing_gain[1, i] += second_sum
        for i in range(n):
            mixing[0, i] = max(mixing[0, i] * mixing_gain[0, i] / first_total, floor)
            mixing[1, i] = max(mixing[1, i] * mixing_gain[1, i] / second_total, floor)
