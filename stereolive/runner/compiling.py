"""Gets every kernel ready before the first frame, so that no page or setting stalls later.

numba compiles on one core. On the very first launch other processes do the work, through the cache.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stereolive.frames import Image, RawPair
from stereolive.render import VIEWS, kernels
from stereolive.settings import Settings
lazy from stereolive import skew, unmixing
lazy from stereolive.disparity import EnergyStereo
lazy from stereolive.disparity.population import first_kernel_was_cached
lazy from stereolive.disparity.readout import warm_up
lazy from stereolive.disparity.sgbm import sgbm_disparity
lazy from stereolive.pipeline import Pipeline


def compile_models() -> None:
    jobs = compile_cells, compile_read_out, compile_the_rest
    if not first_kernel_was_cached():
        helpers = [threading.Thread(target=_ask_another_process, args=[job], daemon=True) for job in jobs]
        for helper in helpers:
            helper.start()
        for helper in helpers:
            helper.join()
    for job in jobs:
        job()


def compile_cells() -> None:
    cells = EnergyStereo(surfaces=False)
    for _ in range(2):
        cells.update(*_dots(), dt_s=0.04)


def compile_read_out() -> None:
    """The matcher's last stages, without its cells."""
    warm_up()


def compile_the_rest() -> None:
    """Every kernel but the energy model's."""
    skew.warm_up()
    unmixing.warm_up()
    pipeline = Pipeline(settings=Settings().changed("rig", align=False))
    rectified = pipeline.rectifier.process(RawPair(*_dots()), 0)
    found = sgbm_disparity(rectified.left, rectified.right, rectified.search_px)
    for dt_s in (0, 0.04):
        result = pipeline.perceive(rectified, found, dt_s, stage_ms={"disparity": 0.0})
    result = replace(result, settings=result.settings.changed("disparity", completion="marked"))
    for name in VIEWS.keys() - {"cells"}:  # that one runs the energy model
        VIEWS[name].draw(result)
    kernels.draw_cloud(result, size=(32, 24))


def _dots() -> tuple[Image, Image]:
    dots = np.random.default_rng(0).integers(0, 256, (96, 136, 3), np.uint8)
    return dots[:, :-8].copy(), dots[:, 8:].copy()


def _ask_another_process(job: Callable[[], None]) -> None:
    if (os.process_cpu_count() or 1) > 1:
        # Collecting the compiler's garbage would take a tenth of the time.
        code = f"import gc; gc.disable(); from {__name__} import {job.__name__} as job; job()"
        # Whatever it fails to do, this process does itself.
        with suppress(OSError):
            subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, check=False)
