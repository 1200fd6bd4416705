"""`stereolive bench`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
lazy import numpy as np
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Column, Table

from stereolive.cli.options import progress_bar, say
lazy from stereolive.bench import score_scene, time_matchers, time_pipeline, time_variants
lazy from stereolive.bench.conditions import CONDITIONS
lazy from stereolive.sources.files.benchmarks import scene_folders

SEARCHES = (((320, 240), 64), ((640, 480), 64), ((640, 480), 128), ((1280, 720), 128), ((1920, 1080), 256))


def bench(
    *,
    pairs: Path | None = None,
    apart: str = "",
    rounds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))] = 15,
    speed: bool = True,
) -> None:
    """Time this machine beside OpenCV's StereoSGBM and StereoBM, and score accuracy on your pairs.

    Parameters
    ----------
    pairs
        A folder with a subfolder a scene: left.png, right.png and a 16-bit disparity.png
        (pixels x 256, 0 for unknown). Without it, the built-in room is scored.
    apart
        Scenes to average on their own as well, by parts of their names with commas between.
    rounds
        Frames timed for each median.
    speed
        Run the timings. Close other programs first.
    """
    scenes = (
        {scene.resolve().name: scene for scene in scene_folders(pairs)} if pairs else {"built-in room": None}
    )
    say("Measuring. The first run also compiles the models.")
    if speed:
        _report_speed(rounds)
    _report_accuracy(scenes, [word.strip() for word in apart.split(",") if word.strip()])


def _show(title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    columns = (
        Column(name, justify="right" if index else "left", overflow="fold")
        for index, name in enumerate(header)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    for row in rows:
        table.add_row(*(cell if isinstance(cell, str) else f"{cell:.1f}" for cell in row))
    Console(markup=False, highlight=False, emoji=False).print(title, table)


def _report_speed(rounds: int) -> None:
    timed = {}
    with progress_bar("Timing", len(SEARCHES)) as advance:
        for size, disparities in SEARCHES:
            timed[f"{size[0]}x{size[1]}x{disparities}"] = time_matchers(size, disparities, rounds)
            advance()
    rows: list[list[str | float]] = []
    for name, speeds in timed.items():
        ours_ms = max(speeds.ms["compute"], speeds.ms["update"])
        rows.append(
            [name, *speeds.ms.values(), *(f"{speeds.ms[peer] / ours_ms:.1f}x" for peer in ("SGBM", "BM"))]
        )
    _show("Disparity, ms a frame, and our speed over OpenCV's", ["", *speeds.ms, "vs SGBM", "vs BM"], rows)
    _show(
        "Stages of update, ms", ["", *speeds.stage_ms], ([k, *v.stage_ms.values()] for k, v in timed.items())
    )
    variants = time_variants(rounds)
    _show("Kinds of cell, ms", ["", *variants], [["640x480x128", *variants.values()]])
    whole = time_pipeline((640, 480), rounds)
    _show(
        "The whole pipeline beside SGBM's disparity alone, ms",
        ["", *whole.stage_ms, *whole.ms, "ratio"],
        [
            [
                "640x480",
                *whole.stage_ms.values(),
                *whole.ms.values(),
                f"{whole.ms['pipeline'] / whole.ms['SGBM']:.2f}",
            ]
        ],
    )


def _report_accuracy(scenes: Mapping[str, Path | None], apart: Sequence[str]) -> None:
    scores: dict[str, list] = {condition: [] for condition in CONDITIONS}
    with progress_bar("Scoring", len(scenes)) as advance:
        for scene in scenes.values():
            for condition, scored in scores.items():
                scored.append(score_scene(scene, condition))
            advance()
    chosen = [any(word in name for word in apart) for name in scenes]
    for condition, scored in scores.items():
        table = np.array([[a.bad, b.bad, a.fine, b.fine, a.valid, a.shown, a.shown_bad] for a, b in scored])
        rows = [*zip(scenes, table, strict=True), ("mean", table.mean(axis=0))]
        rows += [("mean of those apart", table[chosen].mean(axis=0))] if any(chosen) else []
        _show(
            f"{CONDITIONS[condition].title}: per cent of pixels",
            ["", "off > 2 px", "SGBM", "ratio", "> 0.5 px", "SGBM", "valid", "shown", "wrongly"],
            ([name, *row[:2], f"{row[0] / row[1]:.2f}" if row[1] else "", *row[2:]] for name, row in rows),
        )
    bad, counted = np.sum([ours.by_confidence for ours, _ in scores["clean"]], axis=0)
    edges = np.linspace(0, 1, len(bad) + 1)
    _show(
        "Our valid pixels by confidence, per cent",
        ["confidence", "share", "off > 2 px"],
        (
            [
                f"{edges[i]:.1f} to {edges[i + 1]:.1f}",
                100 * counted[i] / counted.sum(),
                100 * bad[i] / counted[i],
            ]
            for i in np.flatnonzero(counted)
        ),
    )
