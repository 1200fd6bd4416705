"""Stereo pairs with exact disparity: a random room, through random cameras."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from stereolive.frames import Floats, Image, as_grey
from stereolive.stimuli.webcam import Webcam
from stereolive.training import textures
from stereolive.training.furniture import Room
from stereolive.training.textures import log_uniform
from stereolive.training.tracing import BOX, RAYS, Vector, find_surfaces, shade

HEIGHT, WIDTH = 384, 512
BATCH, PLAIN_BATCHES = 250, 18
_CORNERS = np.array([(*corner, 1) for corner in itertools.product((-1, 1), repeat=3)])


@dataclass(frozen=True, eq=False)
class Example:
    left: Image
    right: Image
    truth_px: Floats  # NaN where the pair holds no answer
    low_px: int
    high_px: int


def _trace(solids: Floats, sheets: Floats, eye_m: float, lens: Vector) -> tuple[Floats, Floats]:
    """Each ray's depth and solid."""
    frames = np.concatenate([solids["to_unit"], np.tile([0, 0, 0, 1], (len(solids), 1, 1))], axis=1)
    x, y, z, _ = (np.linalg.inv(frames) @ _CORNERS.T).swapaxes(0, 1)
    at = np.array([x - eye_m, y]) / np.maximum(z, 1e-3) * lens[0] + np.reshape(lens[1:], (2, 1, 1))
    bounds = np.r_[at.min(axis=2) - 1, at.max(axis=2) + 2].T
    bounds[z.min(axis=1) < 0.02] = 0, 0, WIDTH, HEIGHT
    bounds = (bounds.clip(0, (WIDTH, HEIGHT) * 2) * (z.max(axis=1, keepdims=True) > 0)).astype(np.int64)
    depth_m = np.full((HEIGHT, WIDTH, len(RAYS)), 1e3, np.float32)
    which = np.zeros(depth_m.shape, np.int16)
    find_surfaces(solids, np.ascontiguousarray(bounds), sheets, eye_m, lens, depth_m, which)
    return depth_m, which


def _populate(rng: Generator, sheets: Floats, lens: Vector, tricky: bool) -> tuple[Floats, Floats]:
    """The solids and the light of a room, a heap of things, a stereogram or a repeating wall."""
    room, kind = Room(rng, WIDTH / 2 / lens[0]), rng.random()
    kind *= 0.08 if tricky and rng.random() < 0.6 else 1
    wall_m = _trace(np.array(room.solids), sheets, 0.0, lens)[0][..., 0]
    backdrop, bare = len(room.solids), tricky and kind < 0.08 and rng.random() < 0.5
    if kind < 0.3:  # a backdrop
        paint, distance_m = room.paint(), float(np.percentile(wall_m, rng.uniform(1, 30)))
        if kind < 0.04:
            paint["sheets"][0] = textures.pick(rng, int(rng.choice([textures.TILES, textures.STRIPES])))
            paint["strengths"][:2] = 0.8, log_uniform(rng, 0.001, 0.05)
            paint["laid"][0, :, :2] = np.eye(2) * rng.uniform(0.6, 1.1)
        turn = cv2.Rodrigues(rng.normal(0, rng.choice([0.01, 0.3]), 3))[0]
        room.put(BOX, paint, np.array([0, 0, distance_m]), (50, 50, 0.01), turn)
        wall_m = np.minimum(wall_m, distance_m)
        if kind > 0.15:  # with a table before it, seen at a glancing angle
            table_m = np.array([0, rng.uniform(0.35, 0.9) * HEIGHT / 2 / lens[0], 1]) * distance_m
            room.put(
                BOX, room.paint(), table_m, (50, 0.001, 50), cv2.Rodrigues(rng.normal(0, (0.1, 0, 0.02)))[0]
            )

    def before_wall(nearness: float) -> Floats:
        x, y = rng.integers(WIDTH), int(HEIGHT * rng.random() ** 0.75)
        return np.array([(x - lens[1]) / lens[0], (y - lens[2]) / lens[0], 1]) * wall_m[y, x] * nearness

    depth = rng.uniform(0.15, 0.7)
    for _ in range(int(log_uniform(rng, 8, 60) if 0.08 < kind < 0.4 else log_uniform(rng, 1, 30)) - 1):
        room.clutter(before_wall(1 - depth * rng.random() ** 1.5))
    for _ in range(rng.choice(3, p=(0.78, 0.17, 0.05))):
        room.fence(before_wall(rng.uniform(0.6, 0.95)))
    for _ in range(rng.choice(4, p=(0.5, 0.25, 0.17, 0.08))):
        palm_m = before_wall(1)
        room.visitor(palm_m * min(0.7, log_uniform(rng, 0.35, 1.3) / palm_m[2]))
    solids = np.array(room.solids[backdrop : backdrop + 1] if bare else room.solids)
    if bare:
        room.light["ambient"], room.light["shadow"], solids["gloss"] = 1, 0, 0
        solids["strengths"][:, 1] *= rng.random() < 0.5
    if 0.04 < kind < 0.08:
        solids["colour"], solids["gloss"], solids["strengths"][:, :2] = 128, 0, (1, 0)
        solids["sheets"][:, 0], solids["laid"][:, 0, :, :2] = textures.pick(rng, textures.DOTS), np.eye(2)
        room.light["ambient"], room.light["shadow"] = 1, 0
    return solids, room.light


def _render(rng: Generator, sheets: Floats, tricky: bool) -> tuple[list[Floats], list[Floats]]:
    """Each eye's picture, and each one's disparities."""
    focal_px = WIDTH * log_uniform(rng, 0.55, 1.6)
    left_lens = focal_px, (WIDTH - 1) / 2, (HEIGHT - 1) / 2
    solids, light = _populate(rng, sheets, left_lens, tricky)
    left_rays = _trace(solids, sheets, 0.0, left_lens)
    nearest_px = log_uniform(rng, 12, 190) if rng.random() < 0.5 else rng.uniform(40, 85)
    near_m, far_m = np.percentile(left_rays[0][::8, ::8], (2, 98)).tolist()
    vergence_px = 0.0
    if rng.random() < 0.3:  # cameras far apart and turned in, which deepens a shallow scene
        nearest_px /= max(1 - near_m / far_m * rng.random(), 0.35)
        vergence_px = nearest_px * near_m / far_m * rng.uniform(0.4, 1.15)
    baseline_m = nearest_px * near_m / focal_px
    right_lens = focal_px, left_lens[1] + vergence_px, left_lens[2]
    pictures, truths_px = [], []
    for eye_m, lens in ((0.0, left_lens), (baseline_m, right_lens)):
        depth_m, which = _trace(solids, sheets, eye_m, lens) if eye_m else left_rays
        pictures.append(np.zeros((HEIGHT, WIDTH, 3), np.float32))
        shade(solids, sheets, light, eye_m, lens, depth_m, which, left_lens, left_rays[0], pictures[-1])
        truths_px.append(baseline_m * focal_px / np.sort(depth_m)[..., 1] - vergence_px)
    return pictures, truths_px


def _cameras(rng: Generator) -> tuple[Webcam, Webcam]:
    kind = rng.random()
    if kind < 0.38:  # a good camera, or many frames averaged
        left = Webcam(
            blur_px=rng.uniform(0.2, 0.6), noise=log_uniform(rng, 0.3, 2), grain_px=rng.uniform(0.2, 0.6)
        )
    else:
        noise = rng.uniform(1.5, 5.5)
        left = Webcam(
            blur_px=rng.uniform(0.7, 1.3) if kind < 0.82 else rng.uniform(0.2, 0.8),
            noise=noise,
            grain_px=rng.uniform(0.5, 0.9) if kind < 0.82 else 0.3,
            denoising=rng.uniform(3, 8) * noise * (kind < 0.75),
            sharpening=rng.uniform(0, 1.2) * (rng.random() < 0.2),
            jpeg_quality=int(rng.integers(60, 92)) if rng.random() < 0.85 else None,
        )
    left = replace(left, gain=log_uniform(rng, 0.5, 1.3), gamma=log_uniform(rng, 0.7, 1.3))
    unlike = 0.25 if kind < 0.3 else 1
    right = replace(
        left,
        row_error_px=unlike * rng.normal(0, 0.5),
        blur_px=left.blur_px + unlike * rng.exponential(0.3),
        gain=left.gain * np.exp(unlike * rng.normal(0, 0.2)),
        gamma=left.gamma * np.exp(unlike * rng.normal(0, 0.08)),
    )
    return (left, right) if rng.random() < 0.7 else (right, left)


def _spoil(rng: Generator, left: Floats, right: Floats, tricky: bool) -> tuple[Floats, Floats]:
    """A pair that holds no depth: unrelated, with a lens covered, anticorrelated or blank."""
    blank = np.full_like(left, log_uniform(rng, 3, 200))
    unrelated = left, right[:: rng.choice([-1, 1]), ::-1]
    kinds = (unrelated, unrelated, (left, right[::-1]), (left, blank), (blank, right), (blank, blank))
    spoiled = (*kinds, *[(left, 255 - right)] * (3 if tricky else 1))
    return spoiled[rng.integers(len(spoiled))]


def examples(rng: Generator, *, tricky: bool) -> Iterator[Example]:
    """For ever. Each room is filmed as it is, and in a mirror with the eyes exchanged.

    `tricky` makes most of them stereograms, repeating walls, or pairs that hold no depth.
    """
    sheets = textures.make_textures(rng)
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    while True:
        pictures, truths_px = _render(rng, sheets, tricky)
        for way in (1, -1):
            up = -1 if rng.random() < 0.08 else 1
            left, right = (picture[::up, ::way] for picture in pictures[::way])
            truth_px = truths_px[::way][0][::up, ::way]
            far_px, near_px = np.percentile(truth_px[::4, ::4], (0.1, 99.7))
            low_px = min(int(far_px) - 2, 0) if rng.random() < 0.6 else int(far_px - rng.uniform(1, 40))
            needed = int(near_px) - low_px + int(rng.integers(2, 20))
            count = min(max(needed, int(rng.choice([0, 0, 64, 128, 128, 256]))), 256)
            if rng.random() < (0.5 if tricky else 0.04):
                (left, right), truth_px = _spoil(rng, left, right, tricky), np.full_like(truth_px, np.nan)
                count = int(log_uniform(rng, 8, 130)) if tricky else count
            views, grey, falloff = [], rng.random() < 0.25, rng.uniform(0, 1.2) * (rng.random() < 0.4)
            for view, camera in zip((left, right), _cameras(rng), strict=True):
                corner = ((x - rng.normal(WIDTH / 2, 15)) ** 2 + (y - HEIGHT / 2) ** 2) / WIDTH**2
                lit = view * (1 - falloff * corner[..., None]).astype(np.float32)
                lit *= rng.normal(1, 0.015, 3).astype(np.float32)
                filmed = camera.film(as_grey(lit) if grey else lit, rng)
                views.append(cv2.cvtColor(filmed, cv2.COLOR_GRAY2BGR) if grey else filmed)
            yield Example(views[0], views[1], truth_px, low_px, low_px + count - 1)


def kept_examples(folder: Path, batch: int) -> Iterator[Example]:
    """One numbered batch, rendered once and then read from `folder`."""
    path = folder / f"rooms-{batch:03}.npz"
    if not path.exists():
        made = list(
            itertools.islice(examples(np.random.default_rng(batch), tricky=batch >= PLAIN_BATCHES), BATCH)
        )
        arrays = {
            field.name: np.array([getattr(each, field.name) for each in made]) for field in fields(Example)
        }
        with path.with_suffix(".part").open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        path.with_suffix(".part").rename(path)
    with np.load(path) as kept:
        for left, right, truth_px, low_px, high_px in zip(*kept.values(), strict=True):
            yield Example(left, right, truth_px, int(low_px), int(high_px))
