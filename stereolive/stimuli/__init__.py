"""Scenes and patterns whose true disparity is known."""

from stereolive.stimuli.patterns import face_and_house, gratings, random_dots
from stereolive.stimuli.scenes import SCENES, Scene, scene

__all__ = ["SCENES", "Scene", "face_and_house", "gratings", "random_dots", "scene"]
