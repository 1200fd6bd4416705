"""Where visitors' pictures come from: the lab's source, or built-in scenes while that is down or unwanted.

The scenes then play on a second runner. The cameras stay open on the first, where they reconnect by
themselves and keep their alignment, and any take goes on.
"""

import gc
from contextlib import suppress
from dataclasses import replace

from stereolive.runner import Runner
from stereolive.runner.heap import return_free_memory
from stereolive.runner.state import TakeRunningError
from stereolive.settings import Settings
from stereolive.settings.resolve import RIG_GROUPS, SEARCH_ENDS, Choices, stated
lazy from stereolive.sources.cameras.device import Trouble

STEADY_S = 1.0  # of pictures, before cameras are trusted again: a loose plug must not make the screen flicker
RETRY_S = 3.0

_DEFAULTS = stated(Settings().changed("rig", align=False))
_FOR_SCENES = {key: value for key, value in _DEFAULTS.items() if key[0] != "source"}
# What describes the rig is left to the lab.
_FOR_OWN_SOURCE = {k: v for k, v in _DEFAULTS.items() if k[0] not in RIG_GROUPS and k not in SEARCH_ENDS}


class Supply:
    """Borrows the lab's runner until `close`, which gives it back with its source and settings."""

    def __init__(self, lab: Runner) -> None:
        self.outage = ""  # why the lab's source gives no pictures
        self._lab, self._session = lab, lab.session()
        specs = self._session.setup.specs
        self.has_own_source = bool(specs and specs[0].lower().partition(":")[0] != "demo")
        self._scene_wanted = not self.has_own_source
        self._understudy: Runner | None = None
        self._troubled_s = self._tried_s = 0.0
        exhibit = _FOR_OWN_SOURCE if self.has_own_source else _FOR_SCENES
        lab.change(choices=replace(lab.setup.choices, exhibit=exhibit))
        lab.transport.set(paused=False, speed=1.0, loop=True)

    @property
    def runner(self) -> Runner:
        """The one whose frames are on show."""
        return self._understudy if self._understudy and self.on_scene else self._lab

    @property
    def on_scene(self) -> bool:
        return not self.has_own_source or (
            self._understudy is not None and (self._scene_wanted or bool(self.outage))
        )

    def cue(self, scene: str) -> None:
        """Play this scene from its start, if scenes are on show."""
        if self.on_scene:
            with suppress(TakeRunningError):  # the scene that is being recorded plays on
                self.runner.open(scene)
        elif self._understudy:
            self._understudy.release()

    def want_scene(self, wanted: bool) -> None:
        if self.has_own_source:
            self._scene_wanted = wanted
            self._lab.transport.set(paused=wanted)

    def tend(self, now_s: float) -> None:
        """Call this several times a second, and `cue` whenever `on_scene` has changed."""
        if not self.has_own_source:
            return
        status = self._lab.status()
        if trouble := str(status.error or status.fault):
            self.outage = trouble
        if self._lab.frame is None:
            self._troubled_s = now_s
        elif now_s - self._troubled_s >= STEADY_S:
            self.outage = ""
        if status.error is None:
            self._tried_s = now_s
        elif now_s - self._tried_s >= RETRY_S and not _refused_login(trouble):
            self._tried_s = now_s
            self._reopen()
        # Not before the models are ready, or two threads would compile them.
        if self._understudy is None and (self.outage or self._scene_wanted) and not status.preparing:
            self._understudy = Runner(Choices(exhibit=_FOR_SCENES), clock=self._lab.clock)

    def close(self) -> None:
        if self._understudy:
            self._understudy.close()
            self._understudy = None
            gc.collect()  # a runner refers to itself, and holds a whole set of models
            return_free_memory()
        self._lab.restore(self._session)

    def _reopen(self) -> None:
        session = self._lab.session()
        with suppress(TakeRunningError):
            self._lab.release()
            self._lab.restore(session)


def _refused_login(trouble: str) -> bool:
    """Cameras lock out a client that keeps offering a wrong password."""
    return Trouble.LOGIN.value in trouble
