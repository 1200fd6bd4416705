"""Fitting one lens model to board shots, with OpenCV's solvers."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from stereolive.frames import Floats
from stereolive.rig.board.pattern import Board, BoardShot
from stereolive.rig.calibration import Calibration
from stereolive.rig.camera import Camera, LensModel, Size, pinhole_matrix

STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-6
# OpenCV 5.0 has these flags only here, and not in cv2.fisheye.
FISHEYE_FLAGS = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
IDEAL = np.eye(3)


@dataclass(frozen=True)
class Lens:
    name: str
    model: LensModel
    terms: int  # the length of the distortion vector
    flags: int


# From the fewest free terms to the most.
PLAIN = Lens("pinhole, 2 terms", "pinhole", 5, cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST)
FISHEYE = Lens("fisheye, 2 terms", "fisheye", 4, cv2.CALIB_FIX_K3 | cv2.CALIB_FIX_K4)
LENSES = (
    PLAIN,
    FISHEYE,
    Lens("pinhole, 5 terms", "pinhole", 5, 0),
    Lens("fisheye, 4 terms", "fisheye", 4, 0),
    Lens("pinhole, 8 terms", "pinhole", 8, cv2.CALIB_RATIONAL_MODEL),
)


def first_guess(objects: Sequence[Floats], points: Sequence[Floats], size: Size) -> Camera:
    """The solvers can stall without one."""
    focal_px = float(np.diag(cv2.initCameraMatrix2D(objects, points, size))[:2].mean())
    plausible = 0.2 * max(size) < focal_px < 5 * max(size)
    return Camera.ideal(size, focal_px if plausible else max(size))


def fit_camera(lens: Lens, objects: Sequence[Floats], points: Sequence[Floats], seed: Camera) -> Camera:
    assert seed.size
    matrix, distortion = _start(lens, seed)
    if lens.model == "fisheye":
        rows = [[array[None].astype(float) for array in arrays] for arrays in (objects, points)]
        flags = lens.flags | FISHEYE_FLAGS
        found = cv2.fisheye.calibrate(
            rows[0], rows[1], seed.size, matrix, distortion, flags=flags, criteria=STOP
        )
    else:
        flags = lens.flags | cv2.CALIB_USE_INTRINSIC_GUESS
        found = cv2.calibrateCamera(
            objects, points, seed.size, matrix, distortion, flags=flags, criteria=STOP
        )
    return _camera(lens, found[1], found[2], seed)


def fit_rig(lens: Lens, board: Board, shots: Sequence[BoardShot], seeds: Sequence[Camera]) -> Calibration:
    """Both lenses and the pose between them, starting from cameras that were fitted alone."""
    objects = [board.points(shot.ids) for shot in shots]
    eyes = [shot.left for shot in shots], [shot.right for shot in shots]
    assert seeds[0].size
    if lens.model == "fisheye":
        # OpenCV's fisheye stereo solver needs every corner in every shot, and takes seconds.
        cameras = [fit_camera(lens, objects, points, seed) for points, seed in zip(eyes, seeds, strict=True)]
        flat = [
            [_flattened(camera, points) for points in eye] for camera, eye in zip(cameras, eyes, strict=True)
        ]
        fixed = [
            array
            for camera in cameras
            for array in (pinhole_matrix(camera.focal_px, camera.focal_px, 0, 0), np.zeros(5))
        ]
        flags = cv2.CALIB_FIX_INTRINSIC
        found = cv2.stereoCalibrate(objects, *flat, *fixed, seeds[0].size, flags=flags, criteria=STOP)  # type: ignore[call-overload]
    else:
        starts = *_start(lens, seeds[0]), *_start(lens, seeds[1])
        flags = lens.flags | cv2.CALIB_USE_INTRINSIC_GUESS
        found = cv2.stereoCalibrate(objects, *eyes, *starts, seeds[0].size, flags=flags, criteria=STOP)
        cameras = [_camera(lens, *found[1:3], seeds[0]), _camera(lens, *found[3:5], seeds[1])]
    return Calibration(cameras[0], cameras[1], found[5], found[6], "mm" if board.square_mm else None)


def board_pose(camera: Camera, objects: Floats, points_px: Floats) -> tuple[Floats, Floats]:
    """The rotation (3, 3) and translation (3,) that take the board into the camera's frame."""
    rays = np.ascontiguousarray(camera.rays(points_px)[:, :2])
    _, turn, shift = cv2.solvePnP(objects.astype(float), rays, IDEAL, np.zeros(5))
    return cv2.Rodrigues(turn)[0], shift.ravel()


def project(camera: Camera, points: Floats) -> Floats:
    """Raw pixels (n, 2) of points (n, 3) in the camera's frame."""
    still, points = np.zeros((3, 1)), np.ascontiguousarray(points, float)[None]
    solver = cv2.fisheye.projectPoints if camera.model == "fisheye" else cv2.projectPoints
    return solver(points, still, still, camera.matrix, camera.distortion)[0].reshape(-1, 2)


def miss_px(camera: Camera, points: Floats, seen_px: Floats) -> float:
    """The RMS distance between where points should appear and where they were seen."""
    miss = float(np.sqrt(np.mean(np.sum((project(camera, points) - seen_px) ** 2, axis=1))))
    return miss if np.isfinite(miss) else 1e9


def row_errors_px(calibration: Calibration, shots: Sequence[BoardShot]) -> Floats:
    """Each shot's mean absolute difference in row between the eyes, at the cameras' own focal length."""
    assert calibration.left.size
    assert calibration.right.size
    rig = calibration.rectification(calibration.left.size, calibration.right.size)
    first, second = (rig.right, rig.left) if rig.exchanged else (rig.left, rig.right)
    unshrink = calibration.left.focal_px / float(rig.left.matrix[0, 0])
    return unshrink * np.array(
        [np.abs(first.rectify_points(v.left) - second.rectify_points(v.right))[:, 1].mean() for v in shots]
    )


def folds_back(camera: Camera) -> bool:
    """Whether the distortion turns round inside the rectified view, which would mirror its corners."""
    assert camera.size
    reach = np.linspace(0, 1, 60)[:, None] * np.array(camera.size) / 2 / camera.focal_px
    landed_px = project(camera, np.column_stack([reach, np.ones(len(reach))]))
    return not (np.diff(landed_px, axis=0) > 0).all()


def _start(lens: Lens, seed: Camera) -> tuple[Floats, Floats]:
    distortion = np.zeros(lens.terms)
    if seed.model == lens.model:
        distortion[: seed.distortion.size] = seed.distortion
    return seed.matrix.copy(), distortion


def _camera(lens: Lens, matrix: Floats, distortion: Floats, seed: Camera) -> Camera:
    return Camera(matrix, distortion.ravel()[: lens.terms], seed.size, lens.model, seed.name)


def _flattened(camera: Camera, points_px: Floats) -> Floats:
    return (camera.rays(points_px)[:, :2] * camera.focal_px).astype(np.float32)
