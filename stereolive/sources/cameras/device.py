"""What the camera code needs from hardware, so that real and scripted devices are interchangeable."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Protocol

from stereolive.frames import Image

PORT_PREFIX = "port:"


@dataclass(frozen=True)
class CameraInfo:
    """One camera or stream. Every field but `spec` is safe to show and to store."""

    spec: str  # what to pass as SOURCE today; indices change between runs
    name: str
    port: str  # where it is plugged in; empty for a stream

    @property
    def is_stream(self) -> bool:
        return not self.port

    @property
    def lasting_spec(self) -> str:
        """A SOURCE that still means this camera after the indices have changed."""
        return self.spec if self.is_stream else PORT_PREFIX + self.port

    def is_same(self, other: CameraInfo) -> bool:
        if self.is_stream:
            return self.spec == other.spec
        return (self.port, self.name) == (other.port, other.name)

    def __str__(self) -> str:
        return self.name if self.is_stream else f"{self.name}, {self.port}"

    __repr__ = __str__  # a stream's spec may hold a password


class Mode(NamedTuple):
    """A request. Drivers substitute freely, so only delivered frames are believed."""

    size: tuple[int, int]
    rate_fps: int
    format: str

    @property
    def fourcc(self) -> int:
        return int.from_bytes(self.format.encode(), "little")


class CameraFrame(NamedTuple):
    image: Image
    time_s: float | None = None  # the driver's timestamp, where it has one
    predicted: bool = False  # coded as a change from earlier frames, so a still scene can repeat exactly
    pixel_aspect: float = 1.0  # a pixel's width over its height


class Trouble(Enum):
    """Why a camera gives no pictures. Each value completes a sentence about that camera."""

    UNPLUGGED = "is unplugged"
    DENIED = "may not be used: permission denied"
    IN_USE = "is in use by another program"
    SILENT = "opened but sent no frames"
    STALLED = "has stopped sending frames"
    UNREACHABLE = "cannot be reached"
    BUSY = "is busy or has failed"
    LOGIN = "refused the user name or password"
    NOT_VIDEO = "is not a live video stream"


class DeviceError(Exception):
    """A device's refusal. The caller, who knows which eye it serves, words it for the user."""

    def __init__(self, trouble: Trouble, advice: str = "") -> None:
        self.trouble = trouble
        self.advice = advice or _ADVICE[trouble]
        super().__init__(f"{trouble.value}. {self.advice}")


_ADVICE = {
    Trouble.UNPLUGGED: "Plug it back into the same port.",
    Trouble.DENIED: "Allow camera access for this program.",
    Trouble.IN_USE: "Close that program (a video call, a browser tab or another stereolive).",
    Trouble.SILENT: "Unplug it and plug it in again, without a hub if you can.",
    Trouble.STALLED: "Check its cable or network.",
    Trouble.UNREACHABLE: "Check the address, that the camera app is running, and that both share a network.",
    Trouble.BUSY: "Close other viewers, or restart its app.",
    Trouble.LOGIN: "Type them in the address, as in http://name:password@host/video.",
    Trouble.NOT_VIDEO: "Use the MJPEG or RTSP address that the camera app shows.",
}


@dataclass(frozen=True)
class Patience:
    """How long each wait lasts."""

    open_s: float = 15.0  # Media Foundation can need more than ten seconds
    first_frame_s: float = 5.0
    stall_s: float = 1.0  # silence after which the user is told
    lost_s: float = 2.5  # silence after which the device is opened anew
    retry_s: float = 0.5
    close_s: float = 0.6


class Device(Protocol):
    """An open camera. One thread makes every call, and any call may hang."""

    format: str

    def read(self) -> CameraFrame | None:
        """The next frame, or None for a damaged or missing one. Raises `DeviceError` when it is over."""

    def hold_exposure(self, hold: bool) -> bool:
        """Freeze automatic exposure, or undo that. False where it cannot be frozen."""
        return False

    def close(self) -> None: ...


class Backend(Protocol):
    """A machine's cameras."""

    patience: Patience = Patience()

    def list(self) -> list[CameraInfo]: ...

    def ask_permission(self, wait: bool) -> None:
        """Show the system's question about camera access, if it has one that is still unanswered."""
        return

    def notice_plugs(self) -> None:
        """Called by whoever waits for pictures, for a system whose list needs that thread to stay fresh."""
        return

    def open(self, camera: CameraInfo, mode: Mode) -> Device:
        """Open a camera from a fresh `list`. Raises `DeviceError`."""
