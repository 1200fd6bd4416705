"""Where the model looks, and how readily it fuses."""

from dataclasses import dataclass
from typing import Literal

from stereolive.settings.spec import Group, setting


@dataclass(frozen=True)
class FusionSettings(Group):
    fixation: Literal["scene", "nearest", "fixed"] = setting(
        "scene",
        "Fixation",
        "Look at the scene's middle depth, follow the nearest object, or hold a disparity.",
    )
    fixation_px: float = setting(
        0.0,
        "Fixation disparity",
        "The disparity held when fixation is fixed.",
        unit="px",
        limits=(-4096, 4096),
    )
    preset: Literal["lines", "dots"] = setting("lines", "Fusion limits", "Fitted to lines or to random dots.")
    switch_rate_hz: float = setting(
        0.1,
        "Continuity prior",
        "Expected switches between fused and double. Lower holds each state longer.",
        unit="/s",
        limits=(0.001, 10),
        log=True,
    )
    noise_arcmin: float = setting(
        0.0, "Disparity noise", "Noise added to what the filter observes.", unit="arcmin", limits=(0, 20)
    )
    arcmin_per_px: float = setting(
        6.0, "Pixel angle", "Visual angle of one pixel of a 640 px view.", unit="arcmin", limits=(0.5, 30)
    )
