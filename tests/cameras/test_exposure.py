import numpy as np

from stereolive.sources.cameras.exposure import ExposureHold


class Sensor:
    def __init__(self):
        self.held = False

    def hold_exposure(self, hold):
        self.held = hold
        return True


def held_each_second(levels):
    sensor = Sensor()
    hold, history = ExposureHold(sensor), ""
    for second, level in enumerate(levels):
        hold.update(np.full((8, 8, 3), level, np.uint8), float(second))
        history += "H" if sensor.held else "."
    return history


def test_exposure_settles_and_then_outlasts_a_passing_visitor():
    assert held_each_second([120] * 5 + [30] * 2 + [120] * 2) == "..HHHHHHH"


def test_new_light_is_adapted_to():
    assert held_each_second([120] * 5 + [30] * 4 + [110] * 3) == "..HHHHHH..HH"


def test_a_covered_lens_is_not_held():
    assert held_each_second([5] * 5 + [120]) == ".....H"


def test_a_camera_that_jumps_when_held_is_left_automatic():
    assert held_each_second([120] * 3 + [40] + [120] * 6) == "..H......."
