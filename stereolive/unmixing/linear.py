"""Linear algebra on stacks of images, without BLAS threads or image-sized temporaries."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats

NOISE_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class Plane:
    """The plane that two sources span among n mixtures.

    Attributes
    ----------
    axes : shape (2, n)
        Unit vectors: what the mixtures share, and how they differ.
    noise_variance
        The variance off the plane. Two mixtures leave none to measure.
    """

    axes: np.ndarray
    noise_variance: float


def gram(images: Floats) -> np.ndarray:
    """Mean products of every two of the (n, height, width) images, uncentred."""
    products = np.zeros((len(images), len(images)))
    _add_products(images, products)
    return products / images[0].size


def source_plane(products: np.ndarray, pixels: int, previous: Plane | None) -> Plane | None:
    """The plane of a `gram` matrix, facing as `previous` did; None if only one picture stands above noise."""
    variances, vectors = np.linalg.eigh(products)
    noise = max(float(variances[:-2].mean()) if len(variances) > 2 else 0.0, NOISE_FLOOR)
    # In a few pixels, noise alone has eigenvalues well above its variance.
    margin = max(1.5, (1 + 2 * math.sqrt(len(variances) / pixels)) ** 2)
    if variances[-2] < margin * noise + 1e-8 * max(1.0, variances[-1]):
        return None
    shared, differing = vectors[:, -1], vectors[:, -2]
    facing = differing @ previous.axes[1] if previous else differing[np.argmax(abs(differing) > 1e-3)]
    return Plane(
        np.array([shared * math.copysign(1, shared.sum()), differing * math.copysign(1, facing)]), noise
    )


def combine(images: Floats, weights: np.ndarray, low: float = -math.inf, high: float = math.inf) -> Floats:
    """Weighted sums of (n, height, width) images, one for each row of (m, n) weights, clipped."""
    images = np.ascontiguousarray(images, np.float32)
    if weights.shape[1] != len(images):
        raise ValueError(f"There are {len(images)} images but weights for {weights.shape[1]}.")
    sums = np.empty((len(weights), *images.shape[1:]), np.float32)
    _combine(images, np.array(weights, np.float32, order="C"), np.float32(low), np.float32(high), sums)
    return sums


def unmixing_matrix(mixing: np.ndarray) -> np.ndarray:
    """Lehky's W, shape (n, 2): the pseudo-inverse of the (2, n) mixing matrix."""
    # Rows that agree to rounding error count as one, or W would amplify that error.
    return np.linalg.pinv(np.asarray(mixing, np.float64), rcond=1e-5)


def unmix(mixtures: Floats, mixing: np.ndarray, ceiling: float = math.inf) -> Floats:
    """The (2, height, width) non-negative images that `mixing` would blend into `mixtures`."""
    return combine(mixtures, unmixing_matrix(mixing).T, 0.0, ceiling)


def shrink(image: np.ndarray, factor: int) -> np.ndarray:
    """Block means of an image. Averaging keeps a mixture linear and its noise white."""
    if factor <= 1:
        return image
    height, width = image.shape
    return cv2.resize(
        image, (max(1, width // factor), max(1, height // factor)), interpolation=cv2.INTER_AREA
    )


def at_most(images: Floats, pixels: int) -> Floats:
    """A stack of images, shrunk by a whole factor until each has about this many pixels or fewer."""
    factor = math.ceil(math.sqrt(images[0].size / pixels))
    return images if factor <= 1 else np.stack([shrink(image, factor) for image in images])


@kernel
def _add_products(images: Floats, products: np.ndarray) -> None:
    count, height, width = images.shape
    # Single precision would hide a faint second source under rounding error.
    rows = np.empty((count, width))
    for y in range(height):
        for i in range(count):
            for x in range(width):
                rows[i, x] = images[i, y, x]
        for i in range(count):
            for j in range(i + 1):
                total = 0.0
                for x in range(width):
                    total += rows[i, x] * rows[j, x]
                products[i, j] += total
                products[j, i] = products[i, j]


@kernel
def _combine(images: Floats, weights: Floats, low: float, high: float, sums: Floats) -> None:
    count, height, width = images.shape
    for y in range(height):
        for output in range(len(sums)):
            row = sums[output, y]
            for x in range(width):
                row[x] = 0
            for i in range(count):
                weight, source = weights[output, i], images[i, y]
                for x in range(width):
                    row[x] += weight * source[x]
            for x in range(width):
                row[x] = min(max(row[x], low), high)
