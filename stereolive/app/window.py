"""The main window: it polls the runner, and holds the lab, the calibration page or an exhibit."""

from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QSizePolicy, QStackedWidget, QWidget

from stereolive.app.lab.screen import Lab
from stereolive.app.lab.toolbar import Toolbar
from stereolive.app.preferences import PreferencesFile
from stereolive.app.recording import RecordingBand
from stereolive.app.stats import Stats
from stereolive.app.visitor.options import StandOptions
from stereolive.app.visitor.screen import VisitorScreen
from stereolive.app.visitor.table import EXHIBITS
from stereolive.app.widgets import theme
from stereolive.app.widgets.parts import column, fill
from stereolive.rig import Calibration
from stereolive.runner import LiveFrame, Runner, Status
from stereolive.settings.resolve import BASELINE
lazy from stereolive.app.calibration.page import CalibrationPage

POLL_MS = 5
PLOT_EVERY_S = 0.06  # one plot at a time
STATUS_EVERY_S = 0.125
PREFERRED_SIZE = (1600, 900)
FRAME_PX = (16, 48)  # for the title bar and borders, which are unknown until the window is shown
EXPORT_CLOSE_S = 0.4


class MainWindow(QWidget):
    """Closing it finishes any take, in sight, and then closes the runner."""

    status_seen = Signal(object)

    def __init__(self, runner: Runner, stats: Stats | None = None, stand: StandOptions | None = None) -> None:
        super().__init__()
        self.runner, self.stats = runner, stats or Stats()
        self.stand = stand or StandOptions()
        self.frame: LiveFrame | None = None
        self.visitor: VisitorScreen | None = None
        self.calibration_page: QWidget | None = None
        self._preferences_file = PreferencesFile()
        self._lab_geometry = QByteArray()
        self.closing = self._quitting = False
        self._plots_s = self._status_s = 0.0
        self.band = RecordingBand()
        self.lab = Lab(runner, self._preferences_file.preferences, self.stats)
        self.toolbar = Toolbar(self.lab, self.stand)
        self.lab.set_header(self.toolbar)
        self.modes = QStackedWidget()
        self.modes.addWidget(self.lab)
        fill(column(self), self.band, self.modes)

        self.lab.exhibit_wanted.connect(self.start_exhibit)
        self.lab.calibration_wanted.connect(self.start_calibration)
        self.lab.full_screen_wanted.connect(self._toggle_full_screen)
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)
        self.lab.stage.painted.connect(self._painted)
        self.lab.stage.placeholder.eyes[0].painted.connect(self._painted)
        if self._preferences_file.problem:
            self.lab.notices.warn(self._preferences_file.problem)
        self._show_status(runner.status())
        self._place()
        self.lab.stage.setFocus()
        self.timer = QTimer(self, interval=POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.poll)
        self.timer.start()
        # An event, since a signal emitted from the drawing thread sometimes failed in PySide.
        runner.drawing.on_frame = lambda: QCoreApplication.postEvent(self, QEvent(QEvent.Type.User))

    def poll(self) -> None:
        """Show the newest frame if there is one. Slower work takes a turn on which no frame came."""
        if self.closing and not self.runner.takes.finishing:
            self.close()
            return
        mode, now_s = self.modes.currentWidget(), self.runner.clock()
        frame = (mode.runner if isinstance(mode, VisitorScreen) else self.runner).frame
        fresh, self.frame = frame is not self.frame, frame
        if fresh and isinstance(mode, Lab | VisitorScreen) and not self.isMinimized():
            mode.show_frame(frame)
        if now_s - self._status_s >= STATUS_EVERY_S * (1 + fresh):
            self._status_s = now_s
            self._show_status(self.runner.status())
        elif now_s - self._plots_s >= PLOT_EVERY_S * (1 + fresh) and mode is self.lab:
            self._plots_s = now_s
            self.lab.refresh_plots()

    def customEvent(self, _: QEvent) -> None:
        """A frame has been drawn, and need not wait for the timer."""
        if self.timer.isActive():
            self.poll()

    def start_exhibit(self, name: str = "") -> None:
        """Give visitors the whole of the chosen display."""
        if self.visitor is None:
            self.visitor = VisitorScreen(self.runner, name or EXHIBITS[0], self.stand)
            self.visitor.leave.connect(self.return_to_lab)
            self.visitor.painted.connect(self._painted)
            self.modes.addWidget(self.visitor)
        if self.modes.currentWidget() is not self.visitor:
            self.return_to_lab()
            self._lab_geometry = self.saveGeometry()
            self._switch_to(self.visitor)
            chosen = self._preferences_file.preferences.display
            screen = next(
                (s for s in QGuiApplication.screens() if chosen and s.name() == chosen), self.screen()
            )
            self.setScreen(screen)
            # This picks the display, and is all there is without a window manager.
            self.setGeometry(screen.geometry())
            self.showFullScreen()
        self.visitor.start(name or self.visitor.name)

    def start_calibration(self) -> None:
        if self.calibration_page is None:
            page = self.calibration_page = CalibrationPage(self.runner)
            page.calibrated.connect(self._use_calibration)
            page.leave.connect(self.return_to_lab)
            self.modes.addWidget(page)
        self.runner.transport.set(paused=False)
        self._switch_to(self.calibration_page)

    def return_to_lab(self) -> None:
        if self.visitor and self.modes.currentWidget() is self.visitor:
            self.visitor.stop()
            self.showNormal()
            self.restoreGeometry(self._lab_geometry)
        self._switch_to(self.lab)
        self.lab.stage.setFocus()

    def quit(self) -> None:
        """Close, even if a kiosk is locked."""
        self._quitting = True
        self.close()

    @property
    def refuses_to_close(self) -> bool:
        return bool(self.visitor and self.visitor.locked and not self._quitting and not self.closing)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.visitor and self.refuses_to_close:
            self.visitor.say_how_to_unlock()
            event.ignore()
            return
        self.closing = True
        self.runner.takes.stop()
        if self.runner.takes.finishing:  # `poll` closes it once that is done
            self.modes.setEnabled(False)
            event.ignore()
        elif self.timer.isActive():
            self._shut_down()

    def _shut_down(self) -> None:
        """A thread that is inside the compiler or a driver is left behind."""
        self.timer.stop()
        self.runner.drawing.on_frame = lambda: None
        exhibiting = self.modes.currentWidget() is self.visitor
        if self.visitor:
            self.visitor.stop()
        for dialog in self.findChildren(QDialog):
            dialog.hide()  # the picker lets go of its cameras
        if self.calibration_page:
            self.calibration_page.close()
        if self.lab.export_dialog:
            self.lab.export_dialog.shutdown(EXPORT_CLOSE_S)
        if self.lab.stage.filters:
            self.lab.stage.filters.shutdown()
        self.runner.close()
        self.lab.remember_layout()
        geometry = self._lab_geometry if exhibiting else self.saveGeometry()
        self._preferences_file.preferences.geometry = bytes(geometry.toHex().data()).decode()
        self._preferences_file.save()

    def _show_status(self, status: Status) -> None:
        self.band.show_status(status)
        title = " – ".join(filter(None, ("RECORDING" * bool(status.recording), status.name, "stereolive")))
        if title != self.windowTitle():
            self.setWindowTitle(title)
        if self.modes.currentWidget() is self.lab:
            self.toolbar.show_status(status)
            self.lab.refresh_status(status)
        elif self.visitor and self.visitor.locked and self.windowState() != Qt.WindowState.WindowFullScreen:
            self.showFullScreen()  # the desktop has minimised or restored it
        self.status_seen.emit(status)

    def _painted(self) -> None:
        if self.frame:
            self.stats.frame_painted(self.frame, self.runner.clock())
        else:
            self.stats.picture_painted(self.runner.clock())

    def _use_calibration(self, calibration: Calibration) -> None:
        # The board gave the true baseline, which an older typed one must not override, even for one frame.
        with self.lab.notices.reporting():
            choices = self.runner.setup.choices.edited({BASELINE: None})
            self.runner.change(calibration=calibration, choices=choices)
            self.lab.notices.say("Using the new calibration, until the source changes.")
            self.lab.panel.calibration.remember()

    def _switch_to(self, mode: QWidget) -> None:
        # A stack is as large as its largest page unless told to ignore the hidden ones.
        for index in range(self.modes.count()):
            if page := self.modes.widget(index):
                policy = QSizePolicy.Policy.Preferred if page is mode else QSizePolicy.Policy.Ignored
                page.setSizePolicy(policy, policy)
        self.modes.setCurrentWidget(mode)
        self.frame = None

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _place(self) -> None:
        self.resize(*map(theme.px, PREFERRED_SIZE))
        self.restoreGeometry(
            QByteArray.fromHex(self._preferences_file.preferences.geometry.encode(errors="ignore"))
        )
        if self.windowState() == Qt.WindowState.WindowNoState:
            room = self.screen().availableGeometry().size() - QSize(*map(theme.px, FRAME_PX))
            self.resize(self.size().boundedTo(room))
