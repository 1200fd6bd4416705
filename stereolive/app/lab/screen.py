"""Lab mode: one large page, the strip of the others, the side panel and the timeline."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from stereolive.app.lab import pages, saving
from stereolive.app.lab.history import History
from stereolive.app.lab.opening import Opening
from stereolive.app.lab.page_area import PageArea
from stereolive.app.lab.panel import Panel
from stereolive.app.lab.presenting import Presenting, ProbeAside
from stereolive.app.lab.probing import Probing
from stereolive.app.lab.rig_panel import is_remembered, needs_attention
from stereolive.app.lab.snapshot import photograph, snapshot
from stereolive.app.lab.strip import Strip
from stereolive.app.lab.transport import TransportBar
from stereolive.app.preferences import Preferences
from stereolive.app.stats import Stats
from stereolive.app.widgets import theme
from stereolive.app.widgets.notices import Notices
from stereolive.app.widgets.parts import column, row_of
from stereolive.rig.alignment.status import EXCHANGED
from stereolive.runner import LiveFrame, Runner, Status
lazy from stereolive.app.lab.clip_dialog import ClipDialog
lazy from stereolive.app.lab.exporting import ExportDialog
lazy from stereolive.app.lab.filming import Subject

SWAPPED = f"{EXCHANGED} If that is wrong, press “Undo swap” in the side panel."
RATES_EVERY_S = 0.5
REMEMBERED = "Using the calibration remembered for these cameras. Forget is under Rig and calibration."
NO_FRAME = "There is no processed picture to save yet."


class Lab(QWidget):
    """The main window calls `show_frame` for every frame, and the `refresh` methods at their slower rates."""

    exhibit_wanted = Signal(str)  # empty: the last one
    calibration_wanted = Signal()
    full_screen_wanted = Signal()

    def __init__(self, runner: Runner, preferences: Preferences, stats: Stats) -> None:
        super().__init__()
        self.runner, self.preferences, self._stats = runner, preferences, stats
        self.export_dialog: ExportDialog | None = None
        self.clip_dialog: ClipDialog | None = None
        self._frame: LiveFrame | None = None
        self._on_screen = self._filming = False
        self._told: tuple[object, set[str]] = (None, set())  # the source, and what was said about it
        self._rates_s = 0.0
        self.notices = Notices()
        self.stage, self.strip, self.timeline = PageArea(runner), Strip(runner), TransportBar(runner)
        self.panel = Panel(runner, self.notices)
        self.opening = Opening(self, runner, preferences, self.notices)
        self.aside, self._unseen_aside = ProbeAside(), ProbeAside()
        # A window that is never shown: photographing a hidden part of this one would make room for it.
        self._unseen_aside.setParent(self, Qt.WindowType.Tool)
        self.probing = Probing(runner, (self.panel.probe, self.aside), self.notices)
        self.presenting = Presenting(self.stage, self.notices, self.aside)
        self._lay_out()
        self._connect()
        self.choose(preferences.page if preferences.page in pages.BY_NAME else pages.PAGES[0].name)
        for name, section in self.panel.sections.items():
            section.heading.setChecked(name in preferences.unfolded)
        self.setAcceptDrops(True)

    def set_header(self, header: QWidget) -> None:
        self._grid.addWidget(header, 0, 0, 1, 3)
        self.presenting.furniture.append(header)

    def choose(self, name: str) -> None:
        page = pages.BY_NAME[name]
        self.stage.choose(page)
        self.strip.show_page(page)
        self.notices.dismiss()
        self._tell(self.runner.status(), self._frame)
        self.panel.unfold(page.section)
        self._place_aside()

    def turn_page(self, step: int) -> None:
        self.choose(pages.PAGES[(pages.PAGES.index(self.stage.shown.page) + step) % len(pages.PAGES)].name)

    def show_panel(self, shown: bool) -> None:
        self.panel.setVisible(shown)
        self._place_aside()

    def _place_aside(self) -> None:
        is_own_read_out = self.stage.shown.page.name == "cells"
        self.aside.setVisible(self.probing.pinned and self.panel.isHidden() and not is_own_read_out)

    def toggle_pin(self) -> None:
        self.probing.toggle_pin()
        self._place_aside()
        pinned = "The probe is pinned. Right-click or press K to let it go."
        self.notices.say(pinned if self.probing.pinned else "The probe follows the pointer.")

    def zoom(self, by: float) -> None:
        self.stage.shown.zoom(self.probing.place, by)

    def toggle_following(self) -> None:
        settings = self.runner.settings
        follow = settings.fusion.fixation != "nearest"
        self.runner.configure(settings.changed("fusion", fixation="nearest" if follow else "scene"))
        self.notices.say(
            "Following the nearest object." if follow else "Looking at the scene's middle depth."
        )

    def save_snapshot(self) -> None:
        if self._frame:
            self.stage.settle(self.probing.place)
            image = snapshot(self._made_ready(self._frame, with_probe=True), self._frame.result)
            saving.ask_to_save_snapshot(self.stage, image, self.notices)
        else:
            self.notices.warn(NO_FRAME)

    def save_cloud(self) -> None:
        if self._frame:
            saving.ask_to_save_cloud(self, self._frame.result, self.notices)
        else:
            self.notices.warn(NO_FRAME)

    def export(self) -> None:
        if self.runner.status().kind in (None, "camera"):
            self.notices.warn(
                "An export needs a file or a built-in scene. From cameras, record a take and open it."
            )
            return
        self.export_dialog = self.export_dialog or ExportDialog(self.runner, self)
        self.export_dialog.offer(self.timeline.marks)

    def save_clip(self) -> None:
        status = self.runner.status()
        if not status.duration_s:
            self.notices.warn(
                "A clip needs a video or a built-in scene. From cameras, record a take and open it."
            )
        elif status.recording:
            self.notices.warn("A take is being recorded. Stop it before you save a clip.")
        else:
            self.clip_dialog = self.clip_dialog or ClipDialog(self.runner, self.page_subject, self)
            self.clip_dialog.offer(self.stage.shown.page.title, self.timeline.marks)

    @contextmanager
    def page_subject(self) -> Iterator[Subject]:
        """The page on show, for filming, with the probe's read-out if that is pinned."""

        filmed_run = None

        def show(frame: LiveFrame) -> Callable[[], QImage] | None:
            nonlocal filmed_run
            if not self.stage.shown.requests().keys() <= frame.pictures.keys():
                return None
            if filmed_run != frame.run:  # the plots are to hold the clip's past alone
                filmed_run, self.probing.history, self._frame = frame.run, History(), None
            self.show_frame(frame)
            return lambda: photograph(self._made_ready(frame, with_probe=self.probing.pinned))

        self._filming = True
        try:
            yield show
        finally:
            self._filming = False
            self._set_on_screen(self.isVisible())

    def prepare_plots(self) -> None:
        """Load pyqtgraph while the models are getting ready, so that no frame has to wait for it."""
        for plot in (*self.stage.shown.plots, self.panel.probe.tuning, self.panel.probe.history):
            plot.graph()

    def remember_layout(self) -> None:
        self.presenting.set_active(False)
        self.preferences.page = self.stage.shown.page.name
        self.preferences.panel_shown = not self.panel.isHidden()
        self.preferences.unfolded = [
            name for name, part in self.panel.sections.items() if part.heading.isChecked()
        ]

    def show_frame(self, frame: LiveFrame | None) -> None:
        before, self._frame = self._frame, frame
        self.stage.show_frame(frame, self.probing.place)
        if frame is None:
            self.probing.refresh(None, [])
            self.refresh_status(self.runner.status())
        elif before is None or frame.result is not before.result:
            self.probing.history.add(frame)
            if self.stage.filters:
                self.stage.filters.offer(frame.result.left, frame.result.right)

    def refresh_plots(self) -> None:
        self.probing.refresh(self._frame, self.stage.shown.plots)

    def refresh_status(self, status: Status) -> None:
        frame = self._frame
        if frame is None:
            self.stage.placeholder.show_status(status)
            self.stage.placeholder.show_pair(None if status.error else self.runner.pair)
        elif status.paused:
            self.stage.settle(self.probing.place)
        self.timeline.show_status(status)
        self.strip.refresh()
        self.panel.show_settings()
        alignment = frame.result.rectified.alignment if frame else None
        self.panel.show_alignment(alignment)
        self.panel.calibration.show_frame(frame)
        self.panel.known_distance.show_frame(frame)
        self._tell(status, frame)
        if frame and self.stage.filters and self.stage.filters.is_empty:  # paused, no new result will come
            self.stage.filters.offer(frame.result.left, frame.result.right)
        self._show_rates(status, frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._set_on_screen(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_on_screen(self._filming)  # a minimised window goes on with its clip

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Only local files: a dragged link must not open a connection."""
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.opening.open_paths([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])
        event.acceptProposedAction()

    def _made_ready(self, frame: LiveFrame, *, with_probe: bool) -> list[QWidget]:
        """What a saved picture shows, with every plot brought up to this frame."""
        aside = (self._unseen_aside if self.aside.isHidden() else self.aside) if with_probe else None
        self.probing.refresh_now(frame, self.stage.shown.plots, aside)
        self._unseen_aside.resize(self._unseen_aside.width(), self.stage.height())
        return [self.stage, aside] if aside else [self.stage]

    def _set_on_screen(self, on_screen: bool) -> None:
        self._on_screen = on_screen
        self._ask_for_pictures()
        self.strip.ask_for_pictures(on_screen)
        if not on_screen:
            self.show_frame(None)

    def _ask_for_pictures(self) -> None:
        self.runner.drawing.want("lab", self.stage.shown.requests() if self._on_screen else {})

    def _tell(self, status: Status, frame: LiveFrame | None) -> None:
        """Say once what is new about a source, and keep saying what still matters."""
        if status.kind and self._told[0] is not self.runner.setup.specs:
            self._told = self.runner.setup.specs, set()
            if status.kind == "file":
                self.opening.remember_source()
            if self.stage.filters:
                self.stage.filters.clear()
        if is_remembered(self.runner) and REMEMBERED not in self._told[1]:
            self._told[1].add(REMEMBERED)
            self.notices.say(REMEMBERED)
        notes = status.notes + (SWAPPED,) * bool(frame and frame.result.rectified.alignment.exchanged)
        if news := [note for note in notes if note not in self._told[1]]:
            self._told[1].update(news)
            self.notices.warn(" ".join(news))
        if frame is None:
            self.notices.set_standing("")
        elif needs_attention(alignment := frame.result.rectified.alignment):
            self.notices.set_standing(alignment.message, theme.WARNING)
        elif alignment.distances and frame.result.rectified.geometry is None:
            self.notices.set_standing(alignment.distances, theme.WARNING)
        elif status.lowered:
            lowered = f"To keep up, this machine is working at {_size_text(frame)}. "
            self.notices.set_standing(lowered + self.stage.shown.page.caption)
        else:
            self.notices.set_standing(self.stage.shown.page.caption)

    def _show_rates(self, status: Status, frame: LiveFrame | None) -> None:
        now_s = self.runner.clock()
        if frame is None:
            self.timeline.rates.show_text("")
        elif now_s - self._rates_s >= RATES_EVERY_S:
            self._rates_s, recent = now_s, self._stats.recent(now_s)
            parts = [f"{'lowered to' if status.lowered else 'working at'} {_size_text(frame)}"]
            if recent and not status.paused:
                parts[:0] = f"{recent[0]:.0f} fps", f"{recent[1]:.0f} ms delay"
            self.timeline.rates.show_text(
                "  ·  ".join(parts), theme.WARNING if status.lowered else theme.MUTED
            )

    def _lay_out(self) -> None:
        switch = QWidget()
        column(switch).addWidget(self.strip.switch)
        self.presenting.furniture += switch, self.strip, self.timeline
        caption = row_of((self.notices, 1), switch)
        caption.setContentsMargins(theme.px(12), 0, theme.px(12), theme.px(4))
        grid = self._grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.stage, 1, 0)
        grid.addLayout(caption, 2, 0)
        grid.addWidget(self.panel, 1, 1, 2, 1)
        grid.addWidget(self.aside, 1, 2, 2, 1)
        self.aside.hide()
        grid.addWidget(self.strip, 3, 0, 1, 3)
        grid.addWidget(self.timeline, 4, 0, 1, 3)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 1)

    def _connect(self) -> None:
        stage, opening = self.stage, self.opening
        self.strip.chosen.connect(self.choose)
        stage.requests_changed.connect(self._ask_for_pictures)
        stage.pointed.connect(self.probing.point)
        stage.pointer_left.connect(self.probing.rest)
        stage.pin_wanted.connect(self.toggle_pin)
        stage.clicked.connect(self.probing.fixate)
        stage.clicked.connect(self.panel.known_distance.choose)
        stage.placeholder.layout_chosen.connect(opening.reopen)
        stage.placeholder.retry_wanted.connect(opening.reopen)
        stage.placeholder.other_eye_wanted.connect(opening.ask_for_other_eye)
        opening.calibration_dropped.connect(self.panel.calibration.load)
        opening.settings_dropped.connect(lambda path: self.panel.load(Path(path)))


def _size_text(frame: LiveFrame) -> str:
    height, width = frame.result.left.shape[:2]
    return f"{width}×{height}"
