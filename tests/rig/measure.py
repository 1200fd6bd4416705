"""Prints the figures of docs/alignment.md: python -m tests.rig.measure DATA_FOLDER"""

import sys
from pathlib import Path

import cv2
import numpy as np

from stereolive import load_calibration, open_source
from stereolive.frames import RawPair
from stereolive.rig import Rectifier
from stereolive.settings.rig import RigSettings
from tests.rig.scenes import misalign, row_error_px


def measure_video(name, sources, calibration, every):
    figures = []
    for align in (False, True):
        rectifier, errors_px, last_s = Rectifier(calibration, RigSettings(align=align)), [], 0
        with open_source(*sources) as source:
            for index, pair in enumerate(source):
                view = rectifier.process(pair, pair.time_s - last_s)
                last_s = pair.time_s
                if index % every == 0:
                    errors_px.append(row_error_px(view.left, view.right))
        figures.append(f"{np.median(errors_px):.2f} (worst {max(errors_px):.2f})")
    print(f"{name}: {figures[0]} before, {figures[1]} after")


def measure_pairs(folders):
    def still(left, right):
        return Rectifier(None, RigSettings()).process(RawPair(left, right), 0)

    rng, errors_px, noticed, false_alarms = np.random.default_rng(0), [], 0, 0
    for folder in folders:
        pair = [cv2.imread(str(folder / f"{side}.png")) for side in ("left", "right")]
        noticed += still(*pair[::-1]).alignment.swapped
        for eye in (0, 1):
            roll, right, down, zoom = rng.choice([-1, 1], 4)
            frames = pair.copy()
            frames[eye] = misalign(pair[eye], 5 * roll, 100 * right, 60 * down, 1 + 0.1 * zoom)
            view = still(*frames)
            errors_px.append((row_error_px(view.left, view.right), folder.name))
            false_alarms += view.alignment.swapped
    print(f"{len(errors_px)} misaligned pairs: median {np.median([px for px, _ in errors_px]):.2f}")
    print("worst:", *(f"{name} {px:.2f}" for px, name in sorted(errors_px)[-3:]))
    print(f"swaps noticed: {noticed} of {len(folders)}; false alarms: {false_alarms} of {len(errors_px)}")


def main(data):
    office, house, euroc = (data / "video" / name for name in ("lenacv-office", "clancy-house", "euroc-v101"))
    for name, sources, files, every in (
        ("lenacv-office", sorted(office.glob("*.avi")), [office / "stereo_cam.yml"], 8),
        ("euroc-v101", sorted(euroc.glob("mav0/cam?/data")), sorted(euroc.glob("mav0/cam?/sensor.yaml")), 1),
        ("clancy-house", sorted(house.glob("*.mp4")), [], 10),
    ):
        measure_video(name, sources, None, every)
        if files:
            measure_video(f"{name}, calibrated", sources, load_calibration(*files), every)
    measure_pairs(sorted((data / "pairs").iterdir()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
