"""The live stage: mix the two eyes, unmix them blind, and score the result against the truth."""

from dataclasses import dataclass, field

import numpy as np

from stereolive.frames import Floats, Image
from stereolive.settings.unmixing import UnmixingSettings
from stereolive.unmixing.linear import shrink, unmix, unmixing_matrix
from stereolive.unmixing.mixing import Mixer, crosstalk, ocular_dominance
from stereolive.unmixing.online import OnlineNMF, Unmixed

MIXTURE_SIDE_PX = 320


@dataclass(frozen=True, eq=False)
class Unmixing(Unmixed):
    """What was unmixed, beside the truth that the model never saw. Images are in 0..1.

    Attributes
    ----------
    mixtures : float32, shape (5, height, width)
        About 320 pixels on the longer side, as `sources` are.
    true_mixing : shape (2, 5)
        Rows are the left and right eye.
    crosstalk_db
        Lower is better; None when there is nothing to unmix.
    left_index
        The row of `sources` and `mixing` that turned out to be the left eye.
    """

    mixtures: Floats
    true_mixing: np.ndarray
    crosstalk_db: float | None
    left_index: int
    noise_sd: float
    eyes: tuple[Image, Image] = field(repr=False)

    def full_size_sources(self) -> Floats:
        """The estimated weights applied to mixtures as large as the eyes' images: (2, height, width)."""
        if self.eyes[0].shape == self.sources.shape[1:]:
            return self.sources
        return unmix(Mixer().mix(*self.eyes, self.true_mixing, self.noise_sd), self.mixing, ceiling=1.0)


class UnmixingStage:
    """Five ocular-dominance mixtures and an `OnlineNMF` that sees only those."""

    def __init__(self, settings: UnmixingSettings | None = None) -> None:
        self._model = OnlineNMF()
        self.configure(settings or UnmixingSettings())
        self.reset()

    def configure(self, settings: UnmixingSettings) -> None:
        """Use these settings from the next update on, keeping what has been learned."""
        self.settings = settings
        self._true_mixing = ocular_dominance(settings.spread)
        self._model.method = settings.method
        self._model.iterations_per_s = settings.iterations_per_s

    def reset(self) -> None:
        """Start afresh: Lehky's updates begin again from random factors."""
        self._mixer = Mixer()
        self._model.reset()
        self._left_index = 0

    def update(self, left_grey: Image, right_grey: Image, dt_s: float) -> Unmixing:
        """Mix and unmix two uint8 images. With `dt_s` 0 the noise and the model's memory stand still."""
        factor = round(max(left_grey.shape) / MIXTURE_SIDE_PX)
        left, right = shrink(left_grey, factor), shrink(right_grey, factor)
        mixtures = self._mixer.mix(left, right, self._true_mixing, self.settings.noise_sd, new_noise=dt_s > 0)
        found = self._model.update(mixtures, dt_s)
        np.minimum(found.sources, 1, out=found.sources)
        crosstalk_db = None
        if found.separable:
            crosstalk_db, self._left_index = crosstalk(self._true_mixing, unmixing_matrix(found.mixing))
        return Unmixing(
            **vars(found),
            mixtures=mixtures,
            true_mixing=self._true_mixing,
            crosstalk_db=crosstalk_db,
            left_index=self._left_index,
            noise_sd=self.settings.noise_sd,
            eyes=(left_grey, right_grey),
        )


def warm_up() -> None:
    """Compile, or load from the cache, the kernels of both methods."""
    left, right = np.random.default_rng(0).integers(0, 256, (2, 24, 32), np.uint8)
    for settings in (UnmixingSettings(method="edges"), UnmixingSettings(method="lehky")):
        UnmixingStage(settings).update(left, right, 0.1)
