"""`stereolive sample`."""

from pathlib import Path

from stereolive.cli.options import say
from stereolive.errors import OutputError
lazy from stereolive.recording.sample import write_sample
lazy from stereolive.rig import save_calibration


def sample(*, out: Path = Path()) -> None:
    """Render an unrectified sample take, and the rig file that rectifies it.

    Parameters
    ----------
    out
        Where recordings/sample and calibration/sample-rig.yml are to be made.
    """
    take, rig = out / "recordings" / "sample", out / "calibration" / "sample-rig.yml"
    if rig.exists():
        raise OutputError(f"{rig} already exists. Remove it and {take}, or choose another folder with --out.")
    save_calibration(write_sample(take), rig)
    say(f"Saved {take} and {rig}.")
