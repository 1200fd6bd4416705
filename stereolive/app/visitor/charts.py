"""The exhibits' charts: big shapes, few words and no axes to read."""

import math
from functools import singledispatch
from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QLinearGradient

from stereolive.app.visitor.brush import LEFT, RIGHT, Brush, tint
from stereolive.app.visitor.display import Blends, CellRecord, DepthMeter, FusionTrack, Shares, Turns
from stereolive.app.visitor.layouts import LAYOUTS
from stereolive.render import palette
from stereolive.render.palette import Colour

TRACK_ARCMIN = 110.0
SPIKE, NEGATIVE = palette.WARNING, palette.ACCENT


@singledispatch
def paint_chart(chart: object, brush: Brush, area: QRectF) -> None:
    raise TypeError(f"There is no painter for {type(chart).__name__}")


@paint_chart.register
def _depth_meter(chart: DepthMeter, brush: Brush, area: QRectF) -> None:
    """The colour key, above a tank that drains as matches are lost."""
    brush.box(area, tint(palette.PANEL))
    x, y, width = area.x(), area.y(), area.width()
    key = QRectF(x + 52, y + 54, width - 104, 230)
    ramp = QLinearGradient(key.bottomLeft(), key.topLeft())
    ramp.setStops([(index / (len(chart.ramp) - 1), tint(stop)) for index, stop in enumerate(chart.ramp)])
    brush.painter.setBrush(ramp)
    brush.painter.drawRoundedRect(key, 12, 12)
    brush.text(QRectF(x + 8, y + 10, width - 16, 40), brush.say("near"), 26, bold=True)
    brush.text(QRectF(x + 8, key.bottom() + 4, width - 16, 40), brush.say("far"), 26, bold=True)
    tank = QRectF(x + 36, y + 366, width - 72, 190)
    brush.box(tank, tint(palette.BACKGROUND), 12)
    brush.box(tank.adjusted(0, tank.height() * (1 - chart.matched_share), 0, 0), tint(palette.ACCENT), 12)
    brush.outline(tank, tint(palette.LINE), 3, 12)
    brush.text(QRectF(x + 8, tank.bottom() + 8, width - 16, 60), brush.say("meter"), 20, palette.MUTED)


@paint_chart.register
def _fusion_track(chart: FusionTrack, brush: Brush, area: QRectF) -> None:
    """One lane for the way in and one for the way out, each coloured once its change has been seen."""
    brush.box(area, tint(palette.PANEL))
    start, length = area.x() + 40, area.width() - 80

    def along(arcmin: float) -> float:
        return start + length * min(1.0, max(0.0, arcmin / TRACK_ARCMIN))

    lanes = (
        (area.y() + 92, "coming", "split", chart.split_arcmin, 1, palette.DOUBLE),
        (area.y() + 242, "going", "joined", chart.joined_arcmin, -1, palette.FUSED),
    )
    for y, title, event, mark_arcmin, direction, colour in lanes:
        brush.text(QRectF(start - 14, y - 72, length, 40), brush.say(title), 25, align=LEFT, bold=True)
        brush.line([(start, y), (start + length, y)], tint(palette.LINE), 28)
        if mark_arcmin is not None:
            x = along(mark_arcmin)
            brush.line([(start, y), (x, y)], tint(palette.FUSED), 28)
            brush.line([(x + 14, y), (max(x + 14, start + length), y)], tint(palette.DOUBLE), 28)
            brush.line([(x, y - 24), (x, y + 24)], tint(palette.TEXT), 6)
            label = QRectF(min(max(x - 110, area.x()), area.right() - 220), y + 30, 220, 34)
            brush.text(label, brush.say(event), 23, colour, bold=True)
        for step in range(1, 8):
            brush.chevron(start + length * step / 8, y, direction, tint(palette.BACKGROUND, 0.5), 7)
    ends = QRectF(start - 14, area.bottom() - 54, length + 28, 40)
    brush.text(ends, brush.say("far"), 24, palette.MUTED, align=LEFT)
    brush.text(ends, brush.say("near"), 24, palette.MUTED, align=RIGHT)
    if chart.toy_arcmin is not None:
        # A single toy can only go on to split, and a double one to join.
        y = lanes[0 if chart.fused else 1][0]
        for offset in (0,) if chart.fused else (-13, 13):
            brush.disc(along(chart.toy_arcmin) + offset, y, 25, tint(palette.BACKGROUND))
            brush.disc(along(chart.toy_arcmin) + offset, y, 21, tint(palette.TEXT))


@paint_chart.register
def _blends(chart: Blends, brush: Brush, area: QRectF) -> None:
    """On each muddle, how much of either eye went into it."""
    brush.text(area, brush.say("meter"), 24, bold=True)
    for index, share in enumerate(chart.left_shares):
        muddle = LAYOUTS["unmix"].pictures[f"muddle {index}"]
        bar = QRectF(muddle.x() + 16, muddle.bottom() - 24, muddle.width() - 32, 12)
        brush.box(bar.adjusted(-4, -4, 4, 4), tint(palette.BACKGROUND), 10)
        _split_bar(brush, bar, share, palette.LEFT_EYE, palette.RIGHT_EYE)


@paint_chart.register
def _shares(chart: Shares, brush: Brush, area: QRectF) -> None:
    _split_bar(brush, area, chart.shared, palette.ACCENT, palette.WARNING)


def _split_bar(brush: Brush, bar: QRectF, share: float, first: Colour, second: Colour) -> None:
    cut, corner = share * (bar.width() - 4), bar.height() / 2
    brush.box(QRectF(bar.x(), bar.y(), cut, bar.height()), tint(first), corner)
    brush.box(bar.adjusted(cut + 4, 0, 0, 0), tint(second), corner)


@paint_chart.register
def _turns(chart: Turns, brush: Brush, area: QRectF) -> None:
    """A ribbon that scrolls to the left: the left eye's turns above, the right eye's below."""
    brush.box(area, tint(palette.PANEL))
    brush.text(QRectF(area.x() + 16, area.y(), 250, area.height()), brush.say("history"), 22, palette.MUTED)
    ribbon = area.adjusted(284, 9, -16, -9)
    x, step, half = ribbon.x(), ribbon.width() / len(chart.left_shares), ribbon.height() / 2
    for side, spell in groupby(np.sign(np.nan_to_num(chart.left_shares - 0.5)).tolist()):
        width = step * len(list(spell))
        if side:
            y, colour = (ribbon.y(), palette.LEFT_EYE) if side > 0 else (ribbon.y() + half, palette.RIGHT_EYE)
            brush.box(QRectF(x, y, width, half), tint(colour), 7)
        x += width


@paint_chart.register
def _cell_record(chart: CellRecord, brush: Brush, area: QRectF) -> None:
    colour = NEGATIVE if chart.negative else SPIKE
    top = QRectF(area.x(), area.y(), area.width(), 210)
    brush.box(top, tint(palette.PANEL))
    _cell(brush, top.x() + 112, top.center().y(), chart.rate, colour)
    axon = QRectF(top.x() + 230, top.y() + 70, top.width() - 260, 70)
    brush.text(axon.translated(0, -70), brush.say("spikes"), 24, align=LEFT, bold=True)
    for x in (axon.x() + axon.width() * chart.spike_ages).tolist():
        brush.painter.fillRect(QRectF(x, axon.y(), 2, axon.height() + 26), tint(colour))
    _curves(chart, brush, area.adjusted(0, 226, 0, 0))


def _cell(brush: Brush, x: float, y: float, rate: float, colour: Colour) -> None:
    """A neuron that glows as it fires."""
    rest, lit = np.array(palette.LINE) * 1.6, float(np.interp(rate, (0.35, 0.75), (0, 1)))
    red, green, blue = (rest + lit * (colour - rest)).astype(int).tolist()
    body = tint((red, green, blue))
    for radius in (92, 70, 52):
        brush.disc(x, y, radius, tint(colour, 0.14 * lit**2))
    for angle in (1.15, 2.0, 2.8, 3.6, 4.4, 5.2):
        fork = x + 56 * math.cos(angle), y + 56 * math.sin(angle)
        brush.line([(x, y), fork], body, 9)
        for turn in (-0.2, 0.22):
            brush.line([fork, (x + 88 * math.cos(angle + turn), y + 88 * math.sin(angle + turn))], body, 4)
    brush.line([(x, y), (x + 60, y + 10), (x + 108, y + 12)], body, 9)
    brush.disc(x, y, 33, body)
    brush.disc(x - 3, y - 2, 12, tint(palette.PANEL, 0.55))


def _curves(chart: CellRecord, brush: Brush, area: QRectF) -> None:
    brush.box(area, tint(palette.PANEL))
    brush.text(
        QRectF(area.x() + 30, area.y() + 10, area.width() - 60, 48),
        brush.say("curve"),
        24,
        align=LEFT,
        bold=True,
    )
    plot = area.adjusted(30, 66, -30, -60)
    ends = QRectF(plot.x(), plot.bottom() + 10, plot.width(), 40)
    brush.text(ends, brush.say("far"), 24, palette.MUTED, align=LEFT)
    brush.text(ends, brush.say("near"), 24, palette.MUTED, align=RIGHT)
    brush.line([(plot.x(), plot.bottom()), (plot.right(), plot.bottom())], tint(palette.LINE), 3)
    step = plot.width() / chart.curves.shape[1]
    for negative in (int(chart.negative), int(not chart.negative)):
        key, colour = ("negative", NEGATIVE) if negative else ("normal", SPIKE)
        tried = np.flatnonzero(np.isfinite(chart.curves[negative]))
        heights = plot.height() * np.minimum(chart.curves[negative, tried], 1)
        points = list(
            zip((plot.x() + step * (tried + 0.5)).tolist(), (plot.bottom() - heights).tolist(), strict=True)
        )
        if negative == chart.negative:
            for x, y in points:
                brush.box(
                    QRectF(QPointF(x - 0.4 * step, y), QPointF(x + 0.4 * step, plot.bottom())),
                    tint(colour),
                    5,
                )
        elif points:
            brush.line(points, tint(colour), 5)
        if points:
            label = QRectF(ends.center().x() - 250 + 230 * negative, ends.y(), 270, 40)
            brush.text(label, brush.say(key), 21, colour, bold=True)
    if chart.position is not None:
        x = plot.x() + plot.width() * chart.position
        brush.line([(x, plot.y()), (x, plot.bottom())], tint(palette.TEXT, 0.7), 3)
        brush.disc(x, plot.bottom(), 11, tint(palette.TEXT))
