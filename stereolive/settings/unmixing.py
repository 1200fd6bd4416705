"""How the eyes are mixed, and how the mixtures are taken apart."""

from dataclasses import dataclass
from typing import Literal

from stereolive.settings.spec import Group, setting


@dataclass(frozen=True)
class UnmixingSettings(Group):
    method: Literal["edges", "lehky"] = setting(
        "edges", "Method", "Edge-constrained factorisation, or Lehky's multiplicative updates."
    )
    spread: float = setting(
        0.17,
        "Ocular dominance spread",
        "How far the outer mixtures lean from 50/50: 0.17 is 67/33, and 0 leaves nothing to unmix.",
        limits=(0, 0.5),
    )
    noise_sd: float = setting(
        0.01, "Mixture noise", "Noise added to each mixture, where white is 1.", unit="SD", limits=(0, 0.1)
    )
    iterations_per_s: float = setting(
        120.0, "Iteration rate", "Pace of Lehky's updates.", unit="/s", limits=(1, 1000), log=True
    )
