"""Choosing cameras by what they see, since their names are often identical."""

from stereolive.app.picker.dialog import CameraPicker

__all__ = ["CameraPicker"]
