"""OpenCV's matrices under the names that people give them, in YAML, XML, JSON or npz. Ours is one."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Floats
from stereolive.rig.calibration import MM_PER_UNIT, Calibration
from stereolive.rig.camera import Camera, LensModel, Size
from stereolive.rig.files.document import Document, number, numbers, plain, words
from stereolive.rig.files.keys import gather
from stereolive.rig.files.parts import LENS_MODELS, ONE_CAMERA, lens_model, pose_from_rectification
from stereolive.rig.rectification import rotation_matrix

FORMAT_VERSION = 1
MAX_ALTERNATIVES = 16

_MEANINGS = {"K": "camera matrix", "D": "distortion", "R": "rectification", "P": "projection"}
# Tangential terms come from a slightly tilted lens: usually below the first, and in poor fits the second.
USUAL_TANGENTIAL, MAX_TANGENTIAL = 0.005, 0.03


def is_stereo(documents: list[Document]) -> bool:
    """Whether R, T and both camera matrices are here, whatever other formats' keys are too."""
    try:
        return {"k1", "k2", "rotation", "translation"} <= gather(documents).keys()
    except CalibrationError:
        return False  # a ROS message for each camera also has a K and an R


def read_opencv(documents: list[Document]) -> list[Calibration]:
    ours = next((document for document in documents if "stereolivecalibration" in document), None)
    if ours is not None:
        return _read_ours(ours)
    entries = gather(documents)
    if "k1" not in entries and sum("map" in key for document in documents for key in document) >= 4:
        raise CalibrationError("it holds remap tables, but not the camera matrices that they were made from")
    rig = _read_rig(entries)
    if _stated_lens(entries, 1) or not rig.left.distortion.size == rig.right.distortion.size == 4:
        return [rig]
    return _either_lens(rig, entries)


def _read_ours(document: Document) -> list[Calibration]:
    version = number(document, "stereolive_calibration")
    if version > FORMAT_VERSION:
        raise CalibrationError(f"it has format version {version:g}, which needs a newer stereolive")
    readings = []
    others = document.get("alternatives")
    for one in [document, *(others[:MAX_ALTERNATIVES] if isinstance(others, list) else [])]:
        if not isinstance(one, dict):
            raise CalibrationError("one of its alternatives is damaged")
        unit: Any = words(one, "units")
        if unit not in (*MM_PER_UNIT, "unknown"):
            raise CalibrationError(f"its units are {unit!r}, not mm, m or unknown")
        colour = bool(number(one, "colour")) if "colour" in one else None
        rig = replace(_read_rig(gather([one])), finished=bool(number(one, "finished", 0)))
        readings.append(replace(rig, unit=None if unit == "unknown" else unit, colour=colour))
    return readings


def _read_rig(entries: Document) -> Calibration:
    def matrix(name: str, index: int, *shape: int) -> Floats:
        side = "left" if index == 1 else "right"
        return numbers(entries, f"{name}{index}", shape, f"the {side} {_MEANINGS[name]} ({name}{index})")

    posed = {"rotation", "translation"} & entries.keys()
    if not {"k1", "k2", "d1", "d2"} & entries.keys():
        raise CalibrationError(
            "the camera matrices (K1 and K2, or M1 and M2) are missing; they may be in a second file"
            if posed
            else "it holds no camera matrices in any known format"
        )
    if not posed and not {"k1", "k2"} <= entries.keys():
        raise CalibrationError(ONE_CAMERA)
    left, right = (
        Camera(
            matrix("K", index, 3, 3),
            matrix("D", index, -1),
            _size(entries, index),
            _stated_lens(entries, index) or "pinhole",
            words(entries, f"name{index}"),
        )
        for index in (1, 2)
    )
    if posed:
        rotation = numbers(entries, "rotation", what="the rotation R")
        translation = numbers(entries, "translation", what="the translation T")
        return Calibration(
            left, right, rotation_matrix(rotation) if rotation.size == 3 else rotation, translation
        )
    if not {"r1", "r2", "p1", "p2"} <= entries.keys():
        raise CalibrationError(
            "the rotation R and translation T between the cameras are missing, so it describes each "
            "single camera but not the pair; they may be in another file"
        )
    turns, projections = ([matrix(name, i, 3, width) for i in (1, 2)] for name, width in (("R", 3), ("P", 4)))
    return Calibration(left, right, *pose_from_rectification(turns, projections))


def _stated_lens(entries: Document, index: int) -> LensModel | None:
    if name := words(entries, f"model{index}"):
        return lens_model(name)
    if plain(entries.get(f"fisheye{index}")) in ("1", "true"):
        return "fisheye"
    return "fisheye" if LENS_MODELS.get(plain(words(entries, f"kind{index}"))) == "fisheye" else None


def _size(entries: Document, index: int) -> Size | None:
    centre = numbers(entries, f"k{index}", (3, 3))[:2, 2]
    if {f"width{index}", f"height{index}"} <= entries.keys():
        size = np.array([number(entries, f"{side}{index}") for side in ("width", "height")])
    elif f"size{index}" in entries:
        size = numbers(entries, f"size{index}", what="the image size")[:2]
        # Some scripts store an array's shape, height first. The principal point tells which.
        if size.size == 2 and np.abs(size[::-1] - 2 * centre).sum() < np.abs(size - 2 * centre).sum():
            size = size[::-1]
    else:
        return None
    # One that leaves out the principal point is the size of something else, such as the board.
    return (size[0], size[1]) if size.size == 2 and (size > centre).all() else None


def _either_lens(pinhole: Calibration, entries: Document) -> list[Calibration]:
    """Both readings of four distortion terms, the likelier first. The scene has the last word."""
    lens: LensModel = "fisheye"
    fisheye = replace(
        pinhole, left=replace(pinhole.left, model=lens), right=replace(pinhole.right, model=lens)
    )
    tangential = np.abs([pinhole.left.distortion[2:], pinhole.right.distortion[2:]]).max()
    if tangential > MAX_TANGENTIAL:
        return [fisheye]
    likely_pinhole = _stored_as_pinhole(pinhole, entries)
    if likely_pinhole is None:
        likely_pinhole = tangential < USUAL_TANGENTIAL
    return [pinhole, fisheye] if likely_pinhole else [fisheye, pinhole]


def _stored_as_pinhole(rig: Calibration, entries: Document) -> bool | None:
    """Which of OpenCV's two rectifications gave the stored principal point; None if neither did."""
    if rig.left.size is None:
        return None
    lenses = rig.left.matrix, rig.left.distortion, rig.right.matrix, rig.right.distortion
    arguments: Any = *lenses, rig.left.size, rig.rotation, rig.translation.reshape(3, 1)
    try:
        stored_px = numbers(entries, "p1", (3, 4))[:2, 2]
        made = [lens.stereoRectify(*arguments, flags=cv2.CALIB_ZERO_DISPARITY) for lens in (cv2, cv2.fisheye)]
    except CalibrationError, cv2.error:
        return None
    as_pinhole_px, as_fisheye_px = (np.abs(one[2][:2, 2] - stored_px).max() for one in made)
    return bool(as_pinhole_px < as_fisheye_px) if min(as_pinhole_px, as_fisheye_px) < 1 else None
