"""The energy model's settings."""

from dataclasses import dataclass
from typing import Literal

from stereolive.errors import SettingsError
from stereolive.settings.spec import Group, setting

# Not `type` statements, whose choices `get_args` cannot see.
Variant = Literal["classic", "subtractive", "divisive", "normalised"]
Completion = Literal["shown", "marked", "hidden"]

MAX_DISPARITY_PX = 4096
SCALES = 3


@dataclass(frozen=True)
class DisparitySettings(Group):
    min_disparity_px: int | None = setting(
        None,
        "Farthest disparity",
        "Low end of the search. Automatic: placed from the scene.",
        unit="px",
        limits=(-MAX_DISPARITY_PX, MAX_DISPARITY_PX),
    )
    max_disparity_px: int | None = setting(
        None,
        "Nearest disparity",
        "High end of the search. Automatic: far enough for a hand at 20 cm.",
        unit="px",
        limits=(-MAX_DISPARITY_PX, MAX_DISPARITY_PX),
    )
    variant: Variant = setting("normalised", "Cell type", "How a cell combines excitation and suppression.")
    pooling: bool = setting(True, "Lateral pooling", "Let neighbouring cells support each other.")
    memory_s: float = setting(
        0.25, "Memory", "How long still parts of the scene are averaged.", unit="s", limits=(0, 2)
    )
    scales: int = setting(
        SCALES, "Scales", "How many sizes of receptive field, from the finest.", limits=(1, SCALES)
    )
    surfaces: bool = setting(
        True, "Finished surfaces", "Let the learned read-out make surfaces of what is pooled."
    )
    completion: Completion = setting(
        "shown", "Completed surface", "How views draw what is completed from measured neighbours."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        low, high = self.min_disparity_px, self.max_disparity_px
        if low is not None and high is not None and low > high:
            raise SettingsError(
                f"min_disparity_px ({low}) is above max_disparity_px ({high}). Exchange them."
            )

    @property
    def is_whole(self) -> bool:
        """Whether no stage is left out. A partial model is for teaching, and shows its wrong answers too."""
        return self.variant == "normalised" and self.scales == SCALES and self.pooling and self.surfaces
