"""Drawings of the playroom's flat surfaces, in metres."""

import numpy as np

from stereolive.stimuli.paint import (
    CORAL,
    CREAM,
    GOLD,
    LEAF,
    NAVY,
    TEAL,
    TOY_COLOURS,
    WHITE,
    Sheet,
    oval,
    star,
)

PX_PER_M = 240
OAK, WALNUT = "#c58f58", "#7a4c2e"
_WALLPAPER, _PANELLING = "#2f6f78", "#f7e2bb"


def wood(size_m: tuple[float, float], colour: str, gain: float = 1.0) -> Sheet:
    sheet = Sheet(size_m, PX_PER_M)
    sheet.box(-1, -1, size_m[0] + 2, size_m[1] + 2, colour, gain)
    sheet.grain(0.07, (0.012, 0.05))
    return sheet


def floor(size_m: tuple[float, float], rug_centre_m: tuple[float, float]) -> Sheet:
    """Boards that run away from the cameras, under a round woven rug."""
    sheet, rng = Sheet(size_m, PX_PER_M, "#4a2e1b"), np.random.default_rng(5)
    for x in np.arange(0, size_m[0], 0.14):
        for y in np.arange(-rng.uniform(0, 0.8), size_m[1], 0.8):
            sheet.box(x, y, 0.132, 0.79, OAK, rng.uniform(0.8, 1.12))
    sheet.grain(0.07, (0.009, 0.11))
    rings = (CREAM, CORAL, CREAM, NAVY, GOLD, TEAL, CREAM, CORAL)
    radii = (0.93, 0.89, 0.77, 0.73, 0.53, 0.48, 0.33, 0.27)
    sheet.dot(rug_centre_m, 0.945, WALNUT, 0.6)
    for colour, radius in zip(rings, radii, strict=True):
        sheet.dot(rug_centre_m, radius, colour)
    for radius, count, size, colour in (
        (0.83, 47, 0.034, CREAM),
        (0.63, 17, 0.075, GOLD),
        (0.405, 19, 0.04, WHITE),
    ):
        for angle in np.arange(count) * 2 * np.pi / count:
            x, y = np.add(rug_centre_m, (radius * np.cos(angle), radius * np.sin(angle)))
            sheet.fill(star((x, y), size, waist=0.55), colour)
    sheet.fill(star(rug_centre_m, 0.24, tips=8), GOLD)
    sheet.grain(0.06, (0.009, 0.02))
    return sheet


def wall(size_m: tuple[float, float], seed: int) -> Sheet:
    """Leafy wallpaper above panelling. The leaves never repeat, since a repeat would match falsely."""
    (width, height), rng = size_m, np.random.default_rng(seed)
    sheet, rail = Sheet(size_m, PX_PER_M, _WALLPAPER), height - 0.52
    leaf = oval((0.045, 0), (0.04, 0.015))[::4] @ (1, 1j)
    for row, column in np.ndindex(round(rail / 0.15), round(width / 0.17) + 1):
        root = complex(0.17 * (column + row % 2 / 2), 0.15 * row + 0.08) + complex(
            *rng.uniform(-0.035, 0.035, 2)
        )
        heading, gain = rng.uniform(-2.6, -0.5), rng.uniform(1.15, 1.45)
        for turn in (-0.85, 0, 0.85):
            points = root + leaf * np.exp(1j * (heading + turn))
            sheet.fill(np.column_stack([points.real, points.imag]), _WALLPAPER, gain)
        sheet.dot((root.real, root.imag), 0.009, GOLD, 0.9)
    sheet.box(0, rail, width, 0.52, _PANELLING, 0.7)
    x = 0.0
    while x < width:
        board = rng.uniform(0.08, 0.15)
        sheet.box(x, rail, board - 0.01, 0.52, _PANELLING, rng.uniform(0.9, 1))
        x += board
    for y, thickness in ((rail - 0.02, 0.045), (height - 0.1, 0.1)):
        sheet.box(0, y - 0.008, width, thickness + 0.022, _PANELLING, 0.6)
        sheet.box(0, y, width, thickness, _PANELLING, 1.05)
    sheet.grain(0.035, (0.013, 0.013))
    return sheet


def cut_window(sheet: Sheet, centre_x: float, top: float, radius: float, sill: float) -> None:
    """Open an arched window in a wall."""

    def arch(reach: float) -> list[tuple[float, float]]:
        curve = oval((centre_x, top + radius), (reach, reach), arc_deg=(180, 360))
        return [(centre_x - reach, sill), *map(tuple, curve), (centre_x + reach, sill)]

    sheet.fill(arch(radius + 0.075), _WALLPAPER, 0.55)
    sheet.fill(arch(radius + 0.06), CREAM)
    sheet.fill(arch(radius + 0.015), CREAM, 0.75)
    sheet.fill(arch(radius), None)
    sheet.line([(centre_x, top), (centre_x, sill)], 0.022, CREAM, 0.9)
    sheet.line([(centre_x - radius, top + radius), (centre_x + radius, top + radius)], 0.022, CREAM, 0.9)
    sheet.box(centre_x - radius - 0.1, sill, 2 * radius + 0.2, 0.075, _WALLPAPER, 0.5)
    sheet.box(centre_x - radius - 0.11, sill - 0.01, 2 * radius + 0.22, 0.05, CREAM)


def framed(picture: Sheet, width_m: float) -> Sheet:
    sheet = wood((width_m, 0.75 * (width_m - 0.1) + 0.1), GOLD, 0.85)
    sheet.box(0.025, 0.025, width_m - 0.05, sheet.size[1] - 0.05, WHITE)
    sheet.paste(picture.pixels, 0.05, 0.05, width_m - 0.1)
    return sheet


def bookcase(size_m: tuple[float, float]) -> Sheet:
    """The front of a full bookcase."""
    (width, height), rng = size_m, np.random.default_rng(11)
    sheet, shelf = wood(size_m, OAK, 0.95), (height - 0.05) / 4
    for floor_y in shelf * np.arange(1, 5):
        sheet.box(0.04, floor_y - shelf + 0.04, width - 0.08, shelf - 0.04, WALNUT, 0.38)
        x = 0.05
        while x < width - 0.11:
            thick, tall = rng.uniform(0.03, 0.065), shelf * rng.uniform(0.55, 0.8)
            colour, gain = rng.choice(TOY_COLOURS), rng.uniform(0.8, 1.1)
            if rng.random() > 0.08:
                sheet.box(x, floor_y - tall, thick - 0.007, tall, colour, gain)
                sheet.box(x + thick - 0.016, floor_y - tall, 0.009, tall, colour, 0.7 * gain)
                for share in (0.85, rng.uniform(0.15, 0.7)):
                    sheet.box(
                        x, floor_y - share * tall, thick - 0.016, 0.01, NAVY if colour == CREAM else CREAM
                    )
            x += thick
    sheet.grain(0.04, (0.012, 0.012))
    return sheet


def block_face(side_m: float, colour: str, tips: int, gain: float) -> Sheet:
    sheet, edge = wood((side_m, side_m), "#ecd2a4", gain), 0.08 * side_m
    sheet.box(edge, edge, side_m - 2 * edge, side_m - 2 * edge, colour, gain)
    sheet.fill(star((side_m / 2, side_m / 2), 0.33 * side_m, tips=tips), WHITE, gain)
    sheet.grain(0.05, (0.008, 0.008))
    return sheet


def foliage(seed: int) -> Sheet:
    """One layer of a tall plant, rooted at the middle of the lower edge."""
    sheet, rng = Sheet((1.1, 1.25), PX_PER_M), np.random.default_rng(seed)
    for lean in rng.permutation(np.linspace(-1, 1, 8)):
        tip = np.array([0.55 + 0.36 * lean, 0.22 + 0.42 * abs(lean) + rng.uniform(0, 0.35)])
        along = np.linspace(0, 1, 10)
        stem = np.column_stack([0.55 + (tip[0] - 0.55) * along**2, 1.25 + (tip[1] - 1.25) * along])
        turn_deg, gain = -90 + 62 * lean + rng.uniform(-15, 15), rng.uniform(0.7, 1.25)
        sheet.line(stem, 0.012, LEAF, 0.6)
        x = np.linspace(-0.17, 0.17, 15)
        edge = x + 0.08j * (1 - (x / 0.17) ** 2) * (1 - 1.8 * x)
        heading = np.exp(1j * np.radians(turn_deg))
        halves = [
            np.column_stack([(z * heading).real, (z * heading).imag]) + tip for z in (edge, edge.conj(), x)
        ]
        sheet.fill(halves[0], LEAF, gain)
        sheet.fill(halves[1], LEAF, 0.78 * gain)
        sheet.line(halves[2], 0.005, "#b5d98a", gain)
        for vein, half in np.ndindex(4, 2):
            sheet.line([halves[2][1 + 3 * vein], halves[half][3 + 3 * vein]], 0.003, LEAF, 1.3 * gain)
    sheet.grain(0.05, (0.01, 0.01))
    return sheet


def bunting(width_m: float) -> Sheet:
    sheet = Sheet((width_m, 0.5), PX_PER_M)
    x = np.linspace(0, width_m, 39)
    string = np.column_stack([x, 0.02 + 0.24 * np.sin(np.pi * x / width_m)])
    sheet.line(string, 0.007, CREAM)
    for index in range(19):
        start, end = string[2 * index], string[2 * index + 2] - (0.025, 0)
        middle, colour = (start + end) / 2, (CORAL, CREAM, GOLD, TOY_COLOURS[5], "#7fd0c8")[index % 5]
        sheet.fill([start, end, middle + np.array([start[1] - end[1], 0.19])], colour)
        sheet.dot(middle + np.array([0, 0.055]), 0.022, CORAL if colour == CREAM else WHITE)
    sheet.grain(0.05, (0.012, 0.012))
    return sheet


def lamp() -> Sheet:
    sheet = Sheet((0.36, 0.48), PX_PER_M)
    sheet.box(0.168, 0.2, 0.024, 0.12, WALNUT)
    sheet.fill(oval((0.18, 0.39), (0.085, 0.095)), CORAL)
    sheet.fill(oval((0.155, 0.365), (0.025, 0.04), 20), CORAL, 1.3)
    for pleat in range(10):
        top, foot = 0.09 + 0.018 * pleat, 0.02 + 0.032 * pleat
        shade = [(top, 0.02), (top + 0.018, 0.02), (foot + 0.032, 0.25), (foot, 0.25)]
        sheet.fill(shade, "#ffe9b0", 1.08 - 0.07 * (pleat % 2) - 0.02 * abs(pleat - 4.5))
    return sheet
