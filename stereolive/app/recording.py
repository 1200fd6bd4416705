"""The record button, and the red band across the window for as long as a take runs."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from stereolive.app.preferences import Preferences, default_takes_folder
from stereolive.app.widgets import theme
from stereolive.app.widgets.notices import Notices
from stereolive.app.widgets.parts import Readout, add_choices, ask_for_paths, clock_text, tooltip
from stereolive.runner import Runner, Status
lazy from stereolive.recording import new_take_folder

QUALITIES = {
    "standard": "Standard: exact brightness",
    "lossless": "Lossless: exact colour too, larger",
    "compact": "Compact: smaller, without the faintest texture",
}


class RecordingBand(Readout):
    """Shown in every mode, so that visitors know too."""

    def __init__(self) -> None:
        super().__init__(align=Qt.AlignmentFlag.AlignHCenter)
        self.setFont(theme.font(theme.px(15), bold=True))
        self.setFixedHeight(theme.px(28))
        self.hide()

    def show_status(self, status: Status) -> None:
        if take := status.recording:
            lost = f"   {take.dropped} pairs lost" if take.dropped else ""
            self.show_text(f"●  RECORDING   {clock_text(take.duration_s)}{lost}", "white")
        elif status.finishing:
            self.show_text("Finishing the take: the disk is catching up…", "white")
        self.setVisible(take is not None or status.finishing)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.RECORDING))
        super().paintEvent(event)


class RecordButton(QPushButton):
    def __init__(self, runner: Runner, preferences: Preferences, notices: Notices) -> None:
        super().__init__("● Record")
        self._runner, self._preferences, self._notices = runner, preferences, notices
        self._reported: object = None
        self.setCheckable(True)
        self.setProperty("role", "record")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(tooltip("Record both raw views as a new take (Ctrl+R). The Save menu says where."))
        self.setFixedWidth(theme.px(90))
        self.clicked.connect(self._toggle)

    @property
    def folder(self) -> Path:
        return (
            Path(self._preferences.takes_folder) if self._preferences.takes_folder else default_takes_folder()
        )

    def show_status(self, status: Status) -> None:
        recording = status.recording is not None
        self.setChecked(recording)
        self.setText("■ Stop" if recording else "● Record")
        self.setEnabled(recording or (status.kind is not None and status.duration_s != 0))
        if (take := status.last_take) and take is not self._reported:
            self._reported = take
            if take.error:
                self._notices.warn(take.error)
            else:
                lost = f" {take.dropped} were lost, and their gaps are marked." if take.dropped else ""
                self._notices.say(f"Saved {take.pairs} pairs in {take.where}.{lost}")

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Folder for takes…", self._ask_for_folder).setToolTip(tooltip(f"Now {self.folder}"))
        add_choices(menu.addMenu("Quality of takes"), QUALITIES, self._preferences, "take_quality")

    def _toggle(self, start: bool) -> None:
        if start:
            with self._notices.reporting():
                folder = new_take_folder(self.folder)
                quality = self._preferences.take_quality
                self._runner.start_recording(
                    folder, lossless=quality == "lossless", compact=quality == "compact"
                )
                self._notices.say(f"Recording to {folder}.")
        else:
            self._runner.takes.stop()
        self.show_status(self._runner.status())

    def _ask_for_folder(self) -> None:
        def chosen(paths: list[str]) -> None:
            self._preferences.takes_folder = paths[0]

        ask_for_paths(
            self, "Folder for takes", chosen, start=str(self.folder), mode=QFileDialog.FileMode.Directory
        )
