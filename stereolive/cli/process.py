"""`stereolive process`."""

from pathlib import Path

from stereolive.cli.options import NO_OPTIONS, Options, progress_bar, say


def process(
    *source: str,
    out: Path,
    frames: int | None = None,
    view: str | None = None,
    save_disparity: bool = False,
    save_rectified: bool = False,
    save_fusion: bool = False,
    save_weights: bool = False,
    save_unmixed: bool = False,
    save_depth: bool = False,
    save_cloud: bool = False,
    options: Options = NO_OPTIONS,
) -> None:
    """Run every frame through the models, and write overlay.mp4, frames.csv and run.json.

    Parameters
    ----------
    source
        One source that holds both eyes, or a left and a right.
    out
        A new or empty folder.
    frames
        Stop after this many frames.
    view
        Fill overlay.mp4 with one view, such as percept or anaglyph, in place of all three models.
    save_disparity
        disparity/000000.pfm: x_left - x_right in pixels, infinity where not measured.
    save_rectified
        left/000000.png and right/000000.png.
    save_fusion
        fusion/000000.pfm: each region's probability of being fused, infinity where unknown.
    save_weights
        weights.csv: the estimated and the true mixing weights.
    save_unmixed
        unmixed_1/000000.png and unmixed_2/000000.png.
    save_depth
        depth/000000.pfm in metres. Needs a calibration whose unit or baseline is known.
    save_cloud
        cloud/000000.ply: coloured points, in metres where those are known.
    """
    from stereolive.export import Outputs, export

    outputs = Outputs(
        disparity=save_disparity,
        rectified=save_rectified,
        fusion=save_fusion,
        weights=save_weights,
        unmixed=save_unmixed,
        depth=save_depth,
        cloud=save_cloud,
    )
    with options.open(source) as (opened, settings, calibration):
        total = min(filter(None, (frames, opened.pair_count)), default=None)
        with progress_bar("Processing", total) as advance:
            summary = export(
                opened,
                out,
                settings=settings,
                calibration=calibration,
                outputs=outputs,
                view=view and view.lower(),
                frames=frames,
                # A stream's address may hold a password.
                inputs=() if opened.kind == "camera" else source,
                progress=advance,
            )
    for note in summary.notes:
        say(note)
    say(f"Wrote {summary.frames} frame{'s' * (summary.frames != 1)} to {out}")
