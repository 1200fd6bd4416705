"""Drawings of the rounded things, in metres."""

import numpy as np

from stereolive.stimuli.paint import (
    CORAL,
    CREAM,
    GOLD,
    INK,
    NAVY,
    TEAL,
    TOY_COLOURS,
    WHITE,
    Sheet,
    oval,
    star,
)

_WICKER = "#b07a3e"


def balloon() -> Sheet:
    """A toy hot-air balloon."""
    sheet = Sheet((0.38, 0.54), 800)
    middle = 0.19
    y = 0.01 + 0.4 * (1 - np.cos(np.linspace(0, np.pi, 61))) / 2
    crown = np.sqrt(np.maximum(0, 0.175**2 - (y - 0.185) ** 2))
    radius = np.where(y < 0.27, crown, np.interp(y, [0.27, 0.31, 0.36, 0.41], [0.153, 0.125, 0.082, 0.042]))

    def meridian(turn: float) -> np.ndarray:
        """The line down the envelope at `turn`, from -1 (left rim) to 1; it sags where it is nearest."""
        return np.column_stack(
            [middle + radius * np.sin(turn * np.pi / 2), y + 0.07 * radius * np.cos(turn * 1.57)]
        )

    for side in (-1, -0.35, 0.35, 1):
        sheet.line([(middle + 0.04 * side, 0.41), (middle + 0.033 * side, 0.47)], 0.003, "#5a3d25")
    # Uneven colours keep one gore from matching its neighbour.
    gores = (TEAL, CREAM, CORAL, GOLD, CREAM, CORAL, TEAL, GOLD, CORAL, CREAM)
    seams = [meridian(turn) for turn in np.linspace(-1, 1, len(gores) + 1)]
    for index, colour in enumerate(gores):
        left, right = seams[index], seams[index + 1]
        for rows, ink in ((slice(0, 61), colour), (slice(27, 35), NAVY), (slice(51, 61), NAVY)):
            sheet.fill(np.vstack([left[rows], right[rows][::-1]]), ink)
        centre, width = (left + right) / 2, right[:, 0] - left[:, 0]
        sheet.fill(star(centre[30] + (0, 0.005), 0.36 * width[30]), GOLD if index % 3 else WHITE)
        for row in range(11 + index % 2, 49, 3):
            if not 25 < row < 36:
                sheet.dot(centre[row], 0.085 * width[row], CORAL if colour == CREAM else WHITE)
        sheet.line(left, 0.001, colour, 0.7)
    sheet.fill([(0.152, 0.468), (0.228, 0.468), (0.221, 0.53), (0.159, 0.53)], _WICKER)
    for row, column in np.ndindex(6, 5):
        sheet.box(0.16 + 0.012 * column + 0.005 * (row % 2), 0.477 + 0.0085 * row, 0.006, 0.004, _WICKER, 1.4)
    sheet.line([(0.151, 0.469), (0.229, 0.469)], 0.008, _WICKER, 0.7)
    sheet.grain(0.055, (0.004, 0.004))
    return sheet


def fish() -> Sheet:
    """A toy fish, with scales of many colours."""
    sheet, rng = Sheet((0.5, 0.36), 700), np.random.default_rng(3)
    fins = ((0.42, 0.13, -48), (0.42, 0.23, 48), (0.25, 0.075, -25), (0.25, 0.29, 30))
    for x, y, turn_deg in fins:
        sheet.fill(oval((x, y), (0.085, 0.04), turn_deg), CORAL)
        for width in (0.012, 0.026):
            sheet.line(oval((x, y), (0.078, width), turn_deg), 0.003, GOLD)
    sheet.fill(oval((0.205, 0.18), (0.18, 0.118)), GOLD)
    for column in range(9, -1, -1):
        x = 0.15 + 0.023 * column
        reach = 0.118 * np.sqrt(max(0, 1 - ((x - 0.205) / 0.18) ** 2)) - 0.014
        for y in np.arange(-0.12 + 0.015 * (column % 2), 0.121, 0.03):
            if abs(y) < reach:
                sheet.dot((x, 0.18 + y), 0.0195, CREAM)
                sheet.dot(
                    (x - 0.002, 0.18 + y), 0.017, str(rng.choice([CORAL, GOLD, "#f08a3c", "#f08a3c", TEAL]))
                )
    sheet.fill(oval((0.105, 0.18), (0.062, 0.092)), GOLD)
    for radius, colour, shift in (
        (0.031, INK, 0),
        (0.028, WHITE, 0),
        (0.017, INK, 0.004),
        (0.006, WHITE, 0.009),
    ):
        sheet.dot((0.1 - shift, 0.152 - shift / 2), radius, colour)
    sheet.line(oval((0.055, 0.195), (0.04, 0.028), arc_deg=(20, 115)), 0.005, INK)
    sheet.dot((0.122, 0.215), 0.014, CORAL)
    sheet.grain(0.06, (0.005, 0.005))
    return sheet


def ball() -> Sheet:
    sheet = Sheet((0.36, 0.36), 360)
    colours = (CORAL, WHITE, TEAL, GOLD, WHITE, CORAL)
    rim = oval((0.18, 0.18), (0.17, 0.17), -65, (-90, 90))
    for colour, turn in zip(colours, np.linspace(0, np.pi, 7), strict=False):
        sheet.fill(np.vstack([rim, oval((0.18, 0.18), (-0.17 * np.cos(turn), 0.17), -65, (90, -90))]), colour)
    sheet.grain(0.05, (0.008, 0.008))
    return sheet


def pot() -> Sheet:
    sheet = Sheet((0.38, 0.36), 300)
    sheet.fill([(0.02, 0.03), (0.36, 0.03), *oval((0.19, 0.31), (0.125, 0.035), arc_deg=(0, 180))], "#cf6f45")
    sheet.fill(oval((0.19, 0.035), (0.17, 0.026)), "#3b2a20")
    for y, colour in ((0.12, CREAM), (0.17, NAVY), (0.22, CREAM)):
        x = np.linspace(-1, 1, 13)
        zigzag = y + 0.02 * (np.arange(13) % 2) + 0.02 * (1 - x**2)
        sheet.line(np.column_stack([0.19 + x * (0.168 - 0.16 * y), zigzag]), 0.011, colour)
    sheet.grain(0.06, (0.01, 0.01))
    return sheet


def stacking_rings() -> Sheet:
    sheet = Sheet((0.26, 0.34), 400)
    for level, colour in enumerate((NAVY, TEAL, GOLD, CORAL, TOY_COLOURS[5])):
        half, y = 0.09 - 0.017 * level, 0.3 - 0.051 * level
        sheet.line([(0.13 - half, y), (0.13 + half, y)], 0.056, colour, 0.75)
        sheet.line([(0.13 - half, y - 0.005), (0.13 + half, y - 0.005)], 0.044, colour, 1.1)
    sheet.dot((0.13, 0.042), 0.033, CREAM)
    sheet.grain(0.06, (0.008, 0.008))
    return sheet
