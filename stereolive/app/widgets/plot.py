"""A quiet pyqtgraph plot with a title and a key. It costs nothing until it first has data to show."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
lazy import pyqtgraph as pg

from stereolive.app.widgets import theme
from stereolive.app.widgets.parts import column
from stereolive.frames import Floats


class Plot(QWidget):
    """Curves, dots and marks are made on first use of their name, and only moved afterwards."""

    def __init__(
        self,
        title: str,
        x_label: str,
        key: Sequence[tuple[str, str]] = (),
        background: str = theme.BACKGROUND,
    ) -> None:
        super().__init__()
        self.title, self.note = title, ""
        self.items: dict[str, Any] = {}
        self._x_label, self._key, self._background = x_label, key, background
        self._graph: Any = None
        self._ranges: object = None
        self._layout = column(self)
        self._enlargement = 0.0
        self.enlarge(1.0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAccessibleName(title or x_label)

    def sizeHint(self) -> QSize:
        return QSize(160, 120)

    def enlarge(self, factor: float) -> None:
        """Scale the type and the lines. The plot is then empty until it is given its data again."""
        if factor == self._enlargement:
            return
        self._enlargement = factor
        above_px = self._px(22) * bool(self.title) + self._px(16) * bool(self._key)
        self._layout.setContentsMargins(0, above_px, 0, self._px(14))
        if self._graph is not None:
            self._graph.clear()
            self.items, self._ranges = {}, None
            self._size_axes()

    def set_ranges(
        self,
        x: tuple[float, float],
        y: tuple[float, float],
        y_ticks: Sequence[float],
        x_ticks: Sequence[float] = (),
    ) -> None:
        if (x, y) != self._ranges:
            self._ranges = x, y
            graph = self.graph()
            graph.setXRange(*x, padding=0.03)
            graph.setYRange(*y, padding=0.08)
            for side, ticks in (("left", y_ticks), ("bottom", x_ticks)):
                graph.getAxis(side).setTicks([[(tick, f"{tick:g}") for tick in ticks]] if ticks else None)

    def set_note(self, note: str) -> None:
        if note != self.note:
            self.note = note
            self.update(0, 0, self.width(), self._px(22))

    def curve(self, name: str, x: Floats, y: Floats, colour: str, width_px: float = 2) -> None:
        if name not in self.items:
            pen = pg.mkPen(colour, width=width_px * self._px(10) / 10 * self.devicePixelRatioF())
            self._add(name, pg.PlotCurveItem(pen=pen, antialias=True, connect="finite"))
            # Stroking one wide, smooth path is many times slower than drawing its segments.
            self.items[name].setSegmentedLineMode("on")
        known = np.isfinite(x) & np.isfinite(y)
        self.items[name].setData(*((np.asarray(x), np.asarray(y)) if known.any() else ()))

    def dots(self, name: str, x: Floats, y: Floats, colour: str, symbol: str = "o") -> None:
        if name not in self.items:
            self._add(name, pg.ScatterPlotItem(pen=None, brush=colour, symbol=symbol, size=self._px(9)))
        known = np.isfinite(x) & np.isfinite(y)
        self.items[name].setData(x=np.asarray(x)[known], y=np.asarray(y)[known])

    def mark(self, name: str, x: float | None, colour: str, text: str = "", side: int = 1) -> None:
        """A dashed upright line, with its text to the right (`side` 1) or left (-1). None or NaN hides it."""
        if name not in self.items:
            written = {"color": colour, "position": 0.5 + 0.15 * side}
            pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine)
            self._add(name, pg.InfiniteLine(pen=pen, label="", labelOpts=written))
            self.items[name].label.setFont(theme.font(self._px(11)))
        line, known = self.items[name], x is not None and bool(np.isfinite(x))
        line.setVisible(known)
        if known:
            line.label.anchors = [(0 if side > 0 else 1, 0.5)] * 2
            line.setValue(x)
            line.label.setFormat(text)

    def blank(self) -> None:
        """Show no data, as when the source is interrupted."""
        for item in self.items.values():
            (item.hide if hasattr(item, "label") else item.clear)()
            item.update()
        self.set_note("")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.items:
            return
        with QPainter(self) as painter:
            x, y = 0, 0
            if self.title:
                painter.setFont(theme.font(self._px(theme.TEXT_PX), bold=True))
                painter.drawText(QPointF(0, self._px(16)), self.title)
                x, y = painter.fontMetrics().horizontalAdvance(self.title) + self._px(10), self._px(22)
            painter.setFont(theme.font(self._px(11)))
            painter.setPen(QColor(theme.MUTED))
            note = painter.fontMetrics().elidedText(self.note, Qt.TextElideMode.ElideRight, self.width() - x)
            painter.drawText(QPointF(x, self._px(16)), note)
            below = self.rect().adjusted(self._px(28), 0, 0, 0)
            painter.drawText(
                below, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, self._x_label
            )
            x = 0
            for colour, text in self._key:
                painter.fillRect(x, y + self._px(6), self._px(10), self._px(3), QColor(colour))
                painter.drawText(QPointF(x + self._px(14), y + self._px(11)), text)
                x += painter.fontMetrics().horizontalAdvance(text) + self._px(24)

    def _add(self, name: str, item: Any) -> None:
        self.items[name] = item
        self.graph().addItem(item, ignoreBounds=True)
        self.graph().show()
        self.update()

    def graph(self) -> Any:
        """The pyqtgraph widget, made on first use and shown once it has data."""
        if self._graph is None:
            graph = self._graph = pg.PlotWidget(background=self._background, enableMenu=False)
            graph.setMouseEnabled(False, False)
            graph.hideButtons()
            graph.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            graph.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            graph.setAcceptDrops(False)
            graph.viewport().setAcceptDrops(False)
            for side in ("left", "bottom"):
                axis = graph.getAxis(side)
                axis.setPen(theme.LINE)
                axis.setTextPen(theme.MUTED)
                axis.setStyle(maxTickLevel=0, tickLength=3, hideOverlappingLabels=False)
                axis.enableAutoSIPrefix(False)
            self._size_axes()
            self._layout.addWidget(graph)
            graph.hide()
        return self._graph

    def _size_axes(self) -> None:
        left, bottom = self._graph.getAxis("left"), self._graph.getAxis("bottom")
        for axis in (left, bottom):
            axis.setTickFont(theme.font(self._px(10)))
        left.setWidth(self._px(28))
        bottom.setHeight(self._px(17))
        self._graph.getPlotItem().layout.setContentsMargins(1, 1, self._px(6), 1)  # for the last tick's text

    def _px(self, size: float) -> int:
        return theme.px(size * self._enlargement)
