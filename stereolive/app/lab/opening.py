"""Every way to choose a source in the window: dialogs, drops, recent files, scenes and the camera picker."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from stereolive.app.preferences import Preferences
from stereolive.app.widgets.notices import Notices
from stereolive.app.widgets.parts import ask_for_paths, menu_text
from stereolive.runner import Runner, Session
from stereolive.settings import Settings, SourceSettings
from stereolive.settings.observing import OBSERVING
from stereolive.settings.resolve import Stated, stated
from stereolive.stimuli import SCENES
from stereolive.stimuli.demonstrations import DEMONSTRATIONS
lazy from stereolive.app.picker import CameraPicker
lazy from stereolive.sources import FILE_SUFFIXES
lazy from stereolive.sources.files.take import take_folder

CALIBRATION_SUFFIXES = {".yml", ".yaml", ".xml", ".json", ".npz", ".txt", ".conf", ".ini", ".npy"}
CALIBRATION_SUFFIXES |= {".mat", ".pkl", ".pickle", ".cameramodel"}  # not read, but told the way out
RELEASE_POLL_MS = 30


class Opening(QObject):
    calibration_dropped = Signal(list)
    settings_dropped = Signal(Path)

    def __init__(self, parent: QWidget, runner: Runner, preferences: Preferences, notices: Notices) -> None:
        super().__init__(parent)
        self._widget, self._runner, self._preferences, self._notices = parent, runner, preferences, notices

    def open(self, specs: Sequence[str], source_settings: SourceSettings | None = None) -> None:
        """Another source is another rig: the last one's calibration and baseline would give false metres."""
        with self._notices.reporting():
            self._replace_source(specs, source_settings)

    def open_stimulus(self, name: str) -> None:
        """An earlier choice of fixation, alignment or search would override the observer's, and spoil it."""
        brought = [*stated(OBSERVING, unlike=Settings()), ("fusion", "preset")]
        with self._notices.reporting():
            self._runner.release()
            self._runner.change(choices=self._runner.setup.choices.without(brought))
            self._replace_source([f"demo:{name}"])

    def reopen(self, layout: str | None = None) -> None:
        """The same source again, with the user's answer about its layout if there is one."""
        session = self._runner.session()
        with self._notices.reporting():
            self._runner.release()
            self._runner.restore(_edited(session, {("source", "layout"): layout} if layout else {}))

    def open_paths(self, paths: Sequence[str]) -> None:
        """Sources, calibrations and settings in any mixture."""
        ordered = sorted(map(Path, paths), key=lambda path: str(path).casefold())
        settings = [path for path in ordered if path.suffix.lower() == ".toml" and not path.is_dir()]
        rigs = [path for path in ordered if _is_calibration(path)]
        sources = sorted((str(path) for path in ordered if path not in settings + rigs), key=_rightness)
        if len(sources) > 2:
            self._notices.warn(
                "That is more than two files. Choose one or two, or the folder that holds them."
            )
            return
        with self._notices.reporting():
            if sources:
                self._replace_source(sources)
            for path in settings:
                self.settings_dropped.emit(path)
            if rigs:
                self.calibration_dropped.emit(rigs)

    def remember_source(self) -> None:
        """Call when a file has opened. Addresses, which can hold passwords, never get here."""
        self._preferences.add_recent(
            [str(Path(spec).expanduser().absolute()) for spec in self._runner.setup.specs or ()]
        )

    def ask_for_files(self) -> None:
        self._ask("Open one stereo file, or a left and a right", self.open_paths)

    def ask_for_folder(self) -> None:
        mode = QFileDialog.FileMode.Directory
        ask_for_paths(
            self._widget, "Open a take or a folder of images", self.open, start=self._start, mode=mode
        )

    def ask_for_other_eye(self) -> None:
        first = (self._runner.setup.specs or ())[:1]
        self._ask("Choose the right eye's file", lambda paths: self.open([*first, paths[0]]))

    def pick_cameras(self) -> None:
        if self._runner.setup.specs is None and not self._runner.released:
            return  # already on its way
        with self._notices.reporting():
            before = self._runner.session()
            self._runner.release()
            self._show_picker(before)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Video or images…\tCtrl+O", self.ask_for_files)
        menu.addAction("Take or folder…", self.ask_for_folder)
        scenes = menu.addMenu("Built-in scene")
        for name in SCENES:
            scenes.addAction(name.replace("-", " ").capitalize(), partial(self.open, [f"demo:{name}"], None))
        stimuli = menu.addMenu("Stimulus")
        for name, shown in DEMONSTRATIONS.items():
            stimuli.addAction(shown.title, partial(self.open_stimulus, name))
        menu.addSeparator()
        for paths in self._preferences.recent:
            names = " + ".join(Path(path).name for path in paths)
            menu.addAction(
                menu_text(f"{names}  ({Path(paths[0]).parent.name})"), partial(self.open, paths, None)
            )
        if self._preferences.recent:
            menu.addAction("Clear recent files", lambda: self._preferences.recent.clear())

    @property
    def _start(self) -> str:
        return str(Path(self._preferences.recent[0][0]).parent) if self._preferences.recent else ""

    def _ask(self, title: str, chosen: Callable[[list[str]], None]) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in FILE_SUFFIXES)
        pattern = f"Videos and images ({patterns});;All files (*)"
        ask_for_paths(self._widget, title, chosen, start=self._start, pattern=pattern)

    def _show_picker(self, before: Session) -> None:
        """The picker's thumbnails need the cameras, so it waits until the runner has let go of them."""
        if not self._runner.released:
            QTimer.singleShot(RELEASE_POLL_MS, self, partial(self._show_picker, before))
            return
        picker = CameraPicker(self._widget)

        def finish(accepted: int) -> None:
            if accepted and picker.specs != self._runner.lasting(before.setup.specs or ()):
                self.open(picker.specs, picker.source_settings)
            else:
                arranged = asdict(picker.source_settings) if accepted else {}
                self._runner.restore(_edited(before, {("source", name): v for name, v in arranged.items()}))
            picker.deleteLater()

        picker.finished.connect(finish)
        picker.open()

    def _replace_source(self, specs: Sequence[str], source_settings: SourceSettings | None = None) -> None:
        self._runner.release()
        self._notices.dismiss()
        self._runner.change(choices=self._runner.setup.choices.for_another_rig())
        self._runner.open(*specs, source_settings=source_settings)


def _rightness(path: str) -> int:
    """Puts the eye that is named left first, whatever comes before that in its name."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", path)]
    return 2 * (words.count("right") - words.count("left")) + words.count("r") - words.count("l")


def _is_calibration(path: Path) -> bool:
    return path.suffix.lower() in CALIBRATION_SUFFIXES and not path.is_dir() and not take_folder(path)


def _edited(session: Session, values: Stated) -> Session:
    return replace(session, setup=replace(session.setup, choices=session.setup.choices.edited(values)))
