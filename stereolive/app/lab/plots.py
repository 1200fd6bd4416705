"""The live plots: each takes what it needs from one `PlotData`."""

from dataclasses import dataclass

import numpy as np

from stereolive.app.lab.history import SPAN_S, Trace
from stereolive.app.lab.probe import RAMP_ARCMIN_PER_S, RampLoop, Reading
from stereolive.app.widgets import theme
from stereolive.app.widgets.parts import tooltip
from stereolive.app.widgets.plot import Plot
from stereolive.results import Result
lazy from stereolive.unmixing import LOG_SLOPES

LAST_SECONDS = (-SPAN_S, 0.0)
PROBABILITY = (0.0, 1.0), (0, 0.5, 1)
BEST_CROSSTALK_DB = -60.0
VOTES_HELP = (
    "The model minimises its misfit to the mixtures, plus a penalty wherever both pictures have an edge. "
    "A patch that varies in only one picture votes for the weights that leave the other flat there. "
    "A tall, narrow peak settles that picture's weights."
)


@dataclass(frozen=True, eq=False)
class PlotData:
    result: Result
    trace: Trace  # at the probe
    ramp: RampLoop | None


class LivePlot(Plot):
    """Each kind knows its own title and key, and so is made without arguments."""

    def refresh(self, data: PlotData) -> None:
        raise NotImplementedError


class FusionPlot(LivePlot):
    def __init__(self) -> None:
        key = (theme.FUSED, "Probability at the ring"), (theme.MUTED, "Share of the scene")
        super().__init__("Fusion over time", "Time (s)", key)

    def refresh(self, data: PlotData) -> None:
        trace = data.trace
        self.set_ranges(LAST_SECONDS, *PROBABILITY)
        self.curve("scene", trace.age_s, trace.fused_share, theme.MUTED, 1)
        self.curve("probe", trace.age_s, trace.p_fused, theme.FUSED)
        self.set_note(state_text(trace.p_fused[-1]) + " at the ring")


class LoopPlot(LivePlot):
    """The probed region's own path, over the filter's answer to a steady ramp under the same settings."""

    def __init__(self) -> None:
        key = (theme.FUSED, "At the ring, live"), (theme.MUTED, f"Ramp of {RAMP_ARCMIN_PER_S:g} arcmin/s")
        super().__init__("Hysteresis", "Disparity from fixation (arcmin)", key)

    def refresh(self, data: PlotData) -> None:
        trace, ramp = data.trace, data.ramp
        if ramp is None:
            return
        widest = float(ramp.disparity_arcmin.max())
        self.set_ranges((0, widest), *PROBABILITY)
        self.curve("ramp", ramp.disparity_arcmin, ramp.p_fused, theme.MUTED, 1)
        self.mark("breakaway", ramp.breakaway_arcmin, theme.DOUBLE, f"breakaway {ramp.breakaway_arcmin:.0f}′")
        side = -1 if ramp.refusion_arcmin > widest / 4 else 1  # where its words have room
        self.mark("refusion", ramp.refusion_arcmin, theme.GOOD, f"refusion {ramp.refusion_arcmin:.0f}′", side)
        size = np.minimum(trace.gradual_arcmin, widest)
        self.curve("live", size, trace.p_fused, theme.FUSED)
        self.dots("now", np.minimum(trace.size_arcmin[-1:], widest), trace.p_fused[-1:], theme.TEXT)
        said = []
        for verb, crossings, colour, symbol in (
            ("broke", trace.breakaway_arcmin, theme.DOUBLE, "t"),
            ("re-fused", trace.refusion_arcmin, theme.GOOD, "t1"),
        ):
            seen = crossings[np.isfinite(crossings)]
            typical = np.array([np.median(seen)] if seen.size else [])
            self.dots(verb, np.minimum(typical, widest), np.full_like(typical, 0.5), colour, symbol)
            said += [
                f"{verb} at {x:.0f}′" if x <= widest else f"{verb} beyond {widest:.0f}′" for x in typical
            ]
        self.set_note("this scene " + ", ".join(said) if said else "")


class CrosstalkPlot(LivePlot):
    def __init__(self) -> None:
        super().__init__("Crosstalk (dB)", "Time (s)", [(theme.ACCENT, "Lower is better")])

    def refresh(self, data: PlotData) -> None:
        self.set_ranges(LAST_SECONDS, (BEST_CROSSTALK_DB, 0), (-60, -40, -20, 0))
        self.curve(
            "crosstalk",
            data.trace.age_s,
            np.maximum(data.trace.crosstalk_db, BEST_CROSSTALK_DB),
            theme.ACCENT,
        )
        now_db = data.result.unmixing.crosstalk_db
        self.set_note("nothing to unmix" if now_db is None else f"{now_db:.0f} dB")


class WeightsPlot(LivePlot):
    def __init__(self) -> None:
        super().__init__("Mixing weights", "Mixture", [(theme.LEFT, "Left eye"), (theme.RIGHT, "Right eye")])

    def refresh(self, data: PlotData) -> None:
        found = data.result.unmixing
        numbers = np.arange(1.0, found.mixing.shape[1] + 1)
        self.set_ranges((0.8, numbers[-1] + 0.2), *PROBABILITY, x_ticks=numbers.tolist())
        for eye, colour in enumerate((theme.LEFT, theme.RIGHT)):
            estimate = found.mixing[found.left_index ^ eye] if found.separable else np.nan * numbers
            self.curve(f"true {eye}", numbers, found.true_mixing[eye], colour, 1)
            self.dots(f"estimated {eye}", numbers, estimate, colour)
        self.set_note("lines true, dots estimated")


class VotesPlot(LivePlot):
    """The edge term of the objective: what each choice of a picture's weights would take off it."""

    def __init__(self) -> None:
        key = (theme.ACCENT, "For one picture"), (theme.WARNING, "For the other")
        super().__init__("Edge votes", "How uneven its weights are (ln |slope|)", key)
        self.setToolTip(tooltip(VOTES_HELP))

    def refresh(self, data: PlotData) -> None:
        histograms = data.result.unmixing.histograms
        self.set_ranges((LOG_SLOPES[0], LOG_SLOPES[-1]), (0, 1), (0, 1))
        if histograms is None:
            self.blank()
            self.set_note("none were cast")
            return
        votes = histograms.votes.reshape(2, -1, 4).sum(axis=2)
        for side, colour in enumerate((theme.ACCENT, theme.WARNING)):
            self.curve(f"votes {side}", LOG_SLOPES[2::4], votes[side] / max(votes.max(), 1e-12), colour, 1)
            self.mark(f"chosen {side}", float(histograms.chosen[side]), colour)
        self.set_note("dashed: the weights chosen")


class TuningPlot(Plot):
    def __init__(self) -> None:
        key = (theme.GOOD, "Excitatory"), (theme.DOUBLE, "Suppressive"), (theme.TEXT, "Pooled")
        super().__init__("", "Preferred disparity (px)", key, theme.SURFACE)

    def show_reading(self, reading: Reading) -> None:
        curves = reading.curves
        disparities = curves.disparities_px
        self.set_ranges((float(disparities[0]), float(disparities[-1])), (0, 1), (0, 1))
        largest = max(curves.excitatory.max(), curves.suppressive.max(), 1e-12)
        pooled = curves.pooled - min(curves.pooled.min(), 0)
        self.curve("suppressive", disparities, curves.suppressive / largest, theme.DOUBLE, 1)
        self.curve("excitatory", disparities, curves.excitatory / largest, theme.GOOD, 1)
        self.curve("pooled", disparities, pooled / max(pooled.max(), 1e-12), theme.TEXT)
        self.mark("measured", reading.disparity_px, theme.ACCENT)


class RegionHistoryPlot(LivePlot):
    def __init__(self) -> None:
        super().__init__("", "Time (s)", [(theme.FUSED, "Probability of fusion")], theme.SURFACE)

    def refresh(self, data: PlotData) -> None:
        self.set_ranges(LAST_SECONDS, (0, 1), (0, 1))
        self.curve("probe", data.trace.age_s, data.trace.p_fused, theme.FUSED)


def state_text(p_fused: float | None) -> str:
    return "unknown" if p_fused is None or np.isnan(p_fused) else "fused" if p_fused > 0.5 else "double"
