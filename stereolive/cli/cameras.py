"""`stereolive cameras`."""

from stereolive.cli.options import say
lazy from stereolive.sources.cameras import list_cameras


def cameras() -> None:
    """List the cameras, each with the index or device path to pass as SOURCE."""
    found = list_cameras()
    for camera in found:
        print(f"{camera.spec}  {camera.name}  ({camera.port})")
    if not found:
        say("No camera found. Plug one in, or pass a phone's stream address (http:// or rtsp://) as SOURCE.")
