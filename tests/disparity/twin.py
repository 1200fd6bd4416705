"""The kernels again, in slow and obvious NumPy, on unpadded arrays with disparity ascending."""

import cv2
import numpy as np

from stereolive.disparity import energy, gabor
from stereolive.disparity.variants import cell_response


def grey(image):
    return (image.astype(int) @ [29, 150, 77]) // 16


def cell_colours(image):
    even = np.pad(image.astype(int), ((0, len(image) % 2), (0, image.shape[1] % 2), (0, 0)), "edge")
    return (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) // 4


def responses(picture, taps, eye):
    """(8, height, width + 1), for fields shifted by the same whole or part row everywhere."""
    steps = int(np.floor((eye[gabor.SHIFT] + 0.5) * gabor.PHASES + 0.5))
    rows, phase = divmod(steps, gabor.PHASES)
    height, width = picture.shape
    padded = np.pad(picture.astype(float), 12, "edge")
    linear = []
    for down, (even, odd) in zip(taps[0][phase], taps[1], strict=True):
        for along in (np.r_[even[:0:-1], even], np.r_[-odd[:0:-1], 0, odd[1:]]):
            filtered = cv2.filter2D(padded, -1, np.outer(down, along).astype(float))
            linear.append(filtered[12 + rows : 12 + rows + height, 12 : 13 + width])
    pools = (
        (np.array(linear[:6]), eye[gabor.FINE_FLOOR], gabor.FULL_RESPONSE),
        (np.array(linear[6:]), eye[gabor.COARSE_FLOOR], gabor.FULL_RESPONSE * gabor.COARSE_WEIGHT),
    )
    scaled = []
    for pool, floor, full in pools:
        power = (pool**2).sum(axis=0)
        scaled.append(full * pool / np.sqrt(np.maximum(eye[gabor.NORMALISE] * power + floor**2, power)))
    return np.floor(np.concatenate(scaled) + 0.5)


def _mean_up(a, b):
    return (a + b + 1) // 2


def costs(left, right, low_px, high_px, variant="normalised"):
    """(rows, cells, disparities) from two eyes' `responses`."""
    height, width = left.shape[1], left.shape[2] - 1
    y, x, d = np.ix_(range(0, height, 2), range(0, width, 2), range(low_px, high_px + 1))
    seen = (x - d >= 0) & (x - d < width)
    total = 0
    for step in (0, 1):
        rows = np.minimum(y + step, height - 1)
        own, partner = left[:, rows, x + step], right[:, rows, np.clip(x + step - d, 0, width - 1)]
        excitatory, suppressive = ((own + partner) ** 2).sum(axis=0), ((own - partner) ** 2).sum(axis=0)
        if variant == "normalised":
            total = total + np.minimum(suppressive / 2, energy.SATURATION)
        else:
            total = total + cell_response(
                variant, *np.array([excitatory, suppressive]) / energy.LINEAR_RMS**2
            )
    if variant == "normalised":
        cost = total // 2**energy.COST_SHIFT
    else:
        strongest = np.maximum((total * seen).max(axis=2, keepdims=True), 1e-3)
        cost = np.floor(energy.MAX_COST * (1 - total / strongest) + 0.5)
    cost = np.pad(np.where(seen, cost, energy.UNSEEN_COST).astype(int), ((1, 1), (1, 1), (0, 0)), "edge")
    cost = _mean_up(_mean_up(cost[:-2], cost[2:]), cost[1:-1])
    return _mean_up(_mean_up(cost[:, :-2], cost[:, 2:]), cost[:, 1:-1])


def _support_from_above(cost, colours, prices):
    step, flat_jump, edge_jump, halving = prices
    support = np.zeros_like(cost)
    for row in range(1, len(cost)):
        path = support[row - 1] + cost[row - 1]
        path = np.pad(path - path.min(axis=1, keepdims=True), ((0, 0), (1, 1)), constant_values=999)
        edge = np.abs(colours[row] - colours[row - 1]).max(axis=1, keepdims=True).astype(np.float32)
        jump = np.maximum(flat_jump * halving / (edge + halving), edge_jump).astype(int)
        stepped = np.minimum(path[:, :-2], path[:, 2:]) + int(step)
        support[row] = np.minimum(np.minimum(path[:, 1:-1], stepped), jump)
    return support


def pooled(cost, colours, prices):
    total = cost.copy()
    for turns in range(4):
        support = _support_from_above(np.rot90(cost, turns), np.rot90(colours, turns), prices)
        total += np.rot90(support, -turns)
    return np.minimum(total, 255)


def winners(total):
    """Ties go to the nearest."""
    return total.shape[2] - 1 - total[..., ::-1].argmin(axis=2)


def vote(disparity, colours, reach, likeness, least):
    out = np.empty(disparity.shape)
    for y, x in np.ndindex(disparity.shape):
        at = np.ix_(
            *(np.clip([c - reach, c, c + reach], 0, n - 1) for c, n in zip((y, x), out.shape, strict=True))
        )
        values = disparity[at].ravel()
        weights = np.maximum(likeness - np.abs(colours[at] - colours[y, x]).sum(axis=2), least).ravel()
        order = np.argsort(values)
        median = values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]
        out[y, x] = np.average(values, weights=weights * (np.abs(values - median) <= 48))
    return out
