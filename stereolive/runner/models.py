"""The thread that owns the pipeline. It alone imports numba, after the window is up."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from stereolive.errors import StereoliveError
from stereolive.results import Result
from stereolive.rig import Calibration
from stereolive.runner.compiling import compile_models
from stereolive.runner.drawing import Drawing
from stereolive.runner.governor import Governor
from stereolive.runner.heap import return_free_memory
from stereolive.runner.state import Arrival, Clock, LiveFrame, Setup, explained
from stereolive.runner.worker import Worker
from stereolive.settings import Settings
lazy from stereolive.pipeline import Pipeline

TAKING_TURNS_S = 0.005


class Models(Worker):
    """Runs the newest pair. Wake it when what `setup` returns has changed."""

    def __init__(self, setup: Callable[[], Setup], drawing: Drawing, clock: Clock, auto_size: bool) -> None:
        super().__init__("models")
        self.auto_size = auto_size
        self.ready = False
        self.lowered = False
        self.busy_since_s: float | None = None
        self.failure: tuple[int | None, StereoliveError] | None = None  # with its stream; None is every one
        self._setup, self._drawing, self._clock = setup, drawing, clock
        self._governor, self._governed_size = Governor(), (0, 0)
        self._jobs: deque[tuple[Callable[[Pipeline], Any], Future[Any]]] = deque()
        self._newest: Arrival | None = None
        self._done: Arrival | None = None
        self._pipeline: Pipeline | None = None
        self._built_for: tuple[int, Calibration | None] = (-1, None)

    def submit(self, arrival: Arrival | None) -> None:
        self._newest = arrival
        self.wake()

    def call(self, job: Callable[[Pipeline], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.append((job, future))
        self.wake()
        return future

    def run(self) -> None:
        try:
            compile_models()
        except Exception as error:
            self.failure = None, explained(error)
            return
        return_free_memory()
        self.ready = True
        super().run()

    def turn(self) -> float | None:
        arrival, racing = self._newest, self._drawing.racing
        if arrival is None:
            return None
        if racing and self._drawing.behind:
            return TAKING_TURNS_S
        self.busy_since_s = self._clock()
        try:
            if result := self._advance(arrival):
                self._drawing.submit(
                    LiveFrame(result, {}, arrival.pair, arrival.arrival_s, arrival.stream, arrival.run)
                )
                self.failure, self.lowered = None, result.shrink < 1
                if result.dt_s and self.auto_size and not racing:
                    now_s = self._clock()
                    cost_s = max(now_s - self.busy_since_s, self._drawing.cost_s)
                    self._governor.observe(now_s, cost_s, arrival.rate_fps)
        except Exception as error:
            repeated = (
                self.failure and self.failure[0] == arrival.stream and not isinstance(error, StereoliveError)
            )
            self.failure = self.failure if repeated else (arrival.stream, explained(error))
            self._done = None
        finally:
            self.busy_since_s = None
        return None

    def _advance(self, arrival: Arrival) -> Result | None:
        """The result of a new pair, or of the last one if anything else has changed."""
        setup = self._setup()
        settings = setup.settings(arrival.saved_settings)
        pipeline = self._pipeline_for(arrival, setup.calibration or arrival.calibration, settings)
        height, width = arrival.pair.left.shape[:2]
        if (width, height) != self._governed_size:
            self._governor, self._governed_size = Governor(), (width, height)
        pipeline.wanted_shrink = self._governor.scale if self.auto_size else 1.0
        changed = settings != pipeline.settings or bool(self._jobs)
        if changed:
            pipeline.configure(settings)
            self._run_jobs(pipeline)
        before, self._done = self._done, arrival
        if arrival is before:
            return pipeline.recompute() if changed else None
        return pipeline.process(replace(arrival.pair, restart=before is None or before.run != arrival.run))

    def _pipeline_for(
        self, arrival: Arrival, calibration: Calibration | None, settings: Settings
    ) -> Pipeline:
        stream, built_with = self._built_for
        if self._pipeline is None or stream != arrival.stream or built_with is not calibration:
            self._pipeline = Pipeline(calibration, settings, live=True)
            self._built_for, self._done = (arrival.stream, calibration), None
        return self._pipeline

    def _run_jobs(self, pipeline: Pipeline) -> None:
        while self._jobs:
            job, future = self._jobs.popleft()
            try:
                future.set_result(job(pipeline))
            except Exception as error:
                future.set_exception(error)
