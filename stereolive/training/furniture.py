"""Random rooms, with furniture, clutter and visitors. A room's frame has y down and its floor at y = 0."""

import itertools

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from stereolive.frames import Floats
from stereolive.training import textures
from stereolive.training.textures import log_uniform, pick
from stereolive.training.tracing import BALL, BOX, LIGHT, ROD, SOLID

_MARKINGS = {
    textures.LEAVES: 0.25,
    textures.POSTERS: 0.24,
    textures.GRAIN: 0.14,
    textures.FOLDS: 0.12,
    textures.PRINT: 0.08,
    textures.STRIPES: 0.07,
    textures.TILES: 0.08,
    textures.DOTS: 0.02,
}


def _turn(turn_rad: ArrayLike) -> Floats:
    return cv2.Rodrigues(np.asarray(turn_rad, float))[0]


class Room:
    """`solids` and `light` are in the left camera's frame. `spread` is half its view's width at 1 m."""

    def __init__(self, rng: Generator, spread: float) -> None:
        self.rng, self.spread = rng, spread
        self.solids: list[Floats] = []
        self._plain = rng.uniform(0, 1)
        self._palette = rng.uniform(30, 235, (4, 1)) * rng.normal(1, log_uniform(rng, 0.02, 0.3), (4, 3))
        half_m = np.array([log_uniform(rng, 1, 4), rng.uniform(1.2, 1.8), log_uniform(rng, 1.2, 4)])
        if rng.random() < 0.1:  # a hall or a street
            half_m *= (2.5, 5, 7)
        pitch = np.radians(rng.normal(-8, 13))
        yaw = rng.normal(0, 0.1) if rng.random() < 0.4 else rng.uniform(-0.9, 0.9)
        self._to_camera = _turn([0, 0, rng.normal(0, 0.04)]) @ _turn([-pitch, 0, 0]) @ _turn([0, yaw, 0])
        self._eye_m = np.array([rng.uniform(-0.6, 0.6), 0, rng.uniform(-0.9, 0)]) * half_m
        self._eye_m[1] = -rng.uniform(0.4, 1.7)
        lamp_m = self._to_camera @ (rng.uniform((-0.9, -1.8, -1), (0.9, -1, 0.5)) * half_m - self._eye_m)
        lighting = (lamp_m, rng.uniform(0.2, 0.8), rng.uniform(0, 0.8), half_m[2] * rng.uniform(1, 4))
        self.light = np.array([lighting], LIGHT)
        self._build_walls(half_m)
        for _ in range(rng.integers(0, 12)):
            self._furnish(half_m)

    def paint(self, plain: float | None = None) -> Floats:
        """A solid with no shape yet. Most take one of the room's few colours, so neighbours look alike."""
        rng, solid = self.rng, np.zeros((), SOLID)
        own = log_uniform(rng, 15, 300) ** 0.5 * 15 * rng.normal(1, log_uniform(rng, 0.02, 0.5), 3)
        shared = self._palette[rng.integers(4)] * rng.normal(1, 0.12)
        solid["colour"] = (shared if rng.random() < 0.55 else own).clip(3) * (
            0.15 if rng.random() < 0.06 else 1
        )
        bare = rng.random() < (self._plain if plain is None else plain)
        marking = textures.CLOUDS if bare else int(rng.choice(list(_MARKINGS), p=list(_MARKINGS.values())))
        solid["sheets"] = pick(rng, marking), pick(rng, textures.GRAIN), pick(rng, textures.CLOUDS)
        grain = log_uniform(rng, 0.004, 0.1) if bare else log_uniform(rng, 0.015, 0.4)
        solid["strengths"] = log_uniform(rng, 0.02, 0.4) if bare else rng.uniform(0.1, 1), grain, -1
        for laid in solid["laid"]:
            angle = float(rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])) + rng.normal(0, 0.04)
            laid[:, :2] = _turn([0, 0, angle])[:2, :2] * log_uniform(rng, 0.5, 1.1) * rng.uniform(0.8, 1.1, 2)
            laid[:, 2] = rng.uniform(0, textures.SIDE_PX, 2)
        solid["gloss"] = log_uniform(rng, 10, 200) * (rng.random() < 0.25)
        return solid

    def put(self, shape: int, paint: Floats, centre_m: Floats, half_m: ArrayLike, turn: Floats) -> None:
        """Add a solid, placed and turned in the camera's frame."""
        solid, to_unit = paint.copy(), turn.T / np.asarray(half_m)[:, None]
        solid["shape"], solid["to_unit"] = shape, np.c_[to_unit, -to_unit @ centre_m]
        self.solids.append(solid)

    def _stand(self, shape: int, paint: Floats, at_m: Floats, half_m: ArrayLike, turn: Floats) -> None:
        self.put(shape, paint, self._to_camera @ (at_m - self._eye_m), half_m, self._to_camera @ turn)

    def _build_walls(self, half_m: Floats) -> None:
        rng, wall, middle_m = self.rng, self.paint(self._plain**0.6), np.array([0, -half_m[1], 0])
        for axis, side in itertools.product(range(3), (-1, 1)):
            out, floor = np.eye(3)[axis], axis == 1 and side == 1
            paint = self.paint(0.5 * self._plain) if floor else wall if rng.random() < 0.7 else self.paint()
            self._stand(
                BOX, paint, middle_m + side * out * (half_m + 1), half_m * (1 - out) * 1.01 + out, np.eye(3)
            )
            for _ in range(rng.integers(5) * (axis != 1) + floor):  # doors, pictures, windows and rugs
                size_m = rng.uniform(0.1, 0.9, 3) * (1 - out) + out * log_uniform(rng, 0.003, 0.06)
                at_m = middle_m + half_m * (side * out + rng.uniform(-1, 1, 3) * (1 - out))
                self._stand(BOX, self.paint(), at_m, size_m, np.eye(3))

    def _furnish(self, room_m: Floats) -> None:
        rng, paint = self.rng, self.paint()
        half_m = rng.uniform((0.2, 0.2, 0.12), (0.8, 0.9, 0.45))
        at_m = np.array([rng.uniform(-1, 1) * room_m[0], -half_m[1], (1 - rng.random() ** 2) * room_m[2]])
        turn = _turn([0, float(rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])), 0])
        if np.linalg.norm((at_m - self._eye_m)[::2]) < 0.4 + 1.4 * half_m[0]:
            return

        def part(paint: Floats, place: ArrayLike, size_m: ArrayLike, shape: int = BOX) -> None:
            self._stand(shape, paint, at_m + turn @ (np.asarray(place) * half_m), size_m, turn)

        kind, thin_m = int(rng.integers(5)), log_uniform(rng, 0.008, 0.035)
        if kind < 2:  # a cupboard with drawers, or a sofa with cushions
            part(paint, (0, 0, 0), half_m)
            for _ in range(rng.integers(5)):
                size_m = half_m * rng.uniform(0.1, 0.6, 3) * (1, 1, 1 if kind else 0.1)
                part(self.paint() if kind else paint, (*rng.uniform(-0.8, 0.8, 2), -1), size_m, kind * BALL)
            return
        bars = int(half_m[0] / rng.uniform(0.035, 0.09)) + 2 if kind == 2 else 2  # a cot, a table or shelves
        for x, z in itertools.product(np.linspace(-1, 1, bars), (-1, 1)):
            part(paint, (x, 0, z), (thin_m, half_m[1], half_m[2] if kind == 4 else thin_m))
        for y in np.linspace(-1, 0.9, (2, 1, rng.integers(3, 6))[kind - 2]):
            part(paint, (0, y, -(kind == 2)), (half_m[0], thin_m, thin_m if kind == 2 else half_m[2]))
            for _ in range(rng.integers(6) * (kind != 2)):
                size_m = rng.uniform(0.02, 0.16, 3)
                place = rng.uniform(-0.9, 0.9), y - size_m[1] / half_m[1], rng.uniform(-0.7, 0.7)
                part(self.paint(0.5 * self._plain), place, size_m, int(rng.choice([BOX, BOX, BALL])))

    def fence(self, at_m: Floats) -> None:
        """Evenly spaced bars, which match as well one bar along."""
        rng, paint, pixel_m = self.rng, self.paint(0.95), at_m[2] * self.spread / 256
        gap_m, height_m = pixel_m * log_uniform(rng, 7, 32), pixel_m * rng.uniform(25, 120)
        bars, bar_m = int(pixel_m * rng.uniform(100, 400) / gap_m), gap_m * rng.uniform(0.1, 0.3)
        turn = self._to_camera @ _turn([0, rng.normal(0, 0.3), 0])
        paint["strengths"][:2] *= 0.3
        for index in range(bars):
            self.put(
                BOX, paint, at_m + turn[:, 0] * (index - bars / 2) * gap_m, (bar_m, height_m, bar_m), turn
            )
        for end in (-1, 1):
            self.put(
                BOX, paint, at_m + turn[:, 1] * end * height_m, (bars * gap_m / 2, 2 * bar_m, bar_m), turn
            )

    def _limb(self, paint: Floats, start_m: Floats, way: Floats, length_m: float, radius_m: float) -> Floats:
        way = way / np.linalg.norm(way)
        turn = np.linalg.qr(np.c_[way, self.rng.normal(size=(3, 2))])[0]
        self.put(ROD, paint, start_m + way * length_m / 2, (length_m / 2, radius_m, radius_m), turn)
        self.put(BALL, paint, start_m + way * length_m, [radius_m] * 3, turn)
        return start_m + way * length_m

    def clutter(self, at_m: Floats) -> None:
        """Something at this place: a block, a toy, a plant, sticks or a card."""
        rng, paint = self.rng, self.paint(0.8 * self._plain)
        size_m, kind = at_m[2] * self.spread * log_uniform(rng, 0.04, 0.4), rng.integers(7)
        upright = self._to_camera @ _turn([0, rng.uniform(0, np.pi), 0]) @ _turn([0, 0, np.pi / 2])
        turn = upright if rng.random() < 0.5 else _turn(rng.normal(0, 1, 3))
        if kind < 3:
            self.put(
                int(rng.choice([BOX, BOX, ROD, BALL])), paint, at_m, size_m * rng.uniform(0.3, 1.1, 3), turn
            )
        elif kind == 3:
            for _ in range(rng.integers(3, 12)):
                paint = paint if rng.random() < 0.8 else self.paint()
                half_m = size_m * rng.uniform(0.15, 0.7, 3)
                self.put(
                    BALL, paint, at_m + size_m * rng.normal(0, 0.45, 3), half_m, _turn(rng.normal(0, 1, 3))
                )
        elif kind == 4:
            for _ in range(rng.integers(1, 6)):
                radius_m = at_m[2] * self.spread * log_uniform(rng, 0.004, 0.04)
                self._limb(paint, at_m, rng.normal(0, (1, 1.5, 0.4)), size_m * rng.uniform(1, 4), radius_m)
        else:
            if kind == 5:
                paint["strengths"][2] = rng.uniform(-0.3, 0.3)
            half_m = size_m * rng.uniform((0.5, 0.5, 0.01), (1.5, 1.5, 0.04))
            self.put(int(rng.choice([BOX, BALL])), paint, at_m, half_m, _turn(rng.normal(0, (0.5, 0.5, 1))))

    def visitor(self, palm_m: Floats) -> None:
        """A bare hand held out, and usually the person behind it."""
        rng, skin, shirt = self.rng, self.paint(1), self.paint(0.6)
        skin["colour"] = np.array([0.6, 0.72, 1]) * rng.uniform(70, 240) * rng.normal(1, 0.05, 3)
        turn, size = _turn(rng.normal(0, (0.4, 0.4, 0.7))), rng.uniform(0.7, 1.1)
        self.put(BALL, skin, palm_m, size * np.array([0.048, 0.06, 0.02]), turn)
        fanned, mirror = rng.uniform(0.1, 1.1), rng.choice([-1, 1])
        for angle in (-0.65, -0.22, 0.18, 0.6, 1.6):
            way = np.array([mirror * np.sin(angle * fanned), -np.cos(angle * fanned), rng.normal(-0.1, 0.2)])
            knuckle_m = palm_m + size * 0.042 * turn @ [mirror * np.sin(angle), -np.cos(angle), 0]
            self._limb(skin, knuckle_m, turn @ way, size * rng.uniform(0.05, 0.085), size * 0.009)
        forearm = turn[:, 1] + [0, 0, rng.uniform(-0.3, 1)]
        elbow_m = self._limb(skin, palm_m + size * 0.04 * turn[:, 1], forearm, size * 0.27, size * 0.028)
        shoulder_m = self._limb(shirt, elbow_m, rng.normal((0, -0.5, 1), 0.4), size * 0.28, size * 0.05)
        if rng.random() < 0.7:
            neck_m = shoulder_m + size * np.array([0.16 * mirror, -0.03, 0.03])
            for paint, offset_m, half_m in (
                (shirt, (0, 0.35, 0), (0.21, 0.42, 0.13)),
                (skin, (0, -0.13, -0.02), (0.08, 0.11, 0.09)),
                (self.paint(0.3), (0, -0.17, 0.01), (0.09, 0.1, 0.1)),
            ):
                self.put(BALL, paint, neck_m + size * np.array(offset_m), size * np.array(half_m), np.eye(3))
