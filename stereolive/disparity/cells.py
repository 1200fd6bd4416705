"""Single model neurons (Ohzawa, DeAngelis and Freeman, 1990), to probe as a physiologist would.

They share their response formulas with the live matcher, and its sign: ``x_left - x_right``.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from stereolive.disparity.variants import cell_response
from stereolive.settings.disparity import Variant

WAVELENGTH_PX = 16.0
SIGMA_PER_WAVELENGTH = 0.375
POSITIONS_PX = np.arange(-24.0, 25.0)
GROUP_PHASES_RAD = tuple(math.radians(degrees) for degrees in (-90, -45, 0, 45, 90))


def gabor(along_px: np.ndarray, across_px: np.ndarray | float, wavelength_px: float) -> np.ndarray:
    """A quadrature pair as one complex field of unit norm, blind to uniform light."""
    envelope = np.exp(-(along_px**2 + across_px**2) / (2 * (SIGMA_PER_WAVELENGTH * wavelength_px) ** 2))
    field = envelope * np.exp(2j * np.pi * along_px / wavelength_px)
    field -= envelope * field.sum() / envelope.sum()
    return field / np.linalg.norm(field)


def energies(left_drive: np.ndarray, right_drive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The excitatory and suppressive pools, ``|l + r|^2`` and ``|l - r|^2``."""
    return np.abs(left_drive + right_drive) ** 2, np.abs(left_drive - right_drive) ** 2


@dataclass(frozen=True)
class Cell:
    """A complex cell. Its stimuli have unit variance and shape (..., 49): a row of each retina."""

    variant: Variant = "classic"
    shift_px: float = 0.0
    """Position disparity: how far the left field lies to the right of the right field."""
    phase_rad: float = 0.0
    """Phase disparity. A positive one lowers the preferred disparity."""
    left_weight: float = 0.5
    wavelength_px: float = WAVELENGTH_PX

    def fields(
        self, along_px: np.ndarray = POSITIONS_PX, across_px: np.ndarray | float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The complex left and right receptive fields, on a row or on a grid of positions."""
        turn = np.exp(0.5j * self.phase_rad)
        left = gabor(along_px - self.shift_px / 2, across_px, self.wavelength_px) * turn
        right = gabor(along_px + self.shift_px / 2, across_px, self.wavelength_px) / turn
        return 2 * self.left_weight * left, 2 * (1 - self.left_weight) * right

    def drives(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each eye's complex linear response."""
        left_field, right_field = self.fields()
        return _project(left, left_field), _project(right, right_field)

    def simple_cells(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The four half-squared simple cells, shape (4, ...), whose sum is the excitatory pool."""
        drive = np.add(*self.drives(left, right))
        return np.maximum([drive.real, drive.imag, -drive.real, -drive.imag], 0) ** 2

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return cell_response(self.variant, *energies(*self.drives(left, right)))


@dataclass(frozen=True)
class IsoDisparityGroup:
    """Five normalised cells that reach one preferred disparity by different mixes of position and phase."""

    disparity_px: float = 0.0
    wavelength_px: float = WAVELENGTH_PX

    @property
    def cells(self) -> list[Cell]:
        # Tuning goes as exp(-d^2 / 4 sigma^2) cos(k d + phase); this is its peak, to first order.
        k, sigma_px = 2 * math.pi / self.wavelength_px, SIGMA_PER_WAVELENGTH * self.wavelength_px
        px_per_rad = k / (k**2 + 1 / (2 * sigma_px**2))
        return [
            Cell(
                "normalised", self.disparity_px + px_per_rad * phase, phase, wavelength_px=self.wavelength_px
            )
            for phase in GROUP_PHASES_RAD
        ]

    @staticmethod
    def pool(responses: Iterable[np.ndarray]) -> np.ndarray:
        """The squared mean: the square stands for the cells' exciting one another."""
        return np.mean(list(responses), axis=0) ** 2

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.pool(cell(left, right) for cell in self.cells)


def _project(stimulus: np.ndarray, field: np.ndarray) -> np.ndarray:
    # Two real products spare a complex copy of the stimulus.
    return stimulus @ field.real.copy() + 1j * (stimulus @ field.imag.copy())
