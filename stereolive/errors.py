"""Expected failures. Each message names the file or device, the cause and the next step."""


class StereoliveError(Exception):
    """Shown to the user as it is, without a traceback."""


class SourceError(StereoliveError):
    """A video, image, take or table cannot be read."""


class LayoutError(SourceError):
    """One picture should hold both eyes, but how it does is unclear."""


class CameraError(SourceError):
    """A camera or stream cannot be opened or sends nothing."""


class CalibrationError(StereoliveError):
    """A calibration cannot be read, made or applied."""


class SettingsError(StereoliveError, ValueError):
    """A setting or settings file is invalid."""


class OutputError(StereoliveError):
    """A result cannot be written."""
