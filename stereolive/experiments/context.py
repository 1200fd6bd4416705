"""What an experiment is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stereolive.experiments.pairs import StereoPair, rendered_pairs


@dataclass(frozen=True)
class Context:
    seed: int = 0
    real_pairs: Sequence[StereoPair] = ()
    quick: bool = False
    """Far fewer repeats: enough to exercise the code, too few to trust the verdicts."""

    @cached_property
    def pairs(self) -> Sequence[StereoPair]:
        """The user's pairs, or else rendered ones."""
        return self.real_pairs or rendered_pairs(self.rng("scenes"), count=4 if self.quick else 12)

    def rng(self, purpose: str) -> np.random.Generator:
        """A fresh generator for each purpose, so that adding a measurement changes no other."""
        return np.random.default_rng([self.seed, *purpose.encode()])
