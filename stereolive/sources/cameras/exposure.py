"""Holding exposure steady, so that a passing visitor does not change one eye's brightness alone."""

import math

from stereolive.frames import Image
from stereolive.sources.cameras.device import Device

SETTLE_S = 2.0
CHECK_S = 1.0
NEW_LIGHT_S = 4.0
USABLE_LEVELS = 40.0, 210.0
JUMP_RATIO = 1.3
NEW_LIGHT_RATIO = 2.0


class ExposureHold:
    """Lets a camera find its exposure, freezes it, and lets go when the room's light really changes."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._due_s: float | None = None
        self._held_level: float | None = None
        self._checked = False
        self._familiar_s = 0.0

    @property
    def held(self) -> bool:
        return self._held_level is not None

    def update(self, image: Image, time_s: float) -> None:
        if self._due_s is None:
            self._due_s = time_s + SETTLE_S
        if time_s < self._due_s:
            return
        self._due_s = time_s + CHECK_S
        level = max(float(image[::16, ::16].mean()), 1.0)
        if self._held_level is None:
            self._hold(level, time_s)
            return

        change = max(level / self._held_level, self._held_level / level)
        if not self._checked and change > JUMP_RATIO:
            # Some cameras jump to a stale manual value when frozen. They are better left automatic.
            self.release()
            self._due_s = math.inf
        elif change < NEW_LIGHT_RATIO and level < USABLE_LEVELS[1] + 20:
            self._familiar_s = time_s
        elif time_s - self._familiar_s >= NEW_LIGHT_S:
            self.release()
            self._due_s = time_s + SETTLE_S
        self._checked = True

    def release(self) -> None:
        """Give the camera back as it was found."""
        if self.held:
            self._held_level = None
            self._device.hold_exposure(False)

    def _hold(self, level: float, time_s: float) -> None:
        if not USABLE_LEVELS[0] <= level <= USABLE_LEVELS[1]:  # a covered lens, or a lamp
            return
        if self._device.hold_exposure(True):
            self._held_level, self._checked, self._familiar_s = level, False, time_s
        else:
            self._due_s = math.inf
