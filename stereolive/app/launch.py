"""Starts Qt and the runner, and serves unattended runs."""

import gc
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication
lazy from pyqtgraph.util.garbage_collector import GarbageCollector

from stereolive.app.lab.pages import BY_NAME
from stereolive.app.lab.saving import png_of
from stereolive.app.reports import save_screenshot, save_stats
from stereolive.app.stats import Stats, process_age_s
from stereolive.app.visitor.options import StandOptions
from stereolive.app.visitor.table import EXHIBITS, listing
from stereolive.app.widgets import theme
from stereolive.app.window import MainWindow
from stereolive.errors import CameraError, LayoutError, OutputError, SettingsError, StereoliveError
from stereolive.rig import Calibration
from stereolive.runner import Runner, Status
from stereolive.runner.heap import tame_heap
from stereolive.settings.resolve import Choices
lazy from stereolive.sources.cameras import ask_permission, is_camera

# Each of the three threads needs the interpreter only briefly between kernels; by default it would wait 5 ms.
SWITCH_INTERVAL_S = 0.001
AFTER_PAINT_MS = 20
COLLECT_EVERY_S = 0.1


@dataclass(frozen=True)
class Unattended:
    quit_after_s: float | None = None
    screenshot: Path | None = None
    stats: Path | None = None
    signals: Sequence[int] = ()  # those received so far


def application() -> QApplication:
    tame_heap()
    existing = QApplication.instance()
    app = existing if isinstance(existing, QApplication) else QApplication(["stereolive"])
    theme.apply(app)
    return app


def collect_garbage_here() -> Any:
    """Collect cycles on this thread only, for Qt's objects must not die on another. Keep the result."""
    return GarbageCollector(interval=COLLECT_EVERY_S)


class _Run(MainWindow):
    """A window that watches its first source, and reports as it closes."""

    def __init__(self, runner: Runner, unattended: Unattended, stand: StandOptions) -> None:
        super().__init__(runner, Stats(time.perf_counter() - process_age_s()), stand)
        self.failure: BaseException | None = None
        self.collector: Any = None
        self._starting, self._frozen = True, False
        self._earlier_take: object = None
        self._unattended = unattended
        self.status_seen.connect(self._watch)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.refuses_to_close:
            super().closeEvent(event)
            return
        if not self.closing:
            self._earlier_take = self.runner.takes.finished
        try:
            if not self.closing and not self.failure:
                self._report()
                if self._unattended.quit_after_s is not None:
                    self.failure = self._error_on_show()
        except StereoliveError as error:
            self.failure = error
        super().closeEvent(event)

    def _shut_down(self) -> None:
        super()._shut_down()
        if (take := self.runner.takes.finished) and take is not self._earlier_take and take.error:
            self.failure = OutputError(take.error)  # the window is no longer there to say so
        QApplication.exit()  # even with a dialog open

    def _error_on_show(self) -> StereoliveError | None:
        """Not that of cameras for which a scene is standing in."""
        error = self.runner.status().error
        exhibiting = self.modes.currentWidget() is self.visitor
        return None if exhibiting and isinstance(error, CameraError) else error

    def _report(self) -> None:
        if path := self._unattended.stats:
            save_stats(self.stats.report(self.runner.clock()), path)
        if path := self._unattended.screenshot:
            save_screenshot(png_of(self.grab()), path)

    def _prepare(self) -> None:
        self.collector = self.collector or collect_garbage_here()
        self.lab.prepare_plots()

    def _watch(self, status: Status) -> None:
        """End the run if what was typed cannot be used, unless the window has a better answer."""
        if self.closing:
            return
        if self._unattended.signals:  # closing in good order finishes a running take
            self.failure = KeyboardInterrupt() if signal.SIGINT in self._unattended.signals else None
            self.quit()
            return
        if self.runner.pair and self.collector is None:
            QTimer.singleShot(AFTER_PAINT_MS, self, self._prepare)
        if self.stats.count and not self._frozen:
            self._starting, self._frozen = False, True
            gc.freeze()  # the libraries' own objects would make every full collection a visible stutter
        error = status.error or status.earlier_error
        if error and self._starting:
            self._starting = False
            attended = self.visitor is None and self._unattended.quit_after_s is None
            can_ask = attended and isinstance(error, LayoutError)
            has_scene_instead = self.visitor is not None and isinstance(error, CameraError)
            if not can_ask and not has_scene_instead:
                self.failure = error
                self.quit()


def launch(
    specs: Sequence[str],
    choices: Choices,
    calibration: Calibration | None,
    *,
    view: str | None = None,
    exhibit: str | None,
    stand: StandOptions,
    auto_size: bool,
    unattended: Unattended,
) -> None:
    """Show the window until it is closed. Raises what made the typed source unusable."""
    if exhibit is not None:
        listing(exhibit)
    if view is not None and view not in BY_NAME:
        raise SettingsError(f"There is no view called {view}. Use one of {', '.join(BY_NAME)}.")
    app = application()
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    if sys.platform == "darwin":
        _ask_camera_permission(specs)
    runner = Runner(choices, auto_size=auto_size)
    window = _Run(runner, unattended, stand)
    if view:
        window.lab.choose(view)
    window.show()
    app.processEvents()
    if window.isVisible():  # an early Ctrl-C has closed it already, and nothing would end the loop
        runner.open(*specs, source_settings=runner.settings.source, calibration=calibration)
        if exhibit or stand.kiosk:
            window.start_exhibit(exhibit or EXHIBITS[0])
        if unattended.quit_after_s is not None:
            QTimer.singleShot(round(1000 * unattended.quit_after_s), window, window.quit)
        app.exec()
    if window.failure:
        raise window.failure


def _ask_camera_permission(specs: Sequence[str]) -> None:
    """macOS puts its question only for the main thread."""
    if any(map(is_camera, specs)):
        ask_permission()
