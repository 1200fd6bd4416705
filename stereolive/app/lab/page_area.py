"""The large area: the chosen page while there is a frame, and otherwise the reason why there is none."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedWidget, QWidget

from stereolive.app.lab import pages
from stereolive.app.lab.cloud import CloudCanvas
from stereolive.app.lab.custom import CustomPart
from stereolive.app.lab.filters_panel import FiltersPanel
from stereolive.app.lab.pages import Page, Part, Split
from stereolive.app.lab.placeholder import Placeholder
from stereolive.app.lab.plots import LivePlot
from stereolive.app.widgets import theme
from stereolive.app.widgets.canvas import Canvas
from stereolive.app.widgets.parts import column
from stereolive.app.widgets.plot import Plot
from stereolive.app.widgets.zoom import Zoom
from stereolive.render import VIEWS
from stereolive.runner import LiveFrame, Runner
from stereolive.runner.drawing import DrawRequest

GAP_PX = 10
RINGED_VIEWS = {name for name, view in VIEWS.items() if view.on_left_eye}
SCENE_VIEWS = RINGED_VIEWS | {"right", "anaglyph", pages.PLAIN_LEFT, pages.PLAIN_RIGHT}


class PageWidget(QWidget):
    """A page's canvases and plots, built when it is first chosen."""

    def __init__(self, page: Page, stage: PageArea) -> None:
        super().__init__()
        self.page, self._runner = page, stage.runner
        self.canvases: dict[str, Canvas] = {}
        self.plots: list[LivePlot] = []
        self.customs: list[CustomPart] = []
        self.filters: FiltersPanel | None = None
        column(self, GAP_PX).addWidget(self._build(page.content))
        for name, canvas in self.canvases.items():
            canvas.top_aligned = len(self.canvases) > 1 and bool(self.plots)
            canvas.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            canvas.painted.connect(stage.painted)
            if isinstance(canvas, CloudCanvas):
                canvas.moved.connect(stage.requests_changed)
            elif name not in ("right", pages.PLAIN_RIGHT):  # the models answer for places in the left view
                canvas.pointed.connect(stage.pointed)
                canvas.clicked.connect(stage.clicked)
                canvas.pointer_left.connect(stage.pointer_left)
                canvas.setCursor(Qt.CursorShape.CrossCursor)
        for custom in self.customs:
            for signal in ("requests_changed", "pointed", "clicked", "pointer_left", "painted"):
                getattr(custom, signal).connect(getattr(stage, signal))
        for canvas in self.findChildren(Canvas):
            canvas.zoomable = True
        for canvas in self._scenes():
            canvas.zoomed.connect(self._share_zoom)

    def enlarge(self, factor: float) -> None:
        """Set all of the page's type this much larger than usual."""
        for canvas in self.findChildren(Canvas):
            canvas.text_px = theme.px(theme.TEXT_PX * factor)
            canvas.update()
        for plot in self.findChildren(Plot):
            plot.enlarge(factor)

    def zoom(self, place: tuple[float, float], by: float) -> None:
        """Enlarge the pictures of the scene about a place in it."""
        if scenes := self._scenes():
            self._share_zoom(scenes[0].zoom.about(*place, by))

    def requests(self) -> dict[str, DrawRequest]:
        drawing = self._runner.drawing
        wanted = {key: request for custom in self.customs for key, request in custom.requests().items()}
        return wanted | {
            name: canvas.request(drawing) if isinstance(canvas, CloudCanvas) else pages.request(name)
            for name, canvas in self.canvases.items()
        }

    def blank(self) -> None:
        for canvas in self.canvases.values():
            canvas.show_message("")
        for plot in self.plots:
            plot.blank()
        for custom in self.customs:
            custom.blank()

    def _scenes(self) -> list[Canvas]:
        """The canvases that each hold the whole scene once, and so zoom together."""
        return [canvas for name, canvas in self.canvases.items() if name in SCENE_VIEWS]

    def _share_zoom(self, zoom: Zoom) -> None:
        for canvas in self._scenes():
            canvas.set_zoom(zoom)

    def _build(self, part: Part) -> QWidget:
        widget: QWidget
        if isinstance(part, Split):
            widget = QWidget()
            direction = QBoxLayout.Direction
            box = QBoxLayout(direction.LeftToRight if part.horizontal else direction.TopToBottom, widget)
            box.setContentsMargins(0, 0, 0, 0)
            box.setSpacing(theme.px(GAP_PX if part.horizontal else GAP_PX // 2))
            for share, inner in part.parts:
                box.addWidget(self._build(inner), share)
        elif part == pages.FILTERS:
            widget = self.filters = FiltersPanel()
        elif isinstance(part, str):
            widget = self.canvases[part] = (
                CloudCanvas() if part == pages.CLOUD else Canvas(pages.VIEWS[part].title)
            )
        elif issubclass(part, CustomPart):
            self.customs.append(widget := part(self._runner))
        else:
            self.plots.append(widget := part())  # type: ignore[call-arg]
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        return widget


class PageArea(QStackedWidget):
    pointed = Signal(float, float)
    clicked = Signal(float, float)
    pointer_left = Signal()
    pin_wanted = Signal()
    painted = Signal()
    requests_changed = Signal()

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner, self._enlargement = runner, 1.0
        self.placeholder = Placeholder()
        self.built: dict[str, PageWidget] = {}
        self.addWidget(self.placeholder)
        self.shown = self._widget_of(pages.PAGES[0])

    @property
    def filters(self) -> FiltersPanel | None:
        return self.built[pages.FILTERS].filters if pages.FILTERS in self.built else None

    def choose(self, page: Page) -> None:
        if page is not self.shown.page:
            self.shown.blank()
            self.shown = self._widget_of(page)
            self.enlarge(self._enlargement)

    def enlarge(self, factor: float) -> None:
        self._enlargement = factor
        self.shown.enlarge(factor)
        self.requests_changed.emit()

    def show_frame(self, frame: LiveFrame | None, marker: tuple[float, float]) -> None:
        if frame is None:
            self.shown.blank()
            self.setCurrentWidget(self.placeholder)
            return
        for name, canvas in self.shown.canvases.items():
            canvas.marker = marker if name in RINGED_VIEWS else None
            if picture := frame.pictures.get(name):
                canvas.show_picture(picture)
        for custom in self.shown.customs:
            custom.set_probe(marker)
            custom.show_frame(frame)
        if self.currentWidget() is not self.shown:
            self.setCurrentWidget(self.shown)
            self.placeholder.show_pair(None)

    def settle(self, marker: tuple[float, float]) -> None:
        """While paused, no new frame comes to move the ring or bring the notes up to date."""
        for custom in self.shown.customs:
            custom.set_probe(marker)
        for name, canvas in self.shown.canvases.items():
            moved = name in RINGED_VIEWS and marker != canvas.marker
            if moved:
                canvas.marker = marker
            if moved or canvas.note_is_behind:
                canvas.settle()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.pin_wanted.emit()

    def _widget_of(self, page: Page) -> PageWidget:
        if page.name not in self.built:
            self.built[page.name] = PageWidget(page, self)
            self.addWidget(self.built[page.name])
        return self.built[page.name]
