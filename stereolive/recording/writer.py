"""Writing a take's files so that, whenever writing stops, what is there replays."""

import json
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from io import FileIO
from pathlib import Path
from typing import Any

from stereolive.errors import CalibrationError
from stereolive.files import claim_folder, writing
from stereolive.frames import RawPair
from stereolive.rig import Calibration, save_calibration
from stereolive.rig.camera import size_of
from stereolive.settings import Settings, SourceSettings
from stereolive.settings.file import save_settings
from stereolive.sources.files import take
from stereolive.sources.files.timestamps import HEADER, Gap, Row
from stereolive.version import __version__
from stereolive.video import VideoWriter
from stereolive.video.coding import Coding

LATE_PERIODS = 1.75  # a longer wait means that at least one pair is missing
MIN_STEP_S = 0.0011  # Matroska counts milliseconds
FAT32_BYTES = 2**32
PERIOD_MEMORY = 0.9  # webcams slow down in dim light, which is no gap


class TakeWriter:
    """Claims `folder` at once; the videos begin with the first pair. One thread at a time.

    Parameters
    ----------
    about
        Entries for take.json, such as the source's name and the date.
    """

    def __init__(
        self,
        folder: Path,
        *,
        settings: Settings,
        calibration: Calibration | None,
        about: Mapping[str, Any],
        rate_fps: float,
        coding: Coding,
    ) -> None:
        self.folder = folder
        self.pairs = 0
        self.time_s = 0.0  # the last pair's, on the take's clock, which starts at zero and only advances
        self.period_s = 1 / rate_fps
        self._rate_fps, self._coding = rate_fps, coding
        self._calibration = calibration
        self._clock_offset_s = 0.0
        self._videos: list[VideoWriter] = []
        self._files = ExitStack()
        claim_folder(folder)
        # Creating this file is the claim that only one of two programs can win.
        self._events = self._create(take.EVENTS)
        try:
            self._describe(settings, about)
        except BaseException:
            self.close()
            raise

    def fits(self, pair: RawPair) -> bool:
        """Whether the pair has the sizes that this take began with."""
        return [video.size for video in self._videos] in ([], [size_of(pair.left), size_of(pair.right)])

    def at_file_limit(self) -> bool:
        """Whether a video is within about a frame of the most that FAT32 holds."""
        return any(0 <= FAT32_BYTES - v.size_bytes < 4 * v.size[0] * v.size[1] + 4096 for v in self._videos)

    def write(self, pair: RawPair, dropped: int = 0) -> None:
        """Append a pair, which follows `dropped` lost ones."""
        if not self._videos:
            self._begin(pair)
        time_s, gap = self._place(pair, dropped)
        if gap:
            lost = {"dropped": dropped} if dropped else {}
            self.note("gap", cause=gap, until_s=round(time_s, 6), source_time_s=pair.time_s, **lost)
        video_ms = round(1000 * time_s)
        for video, image in zip(self._videos, (pair.left, pair.right), strict=True):
            video.write(image, video_ms / 1000)
        right_s = None if pair.right_time_s is None else pair.right_time_s - pair.time_s + time_s
        self._append(self._timestamps, Row(video_ms, time_s, right_s, gap).line(self.pairs))
        self.pairs, self.time_s = self.pairs + 1, time_s

    def note(self, event: str, /, **details: Any) -> None:
        """Append an event, timed by the last pair."""
        entry = {"time_s": round(self.time_s, 6), "event": event, **details}
        self._append(self._events, json.dumps(entry, default=str) + "\n")

    def size_bytes(self) -> int:
        return sum(video.size_bytes for video in self._videos)

    def close_videos(self) -> None:
        with ExitStack() as closing:
            for video in self._videos:
                closing.callback(video.close)

    def close(self) -> None:
        """Finish every file, even if one fails. A take without a pair is removed."""
        try:
            self._files.close()
        finally:
            if not self.pairs:
                names = take.MANIFEST, take.EVENTS, take.TIMESTAMPS, take.SETTINGS, take.CALIBRATION
                with suppress(OSError):
                    for name in (*names, *take.VIDEOS):
                        (self.folder / name).unlink(missing_ok=True)
                    self.folder.rmdir()

    def _describe(self, settings: Settings, about: Mapping[str, Any]) -> None:
        manifest = {
            "format": take.FORMAT_NAME,
            "version": take.FORMAT_VERSION,
            "stereolive": __version__,
            **about,
            "coding": asdict(self._coding),
            "already_applied": asdict(settings.source),
        }
        self._append(self._create(take.MANIFEST), json.dumps(manifest, indent=2) + "\n")
        # The pictures are stored split, swapped and turned, so replay must not do that again.
        save_settings(replace(settings, source=SourceSettings()), self.folder / take.SETTINGS)
        self._timestamps = self._create(take.TIMESTAMPS)
        self._append(self._timestamps, HEADER)

    def _begin(self, pair: RawPair) -> None:
        if self._calibration is not None:
            # A file may describe several frame sizes or cameras; keep the one that these pictures use.
            with suppress(CalibrationError):
                self._calibration = self._calibration.readings_for(pair.left, pair.right)[0]
            save_calibration(self._calibration, self.folder / take.CALIBRATION)
        for name, image in zip(take.VIDEOS, (pair.left, pair.right), strict=True):
            video = VideoWriter(self.folder / name, size_of(image), self._rate_fps, self._coding)
            self._videos.append(self._files.enter_context(video))
        self._clock_offset_s = -pair.time_s
        self.note("start", source_time_s=pair.time_s)

    def _place(self, pair: RawPair, dropped: int) -> tuple[float, Gap]:
        """The pair's time on the take's clock, and what kind of gap lies before it."""
        if not self.pairs:
            return 0.0, ""
        step_s = pair.time_s + self._clock_offset_s - self.time_s
        gap: Gap = "dropped" if dropped else "late" if step_s > LATE_PERIODS * self.period_s else ""
        if step_s >= MIN_STEP_S:
            self.period_s += (1 - PERIOD_MEMORY) * (min(step_s, 2 * self.period_s) - self.period_s)
        else:
            step_s, gap = max(self.period_s, MIN_STEP_S), "clock"
            self._clock_offset_s = self.time_s + step_s - pair.time_s
        return self.time_s + step_s, "restart" if pair.restart else gap

    def _create(self, name: str) -> FileIO:
        with writing(self.folder / name):
            return self._files.enter_context((self.folder / name).open("xb", buffering=0))

    def _append(self, file: FileIO, text: str) -> None:
        content = text.encode()
        with writing(Path(str(file.name))):
            while content:  # a filling disk takes a part, and refuses only the rest
                content = content[file.write(content) :]
