"""Pictures four units wide and three high: for the cards, the room's walls and the unmixing tests."""

import math
from collections.abc import Callable

import numpy as np

from stereolive.frames import Image
from stereolive.stimuli import toys
from stereolive.stimuli.paint import (
    CORAL,
    CREAM,
    GOLD,
    INK,
    LEAF,
    NAVY,
    PLUM,
    TEAL,
    WHITE,
    Point,
    Sheet,
    oval,
    star,
)

_SIZE = (4, 3)


def face(width_px: int) -> Sheet:
    """A cat's face against the night."""
    sheet, rng, fur = Sheet(_SIZE, width_px / 4), np.random.default_rng(1), "#f29b45"
    sheet.gradient("#0b1028", "#1f2c5c")
    for x, y, radius in rng.uniform((0, 0, 0.025), (4, 3, 0.08), (46, 3)):
        sheet.fill(star((x, y), radius), CREAM)
    sheet.fill(oval((2, 3.1), (0.95, 0.9)), fur, 0.8)
    sheet.fill(oval((2, 3.1), (0.45, 0.7)), CREAM)
    for side in (-1, 1):
        sheet.fill([(2 + side * 1.1, 1.3), (2 + side * 1.08, 0.18), (2 + side * 0.25, 0.75)], fur)
        sheet.fill([(2 + side * 0.96, 1.1), (2 + side * 0.97, 0.4), (2 + side * 0.48, 0.78)], "#c4525a")
    sheet.fill(oval((2, 1.6), (1.2, 0.97)), fur)
    for x, length in ((1.78, 0.3), (2, 0.45), (2.22, 0.3)):
        sheet.fill([(x - 0.07, 0.66), (x + 0.07, 0.66), (x, 0.7 + length)], fur, 0.6)
    for side in (-1, 1):
        sheet.fill(oval((2 + side * 0.24, 2.03), (0.36, 0.3)), WHITE)
        eye = (2 + side * 0.5, 1.45)
        for radii, colour in (((0.29, 0.26), INK), ((0.25, 0.22), "#b9e07a"), ((0.12, 0.2), "#000000")):
            sheet.fill(oval(eye, radii), colour)
        sheet.dot((eye[0] - 0.07, 1.37), 0.055, WHITE)
    for side in (-1, 1):
        sheet.line(oval((2 + side * 0.17, 2.0), (0.17, 0.16), arc_deg=(10, 170)), 0.035, INK)
        for droop in (-0.2, 0.03, 0.26):
            sheet.line([(2 + side * 0.5, 2 + droop / 4), (2 + side * 1.55, 1.95 + droop)], 0.022, WHITE)
    sheet.fill([(1.85, 1.8), (2.15, 1.8), (2, 2.0)], "#b03a4c")
    return sheet


def house(width_px: int) -> Sheet:
    sheet = Sheet(_SIZE, width_px / 4)
    sheet.gradient("#5fb4e8", "#dff2f7", "#dff2f7")
    sheet.fill(star((0.55, 0.52), 0.45, waist=0.68, tips=12), GOLD)
    sheet.dot((0.55, 0.52), 0.26, "#ffe27a")
    cloud(sheet, (3.3, 0.5), 0.2, WHITE)
    sheet.fill(oval((2, 3.05), (3.2, 0.85)), LEAF)
    sheet.box(2.4, 0.6, 0.24, 0.6, "#6b3a2e")
    sheet.box(1.1, 1.35, 1.8, 1.2, CREAM)
    sheet.fill([(0.88, 1.42), (2, 0.42), (3.12, 1.42)], "#a82f2a")
    sheet.dot((2, 1.02), 0.17, WHITE)
    sheet.dot((2, 1.02), 0.12, "#000000")
    sheet.box(1.8, 1.78, 0.4, 0.77, NAVY)
    sheet.dot((2.12, 2.2), 0.03, GOLD)
    sheet.fill([(1.8, 2.55), (2.2, 2.55), (2.55, 3), (1.7, 3)], "#e3c891")
    for x in (1.25, 2.35):
        for row, column in np.ndindex(2, 2):
            sheet.box(x + 0.22 * column, 1.65 + 0.24 * row, 0.18, 0.2, "#0a0f1c")
    sheet.box(3.42, 1.8, 0.13, 0.8, "#3d281c")
    for x, y in ((3.3, 1.75), (3.68, 1.72), (3.48, 1.42)):
        sheet.dot((x, y), 0.29, "#1f5c36")
        sheet.dot((x + 0.05, y - 0.03), 0.05, CORAL)
    for x in np.arange(0.1, 1, 0.17):
        sheet.line([(x, 2.15), (x, 2.6)], 0.07, WHITE)
    sheet.line([(0, 2.35), (1.05, 2.35)], 0.05, WHITE)
    return sheet


def sea(width_px: int) -> Sheet:
    """The toy fish, under water."""
    sheet, rng = Sheet(_SIZE, width_px / 4), np.random.default_rng(2)
    sheet.gradient("#0f6f8f", "#06203f")
    y = np.linspace(0, 1, 20)
    for x, height in rng.uniform((0, 0.4), (4, 1.2), (16, 2)):
        sheet.line(np.column_stack([x + 0.06 * np.sin(9 * y + 5 * x), 3 - height * y]), 0.07, TEAL, height)
    for x, top, radius in rng.uniform((0, 0, 0.03), (4, 2, 0.09), (22, 3)):
        sheet.line(oval((x, top), (radius, radius)), 0.015, "#bfeaf2")
    sheet.paste(toys.fish().pixels, 0.35, 0.25, 3.3)
    return sheet


def flight(width_px: int) -> Sheet:
    """The toy balloon, over the hills."""
    sheet = landscape(width_px)
    sheet.paste(toys.balloon().pixels, 1.03, 0.1, 1.94)
    return sheet


def landscape(width_px: int) -> Sheet:
    """Hills at sunset."""
    sheet, rng = Sheet(_SIZE, width_px / 4), np.random.default_rng(7)
    sheet.gradient("#6aa6dc", "#f7c9a8", "#ffd98a", "#ffb060", "#ffb060")
    sheet.dot((2.45, 1.42), 0.24, "#fffbe6")
    for across, down, radius in (
        (0.6, 0.7, 0.13),
        (1.6, 0.95, 0.09),
        (2.5, 0.5, 0.12),
        (3.3, 1.0, 0.1),
        (1.5, 0.3, 0.08),
    ):
        cloud(sheet, (across, down), radius, "#fff3e4")
    x = np.linspace(0, 4, 81)
    for level, colour in enumerate(("#c58fa6", PLUM, "#5d8a6a", "#3d7355")):
        phase = rng.uniform(0, 6, 2)
        ridge = 1.58 + 0.26 * level + 0.12 * np.sin(2.3 * x + phase[0]) + 0.04 * np.sin(7 * x + phase[1])
        sheet.fill([*zip(x, ridge, strict=True), (4, 3), (0, 3)], colour, 1.15)
        for index in rng.integers(0, 81, 11 * level):
            top, half = (x[index], ridge[index] - 0.05 * level), 0.018 * level
            foot = ridge[index] + 0.03
            sheet.fill([top, (top[0] + half, foot), (top[0] - half, foot)], colour, 0.7)
    return sheet


def cloud(sheet: Sheet, centre: Point, radius: float, colour: str) -> None:
    x, y = centre
    sheet.line([(x - 1.7 * radius, y + 0.45 * radius), (x + 1.7 * radius, y + 0.45 * radius)], radius, colour)
    sheet.dot((x - 0.55 * radius, y - 0.1 * radius), radius, colour)
    sheet.dot((x + 0.8 * radius, y + 0.1 * radius), 0.75 * radius, colour)


def filling(draw: Callable[[int], Sheet], size: tuple[int, int]) -> Image:
    """One of these pictures as BGR, cropped about its middle to `size`."""
    width, height = size
    picture = draw(max(width, math.ceil(height * 4 / 3), 64) + 2).bgr()
    top, left = (picture.shape[0] - height) // 2, (picture.shape[1] - width) // 2
    return picture[top : top + height, left : left + width].copy()
