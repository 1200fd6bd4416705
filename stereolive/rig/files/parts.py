"""What several formats have in common."""

from typing import Any

import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Floats
from stereolive.rig.calibration import Calibration
from stereolive.rig.camera import Camera, LensModel, Size
from stereolive.rig.files.document import plain

ONE_CAMERA = "it describes a single camera, and a stereo rig needs both and how they stand"

LENS_MODELS: dict[str, LensModel] = {
    **dict.fromkeys(("pinhole", "plumbbob", "rationalpolynomial", "radtan", "radialtangential"), "pinhole"),
    **dict.fromkeys(("none", "standard", "opencv", "rational", "brown", "brownconrady"), "pinhole"),
    **dict.fromkeys(("opencvfisheye", "kb4"), "fisheye"),
    **dict.fromkeys(("fisheye", "equidistant", "equi", "kannalabrandt", "kannalabrandt8"), "fisheye"),
}


def lens_model(name: str) -> LensModel:
    if plain(name) not in LENS_MODELS:
        raise CalibrationError(
            f"its lens model {name!r} is neither pinhole (radtan) nor fisheye (equidistant)"
        )
    return LENS_MODELS[plain(name)]


def both(cameras: list[Any]) -> tuple[Any, Any]:
    if len(cameras) < 2:
        raise CalibrationError(ONE_CAMERA)
    if len(cameras) > 2:
        raise CalibrationError(f"it describes {len(cameras)} cameras where two are needed")
    return cameras[0], cameras[1]


def inverse(matrix: Floats, what: str) -> Floats:
    if abs(np.linalg.det(matrix)) < 1e-6:
        raise CalibrationError(f"{what} cannot be inverted, so it is empty or damaged")
    return np.linalg.inv(matrix)


def relative_pose(to_left: Floats, to_right: Floats) -> tuple[Floats, Floats]:
    """R and T from the 4x4 transforms that take a common frame to each camera."""
    pose = to_right @ inverse(to_left, "the first camera's pose")
    return pose[:3, :3], pose[:3, 3]


def rectified_shift(left: Floats, right: Floats) -> Floats:
    """The translation between two rectified cameras, from their 3x4 projections."""
    shifts = [inverse(one[:, :3], "a projection matrix") @ one[:, 3] for one in (left, right)]
    return shifts[1] - shifts[0]


def pose_from_rectification(turns: list[Floats], projections: list[Floats]) -> tuple[Floats, Floats]:
    """R and T from each camera's rectifying rotation and projection."""
    return turns[1].T @ turns[0], turns[1].T @ rectified_shift(*projections)


def already_rectified(left: Floats, right: Floats, baseline_m: float, size: Size | None) -> Calibration:
    """A rig from the 3x3 matrices of two rectified cameras."""
    cameras = Camera(left, np.zeros(5), size), Camera(right, np.zeros(5), size)
    return Calibration(*cameras, np.eye(3), np.array([-baseline_m, 0, 0]), "m")
