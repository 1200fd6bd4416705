"""The rows of frames.csv. An empty cell means that nothing was measured."""

from stereolive.frames import RawPair
from stereolive.results import Result

type Row = dict[str, str | int]

DECIMALS = {"time_s": 6, "skew_s": 6, "crosstalk_db": 2}
COLUMNS = {
    "frame": "from 0, as in the names of the saved files",
    "time_s": "the left frame's time in the source",
    "skew_s": "the right frame's time minus the left's",
    "width_px, height_px": "the working size, to which every pixel figure refers",
    "alignment, row_error_px": "the state of the alignment, and the median row error of its latest matches",
    "search_min_px, search_max_px": "the disparities searched, inclusive",
    "valid_fraction": "of the pixels, those whose disparity was measured",
    "median_disparity_px": "of those; x_left - x_right, larger is nearer",
    "median_depth_m": "the distance of that disparity, where metres are known",
    "focal_px, baseline_mm, offset_px": "depth_m = focal_px * baseline_mm / 1000 / (disparity + offset_px)",
    "centre_x_px, centre_y_px": "the rectified left camera's principal point",
    "separable": "0 when there is nothing to unmix, else 1",
    "crosstalk_db": "what remains of the other eye in the worse unmixed picture; lower is better",
    "left_picture": "the unmixed picture, 1 or 2, that turned out to be the left eye",
    "fixation_px": "the disparity that the model looks at",
    "fused_fraction, double_fraction, unknown_fraction": "of the fusion grid's regions",
    "dominance": "unmixed picture 1's share in rivalry, 0 to 1",
    "uncertainty_px": "the standard error that all disparities share after a refit; else empty",
    "median_depth_uncertainty_m": "what that does to median_depth_m",
    "completed_fraction": "of the pixels, those completed from their neighbours; no other column counts them",
}


def frame_row(pair: RawPair, result: Result) -> Row:
    skew_s = None if pair.right_time_s is None else pair.right_time_s - pair.time_s
    values = {"time_s": pair.time_s, "skew_s": skew_s} | result.row()
    return {
        name: value if isinstance(value, str | int) else cell(value, DECIMALS.get(name, 4))
        for name, value in values.items()
    }


def cell(value: float | None, decimals: int = 4) -> str:
    return "" if value is None else f"{float(value):z.{decimals}f}"
