"""One camera's lens and sensor."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import cv2
import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import MAX_FRAME_PIXELS, Floats, Image

type Size = tuple[int, int]  # (width, height)
type LensModel = Literal["pinhole", "fisheye"]

TERM_COUNTS = {"pinhole": (4, 5, 8, 12, 14), "fisheye": (4,)}
LARGEST_NUMBER = 1e12  # far above any real entry, far below overflow in products of them
ASPECT_TOLERANCE = 0.01


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def resizing(across: float, down: float) -> Floats:
    """The homography of a resize. Pixel centres are whole numbers, so edges lie at -0.5."""
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def pinhole_matrix(fx: float, fy: float, cx: float, cy: float) -> Floats:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)


def checked_array(values: Any, what: str, shape: tuple[int, ...] = (-1,)) -> Floats:
    """A read-only float copy of `values` with this shape, all finite."""
    array = np.array(values, float)
    if -1 not in shape and array.size != np.prod(shape):
        hint = " (a decimal comma splits a number: write 0.5, not 0,5)" if array.size > np.prod(shape) else ""
        raise CalibrationError(f"{what} has {array.size} numbers where {np.prod(shape)} are needed{hint}")
    if not np.isfinite(array).all():
        raise CalibrationError(f"{what} holds a number that is not finite (NaN or infinity)")
    if (np.abs(array) > LARGEST_NUMBER).any():
        raise CalibrationError(f"{what} holds an impossibly large number")
    array.flags.writeable = False
    return array.reshape(shape)


@dataclass(frozen=True, eq=False)
class Camera:
    """Intrinsics in OpenCV's conventions.

    Attributes
    ----------
    matrix : shape (3, 3)
    distortion : shape (n,)
        Pinhole: k1, k2, p1, p2 and up to ten more. Fisheye (equidistant): k1 to k4.
    size
        The frame that `matrix` refers to, or None where a file does not say.
    """

    matrix: Floats
    distortion: Floats
    size: Size | None = None
    model: LensModel = "pinhole"
    name: str = ""

    def __post_init__(self) -> None:
        matrix = checked_array(self.matrix, "the camera matrix", (3, 3))
        distortion = checked_array(self.distortion, "the distortion")
        if not np.allclose([matrix[1, 0], *matrix[2]], [0, 0, 0, 1]):
            raise CalibrationError("a camera matrix does not end in the row 0 0 1; it may be transposed")
        if min(matrix[0, 0], matrix[1, 1]) < 1:
            raise CalibrationError("a camera matrix has a focal length below one pixel")
        if self.model == "fisheye" and not distortion[4:].any():
            distortion = distortion[:4]  # some drivers pad to five
        if distortion.size not in TERM_COUNTS[self.model]:
            raise CalibrationError(f"a {self.model} lens cannot have {distortion.size} distortion terms")
        object.__setattr__(self, "matrix", matrix)
        object.__setattr__(self, "distortion", distortion)
        if self.size is not None:
            width, height = checked_array(self.size, "the image size", (2,))
            if min(width, height) < 1 or width * height > MAX_FRAME_PIXELS:
                raise CalibrationError(f"the image size {width:g}x{height:g} is impossible")
            object.__setattr__(self, "size", (round(width), round(height)))

    @classmethod
    def ideal(cls, size: Size, focal_px: float) -> Self:
        """No distortion, and the principal point in the middle."""
        return cls(
            pinhole_matrix(focal_px, focal_px, (size[0] - 1) / 2, (size[1] - 1) / 2), np.zeros(5), size
        )

    @property
    def focal_px(self) -> float:
        return float(self.matrix[0, 0] + self.matrix[1, 1]) / 2

    @property
    def distorts(self) -> bool:
        return self.model == "fisheye" or bool(self.distortion.any())

    def suits(self, size: Size) -> bool:
        """Whether such frames can be this camera's whole picture, as stored or with square pixels."""
        width, height = self.size or size
        stretch = size[0] * height / (size[1] * width)
        squaring = float(self.matrix[1, 1] / self.matrix[0, 0])
        return min(abs(stretch - 1), abs(stretch / squaring - 1)) < ASPECT_TOLERANCE

    def resized(self, size: Size) -> Self:
        """The same camera delivering frames of another size."""
        width, height = self.size or size
        return replace(self, matrix=resizing(size[0] / width, size[1] / height) @ self.matrix, size=size)

    def cropped(self, size: Size) -> Self:
        """The same camera delivering only the middle of its picture."""
        assert self.size
        matrix = self.matrix.copy()
        matrix[:2, 2] -= np.subtract(self.size, size) / 2
        return replace(self, matrix=matrix, size=size)

    def rays(self, points_px: Floats) -> Floats:
        """Directions (n, 3), with z = 1, of raw pixels (n, 2)."""
        undistort = cv2.fisheye.undistortPoints if self.model == "fisheye" else cv2.undistortPoints
        flat = undistort(np.array(points_px, float).reshape(-1, 1, 2), self.matrix, self.distortion)
        return np.column_stack([flat.reshape(-1, 2), np.ones(len(points_px))])
