"""What a video says about itself: its length, which way is up, and how it holds two eyes."""

import math
import re
from dataclasses import dataclass
from typing import Self

import av
import cv2
import numpy as np
from av.video.stream import VideoStream

from stereolive.frames import Image
from stereolive.video.common import Lenses, Packing, pixel_aspect

# From FFmpeg's AVFrameSideDataType, AVStereo3DView and AVSphericalProjection.
VIEW_ID, RIGHT_VIEW, RECTILINEAR = 29, 2, 4
MAX_FIELD_DEG = 150  # wider is no flat picture
MATROSKA_MODES = {
    "left_right": Packing("sbs"),
    "right_left": Packing("sbs", right_first=True),
    "top_bottom": Packing("tb"),
    "bottom_top": Packing("tb", right_first=True),
}


@dataclass(frozen=True)
class Orientation:
    """The quarter turns and mirrorings of a display matrix."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Self:
        matrix = _side_data(frame, "DISPLAYMATRIX")
        if len(matrix) < 9:
            return cls()
        a, b, _, c, d = matrix[:5]  # x' = a x + c y, y' = b x + d y
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def upright(self, image: Image) -> Image:
        if self.transpose:
            image = cv2.transpose(image)
        if self.mirror_x or self.mirror_y:
            image = cv2.flip(image, -1 if self.mirror_x and self.mirror_y else int(self.mirror_x))
        return image


def stated_packing(stream: VideoStream, frame: av.VideoFrame) -> Packing | None:
    """From Matroska's stereo mode, MP4's st3d box or H.264's frame packing message."""
    mode = _tag(stream, "stereo_mode")
    if mode in MATROSKA_MODES:
        return MATROSKA_MODES[mode]
    described = _side_data(frame, "STEREO3D")  # FFmpeg's AVStereo3D: type, then flags
    if len(described) >= 2 and described[0] in (1, 2):
        return Packing("sbs" if described[0] == 1 else "tb", right_first=bool(described[1] & 1))
    return None


def is_one_of_several_views(frame: av.VideoFrame) -> bool:
    return any(kind.value == VIEW_ID for kind in frame.side_data.keys())  # noqa: SIM118


def is_right_view(frame: av.VideoFrame) -> bool:
    return _side_data(frame, "STEREO3D")[2:3] == [RIGHT_VIEW]


def stated_lenses(frame: av.VideoFrame) -> Lenses | None:
    """A spatial video's. Its disparity adjustment is advice to a headset, and is not in the pictures."""
    described = _side_data(frame, "STEREO3D")
    if len(described) < 9 or _side_data(frame, "SPHERICAL")[:1] not in ([], [RECTILINEAR]):
        return None
    baseline_um, field_deg = described[4], described[7] / (described[8] or math.inf)
    if not 1 <= field_deg <= MAX_FIELD_DEG:
        return None
    return Lenses(0.5 / math.tan(math.radians(field_deg) / 2), baseline_um / 1000 or None)


def stated_pixel_aspect(stream: VideoStream, orientation: Orientation) -> float:
    aspect = float(stream.sample_aspect_ratio or 1)
    packing = MATROSKA_MODES.get(_tag(stream, "stereo_mode"))
    if packing and aspect == (2 if packing.axis == "sbs" else 0.5):
        return 1.0  # FFmpeg derives this from the default display size, whether or not the eyes are squeezed
    return pixel_aspect(aspect, 1, turned=orientation.transpose)


def stated_duration_s(stream: VideoStream, first_s: float) -> float | None:
    """The picture's length by the file's header. The container's own would include longer sound."""
    container = stream.container
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base) - first_s  # FFmpeg fits `duration` to a cut file
    if "matroska" in container.format.name:
        if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", _tag(stream, "duration")):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]) - first_s
        whole = getattr(container, "duration", None)
        return whole / av.time_base - first_s if whole else None
    if not (stream.duration and stream.time_base):
        return None
    lost_s = 0.0 if stream.start_time is None else first_s - float(stream.start_time * stream.time_base)
    return float(stream.duration * stream.time_base) - max(0.0, lost_s)


def _tag(stream: VideoStream, name: str) -> str:
    return next((value.lower() for key, value in stream.metadata.items() if key.lower() == name), "")


def _side_data(frame: av.VideoFrame, name: str) -> list[int]:
    found = frame.side_data.get(name)
    return [] if found is None else np.frombuffer(bytes(found), np.int32).tolist()
