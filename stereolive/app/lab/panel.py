"""The side panel: presets, the rig's state, the probe, and a control for every setting."""

from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QFrame, QMenu, QScrollArea, QWidget

from stereolive.app.lab import presets
from stereolive.app.lab.known_distance import KnownDistance
from stereolive.app.lab.probe_panel import ProbePanel
from stereolive.app.lab.rig_panel import AlignmentCard, CalibrationCard, needs_attention
from stereolive.app.widgets import theme
from stereolive.app.widgets.controls import Control
from stereolive.app.widgets.notices import Notices
from stereolive.app.widgets.parts import (
    Section,
    ask_for_paths,
    button,
    column,
    fill,
    menu_button,
    menu_text,
    row_of,
)
from stereolive.rig import AlignmentStatus
from stereolive.runner import Runner
from stereolive.settings import Settings
from stereolive.settings.file import load_stated, save_settings
from stereolive.settings.resolve import SPECS
lazy from stereolive.sources.files.take import already_applied

WIDTH_PX = 300
SETTLE_MS = 20
TITLES = {"fusion": "Fusion", "unmixing": "Unmixing", "disparity": "Disparity", "rig": "Rig and calibration"}
SETTINGS_PATTERN = "Settings (*.toml)"


class Panel(QScrollArea):
    def __init__(self, runner: Runner, notices: Notices) -> None:
        super().__init__()
        self._runner, self._notices = runner, notices
        self._shown: Settings | None = None
        self._alerting = False
        self.alignment_card = AlignmentCard(runner, notices)
        self.calibration = CalibrationCard(runner, notices)
        self.known_distance = KnownDistance(runner, notices)
        self.probe = ProbePanel()
        self.controls: dict[tuple[str, str], Control] = {}
        self.sections = {"probe": Section("Probe", self.probe)}
        for group in {**TITLES, **{entry.name: "" for entry in fields(Settings)}}:
            controls = self._controls_of(group)
            extra = [self.calibration] if group == "rig" else []
            self.sections[group] = Section(TITLES.get(group, group.capitalize()), *extra, *controls)
        self.presets_button = menu_button(
            "Presets", "Starting points, and your saved settings.", self._fill_presets
        )
        self.reset_button = button(
            "Reset models", "Put every setting of the three models back to its default."
        )
        self.reset_button.clicked.connect(lambda: self.use_preset("Defaults"))

        body = QFrame()
        body.setProperty("role", "bar")
        top = row_of(self.presets_button, self.reset_button)
        fill(column(body, 12), top, self.alignment_card, self.known_distance, *self.sections.values(), None)
        self.setWidget(body)
        self.setWidgetResizable(True)
        self.setFixedWidth(theme.px(WIDTH_PX))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.show_settings()

    def show_settings(self) -> None:
        """Follow the runner, whoever changed its settings."""
        settings, before = self._runner.settings, self._shown
        if settings is not before:
            self._shown = settings
            for (group, name), control in self.controls.items():
                if (value := getattr(getattr(settings, group), name)) != control.value:
                    control.show_value(value)

    def show_alignment(self, alignment: AlignmentStatus | None) -> None:
        """A new warning brings its Undo or Swap button into view."""
        self.alignment_card.show_alignment(alignment)
        before, self._alerting = self._alerting, alignment is not None and needs_attention(alignment)
        if self._alerting and not before:
            self.verticalScrollBar().setValue(0)

    def unfold(self, name: str) -> None:
        """Bring forward one group of settings in place of the others; with no name, the panel's top."""
        self.verticalScrollBar().setValue(0)
        if name:
            for other, section in self.sections.items():
                if other != "probe":
                    section.heading.setChecked(other == name)
            # Once the sections have their new heights.
            QTimer.singleShot(SETTLE_MS, self, partial(self._scroll_to, name))

    def use_preset(self, name: str) -> None:
        self._configure(presets.with_preset(self._runner.settings, name))

    def load(self, path: Path) -> None:
        with self._notices.reporting():
            setup = self._runner.setup
            applied = already_applied(Path(setup.specs[0])) if setup.specs and len(setup.specs) == 1 else {}
            self._runner.change(choices=setup.choices.with_file(load_stated(path), applied))
            self.show_settings()
            self._notices.say(f"Using the settings of {path.name}.")

    def save(self, path: Path) -> None:
        with self._notices.reporting():
            save_settings(self._runner.settings, path, overwrite=True)  # the dialog has asked
            self._notices.say(f"Saved the settings as {path}.")

    def _scroll_to(self, name: str) -> None:
        """Towards that section, stopping at a heading so that no line is cut in half at the top."""
        if self._alerting:
            return
        self.ensureWidgetVisible(self.sections[name], 0, 0)
        bar = self.verticalScrollBar()
        tops = [0, *(section.y() for section in self.sections.values() if section.y() <= bar.maximum())]
        bar.setValue(min(tops, key=lambda top: abs(top - bar.value())))

    def _controls_of(self, group: str) -> list[QWidget]:
        controls: list[QWidget] = []
        for spec in (spec for key, spec in SPECS.items() if key[0] == group):
            control = self.controls[group, spec.name] = Control(spec)
            control.edited.connect(partial(self._edit, group, spec.name))
            control.refused.connect(self._notices.warn)
            if control.slider and group == "source":
                control.slider.setTracking(False)  # each change reopens the source
            controls.append(control)
        return controls

    def _edit(self, group: str, name: str, value: Any) -> None:
        with self._notices.reporting():
            also = {"fixation": "fixed"} if name == "fixation_px" and value else {}
            self._configure(self._runner.settings.changed(group, **{name: value, **also}))
        self.controls[group, name].show_value(getattr(getattr(self._runner.settings, group), name))

    def _configure(self, settings: Settings) -> None:
        self._runner.configure(settings)
        self.show_settings()

    def _fill_presets(self, menu: QMenu) -> None:
        for name in presets.PRESETS:
            menu.addAction(name, partial(self.use_preset, name))
        menu.addSeparator()
        for path in sorted(presets.saved_folder().glob("*.toml")):
            menu.addAction(menu_text(path.stem), partial(self.load, path))
        menu.addSeparator()
        menu.addAction("Save settings…", self._ask_where_to_save)
        menu.addAction("Load settings…", self._ask_what_to_load)

    def _ask_where_to_save(self) -> None:
        with suppress(OSError):  # the dialog then starts somewhere else
            presets.saved_folder().mkdir(parents=True, exist_ok=True)
        start, mode = str(presets.saved_folder() / "My settings.toml"), QFileDialog.FileMode.AnyFile
        ask_for_paths(
            self,
            "Save settings",
            lambda paths: self.save(Path(paths[0])),
            start=start,
            pattern=SETTINGS_PATTERN,
            mode=mode,
        )

    def _ask_what_to_load(self) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        ask_for_paths(
            self,
            "Load settings",
            lambda paths: self.load(Path(paths[0])),
            pattern=SETTINGS_PATTERN,
            mode=mode,
        )
