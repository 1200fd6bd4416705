"""The scene as a coloured surface, drawn from any side without OpenGL."""

import math

import cv2
import numpy as np

from stereolive.compiled import kernel
from stereolive.frames import Floats, Image, Mask
from stereolive.render import palette
from stereolive.render.kernels.paint import stripe
from stereolive.render.picture import Picture, blank
from stereolive.render.scale import DepthScale, drawn_pixels, span_of
from stereolive.results import Result

ASSUMED_FIELD_DEG = 60.0
MAX_DEPTH_RATIO = 5.0  # farthest over nearest, where the rig leaves it open or the scene exceeds it
FACET_COUNT = 80_000
# An edge is a jump of this share of the distance, within these limits of disparity for each pixel across.
EDGE_SHARE, GENTLEST_EDGE, STEEPEST_SLOPE = 0.05, 0.35, 1.0
NEAREST = 0.2  # to the viewer, of what is drawn; this also bounds the size of a facet
STAND_OFF = 1.9  # from the pivot, which is 1 from the cameras: far enough for near things to stay in view


def draw_cloud(
    result: Result,
    yaw_deg: float = 0.0,
    pitch_deg: float = 0.0,
    zoom: float = 1.0,
    size: tuple[int, int] = (960, 720),
    scale: DepthScale | None = None,
    colours: Image | None = None,
) -> Picture:
    """What is `shown`, joined except across depth edges. At 0, 0, 1 it is seen from behind the left camera.

    Positive angles turn the scene as a drag to the right or downwards would. The surface wears the left
    picture, or `colours`, a BGR picture of the same size.
    """
    found, geometry, span = result.disparity, result.rectified.geometry, span_of(result, scale)
    height, width = found.valid.shape
    if geometry:
        focal_px, centre_px, offset_px = geometry.focal_px, geometry.centre_px, geometry.offset_px
    else:
        focal_px = width / 2 / math.tan(math.radians(ASSUMED_FIELD_DEG / 2))
        centre_px = (width - 1) / 2, (height - 1) / 2
        # Without a calibration, the disparity of the horizon is unknown.
        offset_px = max(span.width_px / (MAX_DEPTH_RATIO - 1), span.far_px) - span.far_px
    near_px = max(span.near_px + offset_px, 1.0)
    far_px = max(span.far_px + offset_px, near_px / MAX_DEPTH_RATIO)
    # Lengths are in units of the distance to the pivot, in the middle of the scene.
    pivot_px = far_px**0.68 * near_px**0.32
    yaw, pitch = np.radians([yaw_deg, pitch_deg])
    turn = cv2.Rodrigues(np.array([pitch, 0, 0]))[0] @ cv2.Rodrigues(np.array([0, -yaw, 0]))[0]
    lens_px = 0.72 * STAND_OFF * zoom * min(size[0] / width, size[1] / height) * focal_px
    # From (column, row, disparity, 1) to the homogeneous place in space, about the pivot.
    lift = np.array(
        [
            [1, 0, 0, -centre_px[0]],
            [0, 1, 0, -centre_px[1]],
            [0, 0, -focal_px / pivot_px, focal_px * (1 - offset_px / pivot_px)],
        ]
    )
    weight = np.array([0, 0, 1, offset_px]) * focal_px / pivot_px
    seen = turn @ lift + np.outer([0, 0, STAND_OFF], weight)
    screen = np.array([[lens_px, 0, size[0] / 2], [0, lens_px, size[1] / 2], [0, 0, 1]])
    image, completion = blank(size), result.settings.disparity.completion
    drawn, colours = drawn_pixels(found, completion), result.left if colours is None else colours
    if completion == "marked":
        stripe(colours := colours.copy(), found.shown > found.valid, palette.COMPLETED)
    _fill_facets(
        np.ascontiguousarray(found.disparity_px, np.float32),
        np.ascontiguousarray(drawn),
        np.ascontiguousarray(colours),
        max(1, round(math.sqrt(width * height / FACET_COUNT))),
        np.vstack([screen @ seen, weight]).astype(np.float32),
        np.zeros(image.shape[:2], np.float32),
        image,
    )
    if not drawn.any():
        return Picture(image, note="Nothing measured")
    return Picture(
        image, note="" if geometry else "Not to scale: true shape needs a calibration and baseline"
    )


@kernel
def _fill_facets(
    disparity_px: Floats,
    shown: Mask,
    colours: Image,
    stride: int,
    camera: Floats,
    nearness: Floats,
    image: Image,
) -> None:
    """Each square of `stride` pixels fills the box around its corners on the screen.

    Neighbours share corners, so no crack opens. A corner across an edge takes the square's own depth.
    """
    rows, columns = shown.shape
    height, width = nearness.shape
    least_px, most_px = np.float32(GENTLEST_EDGE * stride), np.float32(STEEPEST_SLOPE * stride)
    share_px = np.float32(EDGE_SHARE) / camera[3, 2]
    for row in range(0, rows, stride):
        below = min(row + stride, rows - 1)
        for column in range(0, columns, stride):
            own_px = disparity_px[row, column]
            weight = camera[3, 2] * own_px + camera[3, 3]
            if not (shown[row, column] and weight > 0):
                continue
            beside = min(column + stride, columns - 1)
            step_px = min(max(share_px * weight, least_px), most_px)
            left = top = np.float32(np.inf)
            right = bottom = -left
            near = np.float32(0)
            for corner in range(4):
                at = below if corner & 2 else row, beside if corner & 1 else column
                d = disparity_px[at]
                d = d if shown[at] and abs(d - own_px) <= step_px else own_px
                x, y = np.float32(column + stride * (corner & 1)), np.float32(row + stride * (corner >> 1))
                ahead = camera[2, 0] * x + camera[2, 1] * y + camera[2, 2] * d + camera[2, 3]
                inverse = np.float32(1) / max(ahead, np.float32(1e-6))
                u = (camera[0, 0] * x + camera[0, 1] * y + camera[0, 2] * d + camera[0, 3]) * inverse
                v = (camera[1, 0] * x + camera[1, 1] * y + camera[1, 2] * d + camera[1, 3]) * inverse
                left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
                near = max(near, weight * inverse)
            if not (near < 1 / NEAREST and right > 0 and left < width and bottom > 0 and top < height):
                continue
            first_u, last_u = int(np.maximum(left, 0)), int(np.minimum(right, width))
            first_v, last_v = int(np.maximum(top, 0)), int(np.minimum(bottom, height))
            across = np.float32(beside - column) / np.float32(max(1, last_u - first_u))
            down = np.float32(below - row) / np.float32(max(1, last_v - first_v))
            # Unsigned, which spares numba a test for negative indices at every pixel.
            for j in range(last_v - first_v):
                to_y, from_y = np.uint32(first_v + j), np.uint32(row + np.float32(j) * down)
                for i in range(last_u - first_u):
                    to_x, from_x = np.uint32(first_u + i), np.uint32(column + np.float32(i) * across)
                    if near > nearness[to_y, to_x]:
                        nearness[to_y, to_x] = near
                        for channel in range(3):
                            image[to_y, to_x, channel] = colours[from_y, from_x, channel]
