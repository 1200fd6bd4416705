"""Spreading the fusion grid's states over pixels, along object edges rather than region borders.

This is joint bilateral upsampling (Kopf et al., 2007) with disparity as the guide: a pixel takes its
state from the nearby regions that lie at its own depth.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from stereolive.compiled import inlined, kernel
from stereolive.frames import Floats, Image
from stereolive.results import Fusion, Result
from stereolive.rig.warp import Coverage

MAP_WIDTH_PX = 320
DEPTH_TOLERANCE = 1 / 320  # of the frame's width
REACH = 4  # regions a side
# An unknown region has no depth to compare, so it counts like one that is a few tolerances away.
UNKNOWN_WEIGHT = 0.05


@dataclass(frozen=True, eq=False)
class StateMap:
    """uint8 shares (255 is all) at a reduced size. What is neither fused nor double is unknown."""

    fused: Image
    double: Image
    off_fixation_px: Floats  # disparity from the fixated one, in this map's pixels


_SPREAD: WeakKeyDictionary[Result, StateMap] = WeakKeyDictionary()  # two views draw it


def spread_states(result: Result) -> StateMap:
    """What only one camera covers stays unknown."""
    if result not in _SPREAD:
        _SPREAD[result] = state_map(result.fusion, result.disparity.disparity_px, result.rectified.coverage)
    return _SPREAD[result]


def state_map(fusion: Fusion, disparity_px: Floats, coverage: Coverage | None = None) -> StateMap:
    width = disparity_px.shape[1]
    stride = max(1, round(width / MAP_WIDTH_PX))
    size = max(1, width // stride), max(1, len(disparity_px) // stride)
    guide: Floats = cv2.resize(disparity_px, size, interpolation=cv2.INTER_NEAREST)
    inside = coverage.both(guide) if coverage else None
    guide -= fusion.fixation_px
    fused, double = np.empty((2, *guide.shape), np.uint8)
    _spread(
        guide,
        np.ascontiguousarray(fusion.disparity_arcmin / fusion.arcmin_per_px, np.float32),
        np.ascontiguousarray(fusion.p_fused, np.float32),
        np.float32(1 / (DEPTH_TOLERANCE * width)),
        fused,
        double,
    )
    guide *= size[0] / width
    if inside is not None:
        fused, double = fused * inside, double * inside
    return StateMap(fused, double, guide)


def with_ghosts(states: StateMap) -> Image:
    """Where either eye shows something double: its place in the left view, and its copy's in the right."""
    both = states.double.copy()
    _add_ghosts(states.double, states.off_fixation_px, both)
    return both


@kernel
def _spread(guide: Floats, depth: Floats, p_fused: Floats, gain: float, fused: Image, double: Image) -> None:
    height, width = guide.shape
    rows, columns = depth.shape
    one = np.float32(1)
    # Each pixel's neighbouring regions, laid out along x so that the inner loop is plain vector code.
    near = np.zeros((rows, REACH, 4, width), np.float32)
    for x in range(width):
        place = (x + 0.5) * columns / width - 0.5
        for k in range(REACH):
            column = int(np.floor(place)) - 1 + k
            closeness = max(0.0, 1 - abs(column - place) / 2) ** 2
            column = min(max(column, 0), columns - 1)
            for row in range(rows):
                if np.isnan(depth[row, column]):
                    near[row, k, 3, x] = UNKNOWN_WEIGHT * closeness
                else:
                    near[row, k, 0, x] = depth[row, column]
                    near[row, k, 1, x] = closeness
                    near[row, k, 2, x] = p_fused[row, column]
    known, joined, unknown = np.empty((3, width), np.float32)
    for y in range(height):
        known[:], joined[:], unknown[:] = 0, 0, 1e-20
        place = (y + 0.5) * rows / height - 0.5
        for j in range(REACH):
            row = int(np.floor(place)) - 1 + j
            vertical = np.float32(max(0.0, 1 - abs(row - place) / 2) ** 2)
            row = min(max(row, 0), rows - 1)
            for k in range(REACH):
                for x in range(width):
                    apart = (guide[y, x] - near[row, k, 0, x]) * gain
                    falloff = one + apart * apart
                    weight = vertical * near[row, k, 1, x] / (falloff * falloff)
                    known[x] += weight
                    joined[x] += weight * near[row, k, 2, x]
                    unknown[x] += vertical * near[row, k, 3, x]
        for x in range(width):
            measured = np.float32(255) * _sharpened(known[x] / (known[x] + unknown[x]))
            share = _sharpened(joined[x] / (known[x] + np.float32(1e-20)))
            fused[y, x] = np.uint8(measured * share)
            double[y, x] = np.uint8(measured * (one - share))


@inlined
def _sharpened(share: float) -> float:
    """A steep ramp through one half: states are three, with only a soft edge between them."""
    return min(max(np.float32(3) * share - np.float32(1), np.float32(0)), np.float32(1))  # type: ignore[return-value]


@kernel
def _add_ghosts(double: Image, off_fixation_px: Floats, both: Image) -> None:
    height, width = double.shape
    for y in range(height):
        for x in range(width):
            place = x - off_fixation_px[y, x]
            if double[y, x] and 0 <= place < width - 1:
                for landed in (int(place), int(place) + 1):
                    both[y, landed] = max(both[y, landed], double[y, x])
