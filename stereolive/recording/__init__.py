"""Recording raw pairs as a take, which `open_source` replays."""

from stereolive.recording.recorder import Recorder, RecordingStatus, new_take_folder

__all__ = ["Recorder", "RecordingStatus", "new_take_folder"]
