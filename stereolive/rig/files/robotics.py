"""ROS camera_info, Kalibr camera chains and EuRoC sensor files. All are in metres."""

import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Floats
from stereolive.rig.calibration import Calibration
from stereolive.rig.camera import Camera, pinhole_matrix
from stereolive.rig.files.document import Document, numbers, plain, words
from stereolive.rig.files.parts import both, inverse, lens_model, pose_from_rectification, relative_pose

# ROS trusts the square size that it is given. A longer baseline means that was not in metres.
MAX_ROS_BASELINE_M = 3
# Each field as the YAML file, ost.txt and a printed message spell it.
_ROS_KEYS = {
    "K": ("camera_matrix", "K"),
    "D": ("distortion_coefficients", "distortion", "D"),
    "R": ("rectification_matrix", "rectification", "R"),
    "P": ("projection_matrix", "projection", "P"),
    "width": ("image_width", "width"),
    "height": ("image_height", "height"),
}


def is_ros(document: Document) -> bool:
    named = {"projectionmatrix", "rectificationmatrix", "projection"} & document.keys()
    return bool(named) or {"k", "p", "distortionmodel"} <= document.keys()


def read_ros(documents: list[Document]) -> list[Calibration]:
    def field(document: Document, name: str, *shape: int) -> Floats:
        spellings = _ROS_KEYS[name]
        return numbers(
            document, next((key for key in spellings if plain(key) in document), spellings[0]), shape
        )

    # The reference camera is the one whose projection has no shift, whichever file came first.
    ordered = sorted(both(documents), key=lambda document: field(document, "P", 3, 4)[:, 3].any())
    projections = [field(document, "P", 3, 4) for document in ordered]
    if not projections[1][:, 3].any():
        raise CalibrationError("neither projection_matrix has a baseline: each camera was calibrated alone")
    left, right = (
        Camera(
            field(document, "K", 3, 3),
            distortion if (distortion := field(document, "D", -1)).size else np.zeros(4),
            (int(field(document, "width", 1)[0]), int(field(document, "height", 1)[0])),
            lens_model(words(document, "distortion_model") or "plumb_bob"),
            words(document, "camera_name"),
        )
        for document in ordered
    )
    turns = [field(document, "R", 3, 3) for document in ordered]
    rotation, translation = pose_from_rectification(turns, projections)
    in_metres = np.linalg.norm(translation) < MAX_ROS_BASELINE_M
    return [Calibration(left, right, rotation, translation, "m" if in_metres else None)]


def is_kalibr(document: Document) -> bool:
    cameras = document.get("cam0"), document.get("cam1")
    marks = {"intrinsics", "resolution", "distortioncoeffs"}
    return any(isinstance(one, dict) and ("cameramodel" in one or marks <= one.keys()) for one in cameras)


def read_kalibr(documents: list[Document]) -> list[Calibration]:
    found = [one[key] for one in documents for key in ("cam0", "cam1") if isinstance(one.get(key), dict)]
    first, second = both(found)
    if "tcncnm1" in second:
        to_cameras = np.eye(4), numbers(second, "T_cn_cnm1", (4, 4))
    elif "tcamimu" in second:
        to_cameras = numbers(first, "T_cam_imu", (4, 4)), numbers(second, "T_cam_imu", (4, 4))
    elif "timucam" in second:
        to_cameras = _inverted(first, "T_imu_cam"), _inverted(second, "T_imu_cam")
    else:
        raise CalibrationError("cam1 is missing its pose, T_cn_cnm1 or T_cam_imu")
    left, right = (_camera(one, "distortion_coeffs", "rostopic") for one in (first, second))
    return [Calibration(left, right, *relative_pose(*to_cameras), "m")]


def is_euroc(document: Document) -> bool:
    return "tbs" in document or "sensortype" in document


def read_euroc(documents: list[Document]) -> list[Calibration]:
    first, second = both(documents)
    left, right = (_camera(one, "distortion_coefficients", "comment") for one in (first, second))
    rig = Calibration(left, right, *relative_pose(_inverted(first, "T_BS"), _inverted(second, "T_BS")), "m")
    # The files' order says nothing about the frames', so take the order that the cameras stand in.
    return [rig.exchanged() if rig.translation[0] > 0 else rig]


def _inverted(document: Document, key: str) -> Floats:
    return inverse(numbers(document, key, (4, 4)), key)


def _camera(document: Document, distortion_key: str, name_key: str) -> Camera:
    projection = words(document, "camera_model") or "pinhole"
    if plain(projection) != "pinhole":
        raise CalibrationError(f"its camera model is {projection!r}, and only pinhole can be used")
    lens = words(document, "distortion_model") or "radtan"
    model = lens_model(lens)
    width, height = numbers(document, "resolution", (2,))
    return Camera(
        pinhole_matrix(*numbers(document, "intrinsics", (4,))),
        np.zeros(4) if plain(lens) == "none" else numbers(document, distortion_key),
        (width, height),
        model,
        words(document, name_key),
    )
