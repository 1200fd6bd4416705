"""A stereo rig's calibration."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from stereolive.errors import CalibrationError
from stereolive.frames import Floats, Image
from stereolive.rig.camera import Camera, Size, checked_array, size_of
from stereolive.rig.rectification import Rectification, rectify_rig
from stereolive.rig.sizing import likelier_size
from stereolive.rig.warp import Warp

MM_PER_UNIT = {"mm": 1.0, "m": 1000.0}


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two cameras and how they stand: ``x_right = rotation @ x_left + translation``, as in OpenCV.

    Attributes
    ----------
    unit
        Of `translation`; None where the file states none.
    name
        What messages call it, usually its file.
    colour
        Whether these cameras see colour, where a file describes both a grey and a colour pair.
    alternatives
        Other readings of the same file: other frame sizes, cameras or lens models.
    finished
        The maker has rectified the pictures for good, as in a spatial photo. What is left in their rows
        is no turn of a camera, so it must not move the distances.
    """

    left: Camera
    right: Camera
    rotation: Floats
    translation: Floats
    unit: Literal["mm", "m"] | None = None
    name: str = "The calibration"
    colour: bool | None = None
    alternatives: tuple[Calibration, ...] = ()
    finished: bool = False
    _warps: dict[Rectification, Warp] = field(default_factory=dict, init=False, repr=False)
    _rectifications: dict[tuple[Size, Size], Rectification] = field(
        default_factory=dict, init=False, repr=False
    )

    def __post_init__(self) -> None:
        rotation = checked_array(self.rotation, "the rotation R", (3, 3))
        translation = checked_array(self.translation, "the translation T", (3,))
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01) or np.linalg.det(rotation) < 0:
            raise CalibrationError("R is not a rotation matrix")
        baseline = np.linalg.norm(translation)
        if baseline < 1e-9:
            raise CalibrationError("the baseline is zero, so both cameras are in the same place")
        if rotation[2, 2] < 0.2 or abs(translation[2]) > 0.9 * baseline:
            raise CalibrationError("the cameras do not stand side by side, facing the same way")
        object.__setattr__(self, "rotation", rotation)
        object.__setattr__(self, "translation", translation)

    @classmethod
    def ideal(cls, size: Size, focal_px: float, baseline_mm: float) -> Self:
        """A rig whose frames are already rectified."""
        camera = Camera.ideal(size, focal_px)
        return cls(camera, camera, np.eye(3), np.array([-baseline_mm, 0, 0]), "mm")

    @property
    def baseline_mm(self) -> float | None:
        """The distance between the lenses, or None where the unit is unknown."""
        return float(np.linalg.norm(self.translation)) * MM_PER_UNIT[self.unit] if self.unit else None

    def exchanged(self) -> Self:
        """The same rig with its frames given in the other order."""
        back = self.rotation.T
        return replace(
            self, left=self.right, right=self.left, rotation=back, translation=-back @ self.translation
        )

    def rectify(self, left: Image, right: Image) -> tuple[Image, Image]:
        """Both frames with their rows in line, at the left frame's size.

        Disparities come out positive: if the calibration's first camera stands on the right, the
        views are returned in the other order.
        """
        rectification = self.readings_for(left, right)[0].rectification(size_of(left), size_of(right))
        if rectification not in self._warps:
            self._warps[rectification] = Warp(rectification)
        return self._warps[rectification].apply(left, right)

    def rectification(self, left_size: Size, right_size: Size) -> Rectification:
        """This reading's geometry, scaled to frames of these sizes."""
        sizes = left_size, right_size
        if sizes not in self._rectifications:
            cameras = self.left.resized(left_size), self.right.resized(right_size)
            rig = rectify_rig(*cameras, self.rotation, self.translation, self.baseline_mm)
            rig = replace(rig, finished=self.finished)
            own = (self.left.size or left_size, self.right.size or right_size) == sizes
            self._rectifications[sizes] = rig if own else replace(rig, sizing="scaled")
        return self._rectifications[sizes]

    def crops(self, size: Size) -> list[Rectification]:
        """The geometry if smaller frames are the middle of the calibrated ones, as they are or binned."""
        whole = self.left.size
        if whole is None or whole != self.right.size:
            return []
        windows = [(size[0] * binning, size[1] * binning) for binning in (1, 2)]
        rigs = (
            replace(self, left=self.left.cropped(window), right=self.right.cropped(window))
            for window in windows
            if window[0] < whole[0]
        )
        return [replace(rig.rectification(size, size), sizing="cropped") for rig in rigs]

    def suits(self, left_size: Size, right_size: Size) -> bool:
        """Whether this reading can apply to frames of these sizes."""
        return not self._why_unsuited(left_size, right_size)

    def readings_for(self, left: Image, right: Image) -> list[Calibration]:
        """The readings that can apply to these frames, the likeliest first."""
        sizes = size_of(left), size_of(right)
        every = [self, *self.alternatives]
        suited = [one for one in every if one.suits(*sizes)]
        if not suited:
            raise CalibrationError(self._why_unsuited(*sizes))
        suited = [one for one in suited if one.left.size == sizes[0]] or suited
        grey = left.ndim == 2 or not np.ptp(left[::16, ::16], axis=2).any()
        return sorted(suited, key=lambda one: one.colour == grey)

    def _why_unsuited(self, left_size: Size, right_size: Size) -> str:
        # Two principal points tell a size better than one.
        middle_px = (self.left.matrix[:2, 2] + self.right.matrix[:2, 2]) / 2
        for camera, size in ((self.left, left_size), (self.right, right_size)):
            frames = "{}x{}".format(*size)
            centre_px = middle_px if left_size == right_size else camera.matrix[:2, 2]
            if camera.size is None and (likelier := likelier_size(centre_px, size)):
                return (
                    f"{self.name} states no image size, and its principal point suits about "
                    f"{likelier[0]}x{likelier[1]}, not {frames} frames. Add the size that it was made at to "
                    "the file, as image_width and image_height."
                )
            if camera.size and not camera.suits(size):
                return (
                    f"{self.name} is for {camera.size[0]}x{camera.size[1]} frames, but these are {frames}, "
                    "which is another aspect ratio. Use the calibrated size and layout, or calibrate again "
                    "at this size."
                )
        return ""
