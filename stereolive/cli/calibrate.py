"""`stereolive calibrate`."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from stereolive.cli.options import NO_OPTIONS, Options, progress_bar, say
from stereolive.errors import CalibrationError, OutputError, SettingsError
from stereolive.files import check_writable, writing
lazy from stereolive.frames import RawPair
lazy from stereolive.rig import save_calibration, save_ros
lazy from stereolive.rig.board import Board, Collector
lazy from stereolive.sources import Source
lazy from stereolive.sources.files.replay import Replay
lazy from stereolive.sources.live import ArrangedCameras

MAX_EXAMINED = 120  # pairs of a file, spread over its length
MAX_LISTED = 10
RULER_TOLERANCE = 0.05


def calibrate(
    *source: str,
    out: Path | None = None,
    board: str = "9x6",
    square_mm: float | None = None,
    charuco: bool = False,
    ros: Path | None = None,
    seconds: float = 300.0,
    forget: bool = False,
    options: Options = NO_OPTIONS,
) -> None:
    """Calibrate two cameras from pictures of a board. A poor result is explained and not saved.

    Parameters
    ----------
    source
        Two folders, patterns, videos or cameras, or one that holds both eyes.
    out
        The calibration file to create, such as rig.yml. That of cameras is remembered even without it.
    board
        Inner corners, where four squares meet, across and down.
    square_mm
        The side of one square as printed. Without it, the calibration gives no metres.
    charuco
        The board is a ChArUco board.
    ros
        Also write ROS camera_info files into this folder.
    seconds
        With cameras, stop collecting after this long.
    forget
        Only forget the calibration that is remembered for these cameras in this mode.
    """
    asked = Board.parse(board, square_mm, charuco=charuco)
    _check_request(source, out, ros, square_mm)
    if not seconds > 0:
        raise SettingsError(f"--seconds is {seconds:g}. Make it a number above 0.")
    collector = Collector(asked)
    with options.open(source, announce=False) as (opened, settings, _):
        known = opened if isinstance(opened, ArrangedCameras) and opened.can_remember else None
        if forget:
            if not (known and known.calibration):
                raise CalibrationError(
                    f"No calibration is remembered for {opened.name} in this order and mode. "
                    "Give the cameras and flags that it is used with."
                )
            known.forget()
            say(f"Forgot the calibration of {opened.name}.")
            return
        if not (out or (known and square_mm)):
            raise OutputError(
                "Only webcams' calibrations with --square-mm are remembered. Add --out rig.yml."
            )
        if opened.kind == "camera":
            _guide(opened, collector, seconds)
        else:
            with progress_bar("Finding the board", min(opened.pair_count or 1, MAX_EXAMINED)) as advance:
                collector.gather(_samples(opened, advance))
        for note in opened.status().notes:
            say(note)
    if collector.board != asked:
        say(f"The pictures show a {collector.board}, so that is used.")
    if opened.kind != "camera":
        _account(collector, opened.pair_count)
    try:
        report = collector.calibrate((f"{opened.name} (left)", f"{opened.name} (right)"))
        _check_ruler(report.calibration.baseline_mm, settings.rig.baseline_mm)
    except CalibrationError as error:
        raise CalibrationError(
            f"{opened.name} gives no good calibration, so none is saved. {error}"
        ) from error
    say("\n".join(report.lines()))
    if out:
        save_calibration(report.calibration, out)
        say(f"Wrote {out}")
    if ros:
        save_ros(report.calibration, ros)
    if known and report.calibration.unit:
        known.remember(report.calibration)
        say("Remembered for these cameras in this mode.")


def _check_request(
    source: tuple[str, ...], out: Path | None, ros: Path | None, square_mm: float | None
) -> None:
    if not source:
        raise CalibrationError(
            "Name the pictures or cameras, as in: stereolive calibrate left right --out rig.yml"
        )
    if ros and square_mm is None:
        raise CalibrationError("ROS files are in metres. Add --square-mm.")
    for path in filter(None, (out, ros and ros / "left.yaml", ros and ros / "right.yaml")):
        check_writable(path.parent)
        with writing(path):
            if path.exists():
                raise OutputError(f"{path} already exists. Choose a new name, or remove it.")


def _check_ruler(found_mm: float | None, measured_mm: float | None) -> None:
    if found_mm and measured_mm and abs(found_mm / measured_mm - 1) > RULER_TOLERANCE:
        raise CalibrationError(
            f"The board gives a baseline of {found_mm:.1f} mm, but --baseline-mm is {measured_mm:g}. "
            "Measure a printed square again."
        )


def _account(collector: Collector, pair_count: int | None) -> None:
    """Say what became of every pair before the fit, whose report names those that it rejects."""
    skipped, kept = collector.skipped, len(collector.shots)
    for name, why in skipped[:MAX_LISTED]:
        say(f"Skipped {name}. {why}")
    for why, count in Counter(why for _, why in skipped[MAX_LISTED:]).items():
        say(f"Skipped {count} more. {why}")
    examined = kept + len(skipped)
    spread = f" of {pair_count}, spread over the whole" if (pair_count or 0) > MAX_EXAMINED else ""
    say(f"Pairs examined: {examined}{spread}; {len(skipped)} skipped, {kept} left for the fit.")


def _samples(source: Source, advance: Callable[[], None]) -> Iterator[tuple[str, RawPair, RawPair | None]]:
    """Named pairs from all through a file. A video's frame comes with the next, which shows its motion."""
    sparse = (source.pair_count or 0) > MAX_EXAMINED
    following = source.read()
    for step in range(1, MAX_EXAMINED + 1):
        if (pair := following) is None:
            return
        following, files = source.read(), source.picture_names(pair) if isinstance(source, Replay) else ()
        yield " + ".join(files) or f"the pair at {pair.time_s:.2f} s", pair, None if files else following
        advance()
        next_s = step * (source.duration_s or 0) / MAX_EXAMINED
        if sparse and following and next_s > following.time_s + 1 / source.rate_fps:
            source.seek(next_s)
            following = source.read()


def _guide(cameras: Source, collector: Collector, seconds: float) -> None:
    """Capture by itself, saying each new instruction once."""
    deadline_s, said = time.monotonic() + seconds, ""
    while collector.advice().progress < 1 and time.monotonic() < deadline_s:
        pair = cameras.read(1.0)
        while newer := cameras.read(0):
            pair = newer
        if pair:
            collector.watch(pair)
        words = cameras.status().fault or f"{len(collector.shots)} captured. {collector.advice().text}"
        if words != said:
            say(said := words)
