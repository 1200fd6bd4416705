"""The inside of the energy model at one place, as a diagram that reads from left to right."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from stereolive.frames import Floats, Image, as_grey
from stereolive.render import palette
from stereolive.render.diagram import Box, Diagram, ramp
from stereolive.render.palette import ACCENT, LEFT_EYE, LINE, MUTED, PANEL, RIGHT_EYE, TEXT
from stereolive.render.picture import Picture
from stereolive.render.scale import DepthScale, span_of
from stereolive.results import CellActivity, Electrode, Result
lazy from stereolive.disparity import EnergyStereo  # loads numba

SIZE = 1260, 600  # in the units of every length below
TITLE, SMALL = 20, 16
EXCITED, SUPPRESSED, FALSE_MATCH = palette.WARNING, palette.DANGER, palette.DOUBLE
EYES = ("Left", LEFT_EYE), ("Right", RIGHT_EYE)
ROWS = 36, 150  # the tops of the upper part's two rows
SIDE = 104
PATCHES_X, FIELDS_X, SIMPLE_X, SQUARES_X = 0, 146, 404, 612
COMPLEX_CELL = 800, 112, 44  # centre and radius
METERS = Box(738, 208, 124, 9), Box(738, 245, 124, 9)
CURVE = Box(904, 36, 356, 218)
POPULATION = Box(44, 330, 818, 242)
SCENE = Box(904, 330, 356, 268)
HEADINGS = (
    ("1  Patches", PATCHES_X, 0),
    ("2  Receptive fields", FIELDS_X, 0),
    ("3  Simple cells", SIMPLE_X, 0),
    ("4  Squared and summed", SQUARES_X, 0),
    ("5  Tuning curve", CURVE.x, 0),
    ("6  All the cells along this row", 0, 296),
)
FIELD_RAMP = ramp((70, 130, 255), PANEL, (255, 244, 220))
RESPONSE_RAMP = ramp(PANEL, (24, 44, 74), (36, 100, 160), ACCENT, (200, 236, 255))
GLOW_RAMP = ramp(*[(0, 0, 0)] * 3, (8, 40, 84), (40, 150, 230), (150, 220, 255), (220, 244, 255))
AXIS_STEP_PX = 10
FAINTEST_PAIR = 0.45
SAME_PX = 2
MIN_PATCH_CONTRAST = 48  # grey levels; stretching less than this would show only noise


def draw_cells(result: Result, scale: DepthScale | None = None, size_px: tuple[int, int] = SIZE) -> Picture:
    """Fitted into `size_px`. A result made without an electrode is matched again, alone, for its centre."""
    cells = result.cells or _recorded_afresh(result)
    zoom = max(min(size_px[0] / SIZE[0], size_px[1] / SIZE[1]), 0.1)
    diagram = Diagram(_backdrop(zoom, cells.fields.tobytes(), cells.pair_count).copy(), zoom)
    on_axis = _axis(result, cells, scale)
    _draw_patches(diagram, cells)
    _draw_sums(diagram, cells)
    _draw_curve(diagram, cells, on_axis, pooling=result.settings.disparity.pooling)
    _draw_population(diagram, cells, on_axis)
    scene = _draw_tuned(diagram, cells, result.left)
    return Picture(diagram.image, panels=(diagram.pixels(scene),))


def _recorded_afresh(result: Result) -> CellActivity:
    found = result.disparity
    stereo = EnergyStereo.of(result.settings.disparity, found.min_disparity_px, found.max_disparity_px)
    return stereo.record(stereo.compute(result.left, result.right), Electrode())


def _axis(result: Result, cells: CellActivity, scale: DepthScale | None) -> slice:
    """The disparities worth plotting: around the scene's own, unless the answers are all over the search."""
    if not result.settings.disparity.is_whole:
        return slice(None)
    span, first_px = span_of(result, scale), int(cells.disparities_px[0])
    margin_px = span.width_px / 5
    low_px = math.floor(min(span.far_px - margin_px, cells.preferred_px) / AXIS_STEP_PX) * AXIS_STEP_PX
    high_px = math.ceil(max(span.near_px + margin_px, cells.preferred_px) / AXIS_STEP_PX) * AXIS_STEP_PX
    return slice(max(low_px - first_px, 0), high_px - first_px + 1)


@lru_cache(2)
def _backdrop(zoom: float, field_bytes: bytes, pair_count: int) -> Image:
    """All that stays the same from frame to frame."""
    diagram = Diagram.blank(SIZE, zoom)
    for heading, x, y in HEADINGS:
        diagram.write(heading, x, y, TITLE)
    flat = np.frombuffer(field_bytes, np.float32)
    fields = flat.reshape(2, math.isqrt(flat.size // 2), -1)
    for top, field, phase in zip(ROWS, fields, ("Even", "Odd"), strict=True):
        middle = top + SIDE / 2
        for column, (_, colour) in enumerate(EYES):
            box = Box(FIELDS_X + column * (SIDE + 8), top, SIDE, SIDE)
            diagram.paste(
                cv2.resize(0.5 + field / 2, None, fx=8, fy=8, interpolation=cv2.INTER_CUBIC), box, FIELD_RAMP
            )
            diagram.frame(box, colour)
            diagram.write(phase, box.x + 4, top + 3, SMALL - 2, MUTED, on=PANEL)
        diagram.fill(Box(SIMPLE_X, top, 166, SIDE), PANEL)
        diagram.line([(SIMPLE_X + 8, middle), (SIMPLE_X + 158, middle)], LINE)
        diagram.fill(Box(SQUARES_X, top, SIDE, SIDE), PANEL)
        diagram.line([(SQUARES_X + SIDE, middle), COMPLEX_CELL[:2]], MUTED, 1.5)
        for x in (SIMPLE_X, SQUARES_X):
            diagram.arrow(x - 21, middle)
    for x in (FIELDS_X, CURVE.x):
        diagram.arrow(x - 21, ROWS[1] - 5 if x == FIELDS_X else COMPLEX_CELL[1])
    below = ROWS[1] + SIDE + 4
    for x, text, colour in ((30, "L", LEFT_EYE), (56, "+", MUTED), (83, "R", RIGHT_EYE), (109, "=", MUTED)):
        diagram.write(text, SIMPLE_X + x, below, SMALL, colour, anchor=0.5)
    diagram.write("sum", SIMPLE_X + 138, below, SMALL, anchor=0.5)
    for column, (eye, colour) in enumerate(EYES):
        diagram.write(
            f"{eye} eye", FIELDS_X + column * (SIDE + 8) + SIDE / 2, below, SMALL, colour, anchor=0.5
        )
    diagram.write(f"1 of {pair_count} pairs", SQUARES_X + SIDE / 2, below, SMALL, MUTED, anchor=0.5)
    diagram.write("Complex cell", COMPLEX_CELL[0], ROWS[0] + 4, SMALL, anchor=0.5)
    for meter, text, colour in zip(METERS, ("Excitation", "Suppression"), (EXCITED, SUPPRESSED), strict=True):
        diagram.write(text, meter.x, meter.y - 23, SMALL, colour)
        diagram.fill(meter, LINE)
    diagram.fill(CURVE, PANEL)
    _write_key(diagram, SIZE[0], 4, [("alone", ACCENT), ("pooled", TEXT)])
    key = [("response", ACCENT), ("false match", FALSE_MATCH), ("winner", TEXT)]
    _write_key(diagram, POPULATION.right, 300, key)
    diagram.write(
        "Position along the row", POPULATION.x + POPULATION.width / 2, 577, SMALL, MUTED, anchor=0.5
    )
    return diagram.image


def _write_key(
    diagram: Diagram, right: float, y: float, entries: Sequence[tuple[str, palette.Colour]]
) -> None:
    for text, colour in reversed(entries):
        left = diagram.write(text, right, y, SMALL, colour, anchor=1)
        diagram.disc(left - 10, y + 11, 4.5, colour)
        right = left - 32


def _draw_patches(diagram: Diagram, cells: CellActivity) -> None:
    for top, patch, (eye, colour) in zip(ROWS, cells.patches, EYES, strict=True):
        low, high = int(patch.min()), int(patch.max())
        stretched = 0.5 + (patch - np.float32(low + high) / 2) / max(high - low, MIN_PATCH_CONTRAST)
        box = Box(PATCHES_X + 1, top, SIDE, SIDE)
        diagram.paste(stretched, box, ramp((0, 0, 0), TEXT))
        diagram.frame(box, colour)
        diagram.write(eye, box.x + 2, top + 2, SMALL - 2, colour, on=PANEL)
    diagram.write(f"{cells.preferred_px} px apart", SIDE / 2, ROWS[1] + SIDE + 4, SMALL, ACCENT, anchor=0.5)


def _draw_sums(diagram: Diagram, cells: CellActivity) -> None:
    """The bars and squares are enlarged to fill their boxes, unless this pair is hardly driven."""
    monocular = cells.monocular / max(np.hypot(*cells.monocular.T).max(), FAINTEST_PAIR)
    for top, (left, right) in zip(ROWS, monocular.T, strict=True):
        middle, reach = top + SIDE / 2, SIDE / 4 - 1
        for x, value, colour in ((16, left, LEFT_EYE), (69, right, RIGHT_EYE), (124, left + right, TEXT)):
            diagram.fill(
                Box(SIMPLE_X + x, middle - max(value, 0) * reach, 28, abs(value) * reach + 1), colour
            )
        side = abs(left + right) * 2 * reach + 1
        diagram.fill(Box(SQUARES_X + (SIDE - side) / 2, middle - side / 2, side, side), EXCITED)
    response = float(cells.along_row[cells.preferred_px - cells.disparities_px[0], cells.cell])
    x, y, radius = COMPLEX_CELL
    diagram.disc(x, y, radius, MUTED)
    diagram.disc(x, y, radius - 2, PANEL)
    diagram.disc(x, y, (radius - 4) * math.sqrt(response), ACCENT)
    for meter, energy, colour in zip(
        METERS, (cells.excitatory, cells.suppressive), (EXCITED, SUPPRESSED), strict=True
    ):
        diagram.fill(meter._replace(width=meter.width * min(energy / 4, 1)), colour)


def _draw_curve(diagram: Diagram, cells: CellActivity, on_axis: slice, *, pooling: bool) -> None:
    disparities_px = cells.disparities_px[on_axis]
    xs = CURVE.x + CURVE.width * _along(disparities_px, disparities_px)
    alone, pooled = (
        CURVE.bottom - 1 - (CURVE.height - 28) * curve[on_axis]
        for curve in (cells.along_row[:, cells.cell], cells.pooled)
    )
    diagram.polygon(np.c_[[xs[0], *xs, xs[-1]], [CURVE.bottom - 1, *alone, CURVE.bottom - 1]], (30, 66, 98))
    diagram.line(np.c_[xs, alone], ACCENT, 2)
    if pooling:
        diagram.line(np.c_[xs, pooled], TEXT, 2.5)
    at = cells.preferred_px - disparities_px[0]
    diagram.line([(xs[at], CURVE.bottom), (xs[at], alone[at])], ACCENT, 1.5)
    diagram.disc(xs[at], alone[at], 6, ACCENT)
    answer_px = cells.answers_px[cells.cell]
    verdict = f"Winner: {answer_px:.0f} px" if np.isfinite(answer_px) else "No winner here"
    diagram.write(verdict, CURVE.right - 4, CURVE.y + 2, SMALL, anchor=1, on=PANEL)
    for tick_px in _ticks(disparities_px):
        x = CURVE.x + CURVE.width * float(_along(tick_px, disparities_px))
        if x < CURVE.right - 50:
            diagram.write(str(tick_px), x, CURVE.bottom + 4, SMALL, MUTED, anchor=0.5)
    diagram.write("px", CURVE.right, CURVE.bottom + 4, SMALL, MUTED, anchor=1)


def _draw_population(diagram: Diagram, cells: CellActivity, on_axis: slice) -> None:
    """A false match is the strongest cell at its place, but not the one that won."""
    disparities_px, responses = cells.disparities_px[on_axis], cells.along_row[on_axis]
    box, count = POPULATION, responses.shape[1]
    diagram.paste(responses[::-1] ** 1.4, box, RESPONSE_RAMP)

    def height(disparity_px: Floats | int) -> Floats:
        return box.bottom - box.height * _along(disparity_px, disparities_px)

    for tick_px in _ticks(disparities_px):
        if (y := float(height(tick_px))) > box.y + 32:
            diagram.write(str(tick_px), box.x - 8, y - 11, SMALL, MUTED, anchor=1)
    diagram.write("px", box.x - 8, box.y - 2, SMALL, MUTED, anchor=1)
    xs, strongest_px = (
        box.x + (np.arange(count) + 0.5) * box.width / count,
        disparities_px[responses.argmax(axis=0)],
    )
    false = (abs(strongest_px - cells.answers_px) > SAME_PX) & (responses.max(axis=0) > 0.5)
    plotted = (cells.answers_px >= disparities_px[0]) & (cells.answers_px <= disparities_px[-1])
    x, y = xs[cells.cell], float(height(cells.preferred_px))
    diagram.line([(x, box.y), (x, box.bottom - 1)], MUTED)
    diagram.line([(box.x, y), (box.right - 1, y)], MUTED)
    diagram.dots(np.c_[xs, height(strongest_px)][false], 3.2, FALSE_MATCH)
    breaks = 1 + np.flatnonzero(~(abs(np.diff(cells.answers_px)) < 2 * SAME_PX) | np.diff(plotted))
    for run in np.split(np.arange(count), breaks):
        if plotted[run[0]]:
            points = np.c_[xs[run], height(cells.answers_px[run])]
            diagram.line([points[0] - (1, 0), *points, points[-1] + (1, 0)], TEXT, 2)
    diagram.ring(x, y, 9)


def _draw_tuned(diagram: Diagram, cells: CellActivity, left: Image) -> Box:
    diagram.write(f"7  Cells that prefer {cells.preferred_px} px", SCENE.x, 296, TITLE)
    height, width = left.shape[:2]
    box = SCENE.fitting(width, height)
    area = diagram.paste(cv2.GaussianBlur(cells.tuned, (3, 3), 0), box, GLOW_RAMP)
    scene = cv2.cvtColor(cv2.resize(as_grey(left), area.shape[1::-1]), cv2.COLOR_GRAY2BGR)
    area[:] = cv2.addWeighted(area, 1, scene, 0.35, 0)
    rows, count = cells.tuned.shape
    x, y = box.x + (cells.cell + 0.5) / count * box.width, box.y + (cells.row + 0.5) / rows * box.height
    diagram.line([(box.x, y), (box.right - 1, y)], TEXT)
    diagram.ring(x, y, 9)
    return box


def _along(disparity_px: Floats | int, axis_px: Floats) -> Floats:
    """From 0 to 1 along an axis on which each disparity has an equal band."""
    return (disparity_px - axis_px[0] + 0.5) / len(axis_px)


def _ticks(axis_px: Floats) -> range:
    step = next(s for e in range(5) for s in (10**e, 2 * 10**e, 5 * 10**e) if s >= len(axis_px) / 7)
    return range(math.ceil(axis_px[0] / step) * step, axis_px[-1] + 1, step)
