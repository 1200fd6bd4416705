"""Compiled painting. Write `kernels.blend(...)`: numba then loads on first use, after the window is up."""

lazy from stereolive.render.kernels.cloud import draw_cloud
lazy from stereolive.render.kernels.paint import blend, colourise, stripe, tint
lazy from stereolive.render.kernels.regions import spread_states, with_ghosts

__all__ = ["blend", "colourise", "draw_cloud", "spread_states", "stripe", "tint", "with_ghosts"]
