"""Rounds of everything that happens at a stand, done to the real window, with a health reading after each."""

import gc
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from stereolive.app.lab import pages
from stereolive.app.visitor.kiosk import HOLD_S
from stereolive.app.visitor.table import EXHIBITS
from stereolive.app.window import MainWindow
from stereolive.compute import in_background
from stereolive.runner import Runner
from stereolive.settings import Settings
from stereolive.sources.cameras.device import Patience
from stereolive.sources.cameras.scripted import plugged_in
from tests.soak.stand import Stand

HANG_S = 180
ME = Path("/proc/self")
WINDOW_SIZES = ((1280, 720), (1600, 900), (1366, 768), (1920, 1080))
MODEL_GROUPS = ("disparity", "unmixing", "fusion")
EPISODES = len(pages.PAGES) + len(EXHIBITS) + 18  # in a round


@dataclass(frozen=True)
class Health:
    frames: int
    memory_mb: float
    threads: int
    handles: int
    latency_ms: float


class Day:
    def __init__(self, size, haste, episode_frames, takes_folder):
        self.frames = 0
        self.readings = []
        self._stand, self._episode_frames = Stand(size, haste), episode_frames
        self._rng = np.random.default_rng(0)
        self._latencies_ms, self._ahead_s = [], 0.0
        self._runner = Runner(auto_size=False, opener=self._stand.open)
        self._runner.drawing.want("soak", {"soak": self._check})
        self.window = MainWindow(self._runner)
        self._lab = self.window.lab
        self._lab.preferences.takes_folder = str(takes_folder)
        self._pages_folder = takes_folder / "pages"
        self._lab.stage.painted.connect(self._note_latency)
        # One timer for all waits: each `singleShot` to a Qt method leaves a few bytes behind.
        self._pause = QEventLoop()
        self._alarm = QTimer(interval=10, timeout=self._pause.quit)
        self._alarm.start()

    def run(self, finished, report):
        """Whole rounds, until `finished(day)`."""
        with plugged_in(*self._stand.cameras, patience=Patience(retry_s=0.05)):
            self.window.show()
            self._lab.opening.open(["0", "1"])
            self._episode()
            gc.freeze()  # as the program does at its first frame
            while not finished(self):
                for part in (
                    self._browse,
                    self._exhibit,
                    self._kiosk,
                    self._bump,
                    self._unplug,
                    self._record_and_replay,
                ):
                    part()
                self.readings.append(self._health())
                report(self.readings[-1])
            self.window.close()
            assert self._runner.close(HANG_S), "a thread of the runner never ended"

    def _browse(self):
        controls = [
            control for (group, _), control in self._lab.panel.controls.items() if group in MODEL_GROUPS
        ]
        for index, page in enumerate(pages.PAGES):
            self._lab.choose(page.name)
            if index % 4 == 0:
                self.window.resize(*WINDOW_SIZES[index // 4])
            self._turn(controls[self._rng.integers(len(controls))])
            self._episode()
            for canvas in list(self._lab.stage.shown.canvases.values())[:1]:
                QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.image_rect().center())
        self._lab.panel.reset_button.click()
        self._lab.choose("overview")
        self.window.resize(*WINDOW_SIZES[0])

    def _turn(self, control):
        if control.slider:
            control.slider.setValue(int(self._rng.integers(control.slider.maximum() + 1)))
        elif control.spec.choices:
            control.editor.setCurrentIndex(int(self._rng.integers(len(control.spec.choices))))
        elif control.spec.kind is bool:
            control.editor.click()

    def _exhibit(self):
        self._lab.exhibit_wanted.emit(EXHIBITS[0])
        for number in range(1, len(EXHIBITS) + 1):
            QTest.keyClick(self.window.visitor, str(number))
            self._wait(lambda: self.window.visitor.display)
            QTest.keyClick(self.window.visitor, Qt.Key.Key_Space)
            self._episode()
        QTest.keyClick(self.window.visitor, Qt.Key.Key_Escape)

    def _kiosk(self):
        """A visit, a page to take home, a camera that fails, and the long press, on a clock put forward."""
        stand, screen = self.window.stand, self.window.visitor

        def hurried_until(condition):
            def met():
                self._ahead_s += 2
                screen.tend()
                return condition()

            self._wait(met)

        stand.kiosk, stand.take_home = True, self._pages_folder
        screen.clock = lambda: time.perf_counter() + self._ahead_s
        self._lab.exhibit_wanted.emit(EXHIBITS[0])
        self._episode()
        for key in "lmms1":
            QTest.keyClick(screen, key)
        self._wait(lambda: screen.display)
        shutil.rmtree(self._pages_folder, ignore_errors=True)
        # The scene's toy is not always near enough to pass for a visitor.
        hurried_until(lambda: QTest.keyClick(screen, "p") or any(self._pages_folder.glob("*.pdf")))
        QTest.keyClick(screen, "1")
        hurried_until(lambda: screen.inviting or screen.name != EXHIBITS[0])
        self._episode()
        camera = self._stand.cameras[self._rng.integers(2)]
        camera.unplug()
        self._wait(lambda: screen.display and screen.poster.kind == "scene" and screen.poster.alert)
        before = screen.name
        hurried_until(lambda: screen.name != before)
        camera.plug_in()
        hurried_until(lambda: screen.display and screen.poster.kind == "camera")
        self._episode()
        QTest.keyClick(screen, Qt.Key.Key_Escape)
        assert screen.isVisible()
        QTest.keyPress(screen, Qt.Key.Key_Escape)
        self._ahead_s += HOLD_S
        screen.tend()
        QTest.keyRelease(screen, Qt.Key.Key_Escape)
        QTest.keyClick(screen, Qt.Key.Key_Escape)
        assert self._lab.isVisible()
        stand.kiosk, stand.take_home = False, None

    def _bump(self):
        self._stand.bump = self._rng.uniform(-3, 3), self._rng.uniform(-0.04, 0.04)
        self._episode(2)
        self._lab.panel.alignment_card.undo()
        self._stand.bump = 0.0, 0.0
        self._episode(2)

    def _unplug(self):
        camera = self._stand.cameras[self._rng.integers(2)]
        camera.unplug()
        self._wait(lambda: self._runner.status().fault and self.window.frame is None)
        camera.plug_in()
        self._episode(2)

    def _record_and_replay(self):
        record, before = self.window.toolbar.record_button, self._runner.status().last_take
        self._wait(record.isEnabled)
        record.click()
        self._episode()
        self._wait(lambda: self._runner.status().recording.pairs > 2)
        record.click()
        take = self._wait(lambda: (last := self._runner.status().last_take) is not before and last)
        assert not take.error, take.error
        self._lab.opening.open([str(take.folder)])
        self._runner.transport.set(speed=self._stand.haste)
        for _ in range(4):
            self._episode()
            self._runner.transport.seek(self._rng.uniform(0, take.duration_s))
        self._runner.transport.step(-1)
        self._lab.opening.open(["0", "1"])
        self._episode()
        shutil.rmtree(take.folder)

    def _health(self):
        """Always in the same state: the overview, on the cameras, with default settings."""
        assert self._runner.settings == Settings()
        self._latencies_ms.clear()
        counts = []
        for _ in range(3):  # the fewest are kept, since a take or a page may still be closing
            self._episode()
            self._wait(in_background(lambda: None).done)  # a look at the scene has ended
            wake_qt_pool()
            counts.append([len(list((ME / name).iterdir())) for name in ("task", "fd")])
        self._wait(lambda: self._latencies_ms)
        gc.collect()
        # Not pages of libraries: the system drops those as it likes, which would hide a leak.
        resident, of_files = map(int, (ME / "statm").read_text().split()[1:3])
        memory_mb = (resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 1e6
        threads, handles = np.min(counts, axis=0).tolist()
        return Health(self.frames, memory_mb, threads, handles, median(self._latencies_ms))

    def _check(self, result):
        """Runs on the drawing thread; a failure shows as the runner's error."""
        found, unmixed = result.disparity, result.unmixing
        state = (found.disparity_px, found.confidence, unmixed.sources, unmixed.mixing, result.fusion.p_fused)
        for values in (*state, result.fusion.fixation_px, result.dominance):
            assert np.isfinite(np.sum(values)), "a model's state is not finite"
        self.frames += 1

    def _note_latency(self):
        if self.window.frame:
            self._latencies_ms.append(1000 * (time.perf_counter() - self.window.frame.arrival_s))

    def _episode(self, count=1):
        goal = self.frames + count * self._episode_frames
        self._wait(lambda: self.frames >= goal and self.window.frame)

    def _wait(self, condition):
        deadline_s = time.monotonic() + HANG_S
        while not (value := condition()):
            status = self._runner.status()
            assert status.error is None, status.error
            assert time.monotonic() < deadline_s, f"nothing has happened for {HANG_S} s: {status}"
            self._pause.exec()
        return value


def wake_qt_pool():
    """Qt's painting threads, each with a handle, end after 30 idle seconds. This starts them all."""
    picture = QImage(1024, 1024, QImage.Format.Format_RGB32)
    picture.fill(0)
    picture.scaled(2048, 2048, mode=Qt.TransformationMode.SmoothTransformation)


def problems(readings, *, judge_latency):
    """What grew between the early and the late rounds. The first fifth, which fills caches, is left out."""
    settled = readings[max(1, len(readings) // 5) :]
    span = max(1, len(settled) // 4)
    limits = {
        "memory_mb": lambda early: 1.05 * early,
        "threads": lambda early: early,
        "handles": lambda early: early,
    }
    if judge_latency:
        limits["latency_ms"] = lambda early: 1.25 * early + 5  # the window looks for a frame every 5 ms
    found = []
    for name, limit in limits.items():
        # A job's thread comes and goes, while a leak raises the least that is ever seen.
        typical = min if name in ("threads", "handles") else median
        early, late = (
            typical(getattr(each, name) for each in part) for part in (settled[:span], settled[-span:])
        )
        if late > limit(early):
            found.append(f"{name} grew from {early:.4g} to {late:.4g}")
    return found
