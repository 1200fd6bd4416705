"""The cards that the exhibits need, to print one to a page."""

import cv2
import numpy as np

from stereolive.frames import Image
from stereolive.stimuli import pictures
from stereolive.stimuli.paint import Sheet, star
from stereolive.stimuli.patterns import dots, dotted_disc

_SIZE = (1600, 1200)
# About 4 mm on paper, which a webcam half a metre away sees as four or five pixels.
_DOT_PX = 25


def demonstration_cards() -> list[tuple[str, Image]]:
    """Titles, which say what each card is for, and 4:3 BGR pictures."""
    rng = np.random.default_rng(0)

    def dotted(dot_px: int) -> Image:
        return cv2.cvtColor(dots(_SIZE, dot_px, rng), cv2.COLOR_GRAY2BGR)

    shape = Sheet(_SIZE, 1)
    shape.fill(star((_SIZE[0] / 2, 0.54 * _SIZE[1]), 0.52 * _SIZE[1], waist=0.58), "#ffffff")
    # Held nearer than the wall, slightly finer dots look the same size as the wall's.
    cut_out = np.where(shape.pixels[..., 3:] > 127, dotted(round(0.8 * _DOT_PX)), np.uint8(205))
    disc = Sheet(_SIZE, 1, "#ffffff")
    disc.paste(dotted_disc(_SIZE[1] // 2, 24).pixels, (_SIZE[0] - _SIZE[1]) / 2, 0, _SIZE[1])
    return [
        ("Cat: show it to one camera (unmix, rivalry)", pictures.filling(pictures.face, _SIZE)),
        ("House: show it to the other camera (unmix, rivalry)", pictures.filling(pictures.house, _SIZE)),
        ("Fish: bring it closer (double-vision, channels)", pictures.filling(pictures.sea, _SIZE)),
        ("Dotted wall: print four and tape them together (camouflage)", dotted(_DOT_PX)),
        ("Dotted star: cut away all the grey, and tape it to a stick (camouflage)", cut_out),
        ("Dotted disc: move it nearer and farther (neuron)", disc.bgr()),
    ]
