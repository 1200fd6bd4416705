"""Binocular receptive fields learnt from pictures alone (Hoyer and Hyvärinen, 2000)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stereolive import ica
from stereolive.coding.channels import verge
from stereolive.errors import StereoliveError
from stereolive.frames import as_grey

PATCH_PX = 8
FILTER_COUNT = 64
PATCH_COUNT = 20_000
ITERATIONS = 100
# Wider pictures are reduced, so that a patch spans real detail instead of lens blur and noise.
WIDTH_PX = 320

Pair = tuple[np.ndarray, np.ndarray]


class TooPlainError(StereoliveError):
    """The pictures hold too little detail to learn from."""

    def __str__(self) -> str:
        return "The pictures are too plain or too small to learn filters from. Use a scene with more detail."


@dataclass(frozen=True)
class BinocularFilters:
    """Filters from the sparsest down. `left` and `right` have shape (n, 8, 8)."""

    left: np.ndarray
    right: np.ndarray
    kurtosis: np.ndarray
    """Of each filter's responses to a second sample of patches."""

    @classmethod
    def from_matrix(cls, filters: np.ndarray, test_patches: np.ndarray) -> BinocularFilters:
        """From the columns of `filters`, which apply to rows of `sample_patches`."""
        kurtosis = ica.kurtosis(test_patches @ filters)
        order = np.argsort(-kurtosis, kind="stable")
        eyes = filters.T[order].reshape(-1, 2, PATCH_PX, PATCH_PX)
        return cls(eyes[:, 0], eyes[:, 1], kurtosis[order])

    def mosaic(self, columns: int = 8, zoom: int = 8) -> np.ndarray:
        """A grid of the filters, each scaled to ±1. NaN draws the gutters and a hairline between the eyes."""
        eyes = np.stack([self.left, self.right])
        eyes = eyes / np.abs(eyes).max(axis=(0, 2, 3), keepdims=True)
        left, right = eyes.repeat(zoom, axis=2).repeat(zoom, axis=3)
        tiles = np.concatenate([left, np.full_like(left[..., :1], np.nan), right], axis=2)
        tiles = np.pad(tiles, ((0, -len(tiles) % columns), (0, zoom), (0, zoom)), constant_values=np.nan)
        return np.vstack([np.hstack(row) for row in tiles.reshape(-1, columns, *tiles.shape[1:])])[
            :-zoom, :-zoom
        ]


def learn_filters(
    pairs: Iterable[Pair],
    rng: np.random.Generator,
    *,
    patch_count: int = PATCH_COUNT,
    on_iteration: Callable[[], None] | None = None,
) -> BinocularFilters:
    """Learn 64 filters from rectified (left, right) pairs, grey or BGR.

    `on_iteration` is called up to `ITERATIONS` times, and may raise to abandon the work.
    """
    prepared = prepare_pairs(pairs)
    patches = sample_patches(prepared, patch_count, rng)
    whitening = patch_whitener(patches)
    white = (patches - patches.mean(axis=0)) @ whitening
    rotation = ica.independent_rotation(white, rng, iterations=ITERATIONS, on_iteration=on_iteration)
    return BinocularFilters.from_matrix(whitening @ rotation, sample_patches(prepared, patch_count, rng))


def reduced_grey(picture: np.ndarray) -> np.ndarray:
    """The picture as the filters see it: grey, and at most `WIDTH_PX` wide."""
    grey = as_grey(picture)
    height, width = grey.shape
    if width <= WIDTH_PX:
        return grey
    return cv2.resize(
        grey, (WIDTH_PX, max(1, round(height * WIDTH_PX / width))), interpolation=cv2.INTER_AREA
    )


def prepare_pairs(pairs: Iterable[Pair]) -> list[np.ndarray]:
    """Each pair as an array (2, h, w), verged and at unit variance. Blank and tiny pairs are left out."""
    prepared = []
    for left, right in pairs:
        if left.shape != right.shape:
            raise ValueError(f"left is {left.shape} but right is {right.shape}")
        left, right = reduced_grey(left), reduced_grey(right)
        if min(left.shape) >= 2 * PATCH_PX:
            eyes = np.stack(verge(left, right)).astype(np.float64)
            if np.ptp(eyes, axis=(1, 2)).all():
                prepared.append(eyes / eyes.std(axis=(1, 2), keepdims=True))
    if not prepared:
        raise TooPlainError
    return prepared


def patch_whitener(patches: np.ndarray, dimensions: int = FILTER_COUNT) -> np.ndarray:
    try:
        return ica.whitener(patches, dimensions)
    except ValueError as error:
        raise TooPlainError from error


def sample_patches(prepared: Sequence[np.ndarray], count: int, rng: np.random.Generator) -> np.ndarray:
    """Shape (count, 128): a left patch, then the right patch at the same place, each less its mean."""
    samples = []
    for eyes, share in zip(prepared, np.array_split(np.arange(count), len(prepared)), strict=True):
        windows = sliding_window_view(eyes, (2, PATCH_PX, PATCH_PX))[0]
        rows, columns = (rng.integers(0, size, len(share)) for size in windows.shape[:2])
        samples.append(windows[rows, columns])
    patches = np.concatenate(samples)
    patches -= patches.mean(axis=(2, 3), keepdims=True)
    return patches.reshape(count, -1)
