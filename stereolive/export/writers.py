"""What a frame adds to each of the `Outputs`, in a function of the output's name."""

from collections.abc import Iterator

import numpy as np

from stereolive.export.formats import encode_pfm, encode_ply, kept_pixels
from stereolive.export.outputs import Outputs
from stereolive.export.tables import Row, cell
from stereolive.render.picture import to_bytes
from stereolive.results import Result
from stereolive.video import encode_png

# A file with its bytes, in whose path * stands for the frame's number; or a table with one more row.
type Saved = Iterator[tuple[str, bytes | Row]]


def disparity(result: Result, outputs: Outputs) -> Saved:
    yield (
        "disparity/*.pfm",
        encode_pfm(result.disparity.disparity_px, kept_pixels(result, completed=outputs.completed)),
    )


def rectified(result: Result, outputs: Outputs) -> Saved:
    yield "left/*.png", encode_png(result.left)
    yield "right/*.png", encode_png(result.right)


def fusion(result: Result, outputs: Outputs) -> Saved:
    yield "fusion/*.pfm", encode_pfm(result.fusion.p_fused, np.isfinite(result.fusion.disparity_arcmin))


def weights(result: Result, outputs: Outputs) -> Saved:
    unmixing = result.unmixing
    for mixture, true in enumerate(unmixing.true_mixing.T):
        estimated = unmixing.mixing[:, mixture] if unmixing.separable else (None, None)
        row: Row = {"time_s": cell(result.time_s, 6), "mixture": mixture + 1}
        names = "estimated_1", "estimated_2", "true_left", "true_right"
        row |= {name: cell(weight, 6) for name, weight in zip(names, (*estimated, *true), strict=True)}
        yield "weights.csv", row


def unmixed(result: Result, outputs: Outputs) -> Saved:
    for number, source in enumerate(result.unmixing.full_size_sources(), 1):
        yield f"unmixed_{number}/*.png", encode_png(to_bytes(source))


def depth(result: Result, outputs: Outputs) -> Saved:
    found, geometry = result.disparity, result.rectified.geometry
    depth_m = geometry.depth_m(found.disparity_px) if geometry else np.full(found.valid.shape, np.inf)
    yield "depth/*.pfm", encode_pfm(depth_m, kept_pixels(result, completed=outputs.completed))


def cloud(result: Result, outputs: Outputs) -> Saved:
    yield "cloud/*.ply", encode_ply(result, completed=outputs.completed)


def completed(result: Result, outputs: Outputs) -> Saved:
    yield "measured/*.png", encode_png(result.disparity.valid * np.uint8(255))
