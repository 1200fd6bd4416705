"""How pairs are taken from files and cameras."""

from dataclasses import dataclass
from typing import Any, Literal

from stereolive.settings.spec import Group, setting

CameraSize = Literal["auto", "320x240", "640x480", "1280x720", "1920x1080", "1280x480", "2560x720"]


@dataclass(frozen=True)
class SourceSettings(Group):
    layout: Literal["auto", "sbs", "sbs-half", "tb", "tb-half"] = setting(
        "auto", "Layout", "How one picture holds both eyes: side by side or top and bottom, full or squeezed."
    )
    swap: bool | None = setting(
        None, "Swap eyes", "Exchange the left and right pictures. Automatically, the pictures decide."
    )
    rotate_left_deg: Literal[0, 90, 180, 270] = setting(
        0, "Rotate left", "Turn the left picture clockwise.", unit="°"
    )
    rotate_right_deg: Literal[0, 90, 180, 270] = setting(
        0, "Rotate right", "Turn the right picture clockwise.", unit="°"
    )
    offset_s: float | None = setting(
        None, "Time offset", "How much later the right file starts.", unit="s", limits=(-3600, 3600)
    )
    camera_size: CameraSize = setting(
        "auto", "Camera size", "The size to ask cameras for, such as the one that they were calibrated at."
    )
    image_rate_fps: float = setting(
        30.0,
        "Image rate",
        "Pace of images that have no timestamps.",
        unit="fps",
        limits=(0.1, 1000),
        log=True,
    )


def defaults_as_automatic(stored: Any) -> Any:
    """Version 1 stored a swap and an offset whether or not anyone had chosen them."""
    if not isinstance(stored, dict):
        return stored
    unchosen = {"swap": stored.get("swap") is False, "offset_s": stored.get("offset_s") == 0}
    return {name: None if unchosen.get(name) else value for name, value in stored.items()}
