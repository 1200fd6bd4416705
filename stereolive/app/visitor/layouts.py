"""Where things go on each exhibit's screen, in the units of a 1600 by 900 poster."""

from dataclasses import dataclass, field

from PySide6.QtCore import QRectF

POSTER = QRectF(0, 0, 1600, 900)
INSTRUCTION = QRectF(50, 22, 1500, 84)
STAGE = QRectF(30, 112, 1540, 654)  # all that changes from frame to frame
BRAIN = QRectF(50, 768, 1500, 64)
TABS = QRectF(50, 836, 1210, 36)
BADGE = QRectF(1270, 836, 280, 36)
SMALL_PRINT = QRectF(50, 875, 1500, 23)
# Until the models are ready:
PREVIEW_EYES = QRectF(180, 122, 608, 456), QRectF(812, 122, 608, 456)
PREVIEW_HEADLINE = QRectF(180, 600, 1240, 80)
PREVIEW_MESSAGE = QRectF(180, 680, 1240, 60)


@dataclass(frozen=True)
class Layout:
    pictures: dict[str, QRectF]
    chart: QRectF
    verdict: QRectF
    arrows: tuple[tuple[float, float, int], ...] = ()  # x, y, and 1 to point right or -1 left
    mirrored_places: dict[str, str] = field(default_factory=dict)


# Cameras that face the visitor have their left eye on the visitor's right, as a mirror would.
_EXCHANGE_EYES = {"left": "right", "right": "left"}
_VERDICT_UNDER_LEFT_PICTURE = QRectF(70, 686, 800, 56)

_EYES_TO_DEPTH = Layout(
    {
        "left": QRectF(50, 122, 400, 306),
        "right": QRectF(50, 450, 400, 306),
        "brain-view": QRectF(520, 122, 846, 634),
    },
    chart=QRectF(1390, 122, 160, 634),
    verdict=QRectF(540, 686, 806, 56),
    arrows=((485, 275, 1), (485, 603, 1)),
)
_MUDDLE_CORNERS = ((426, 243), (648, 243), (870, 243), (537, 445), (759, 445))

LAYOUTS = {
    "depth": _EYES_TO_DEPTH,
    "double-vision": Layout(
        {
            "brain-view": QRectF(50, 122, 840, 634),
            "left": QRectF(914, 122, 308, 231),
            "right": QRectF(1242, 122, 308, 231),
        },
        chart=QRectF(914, 375, 636, 381),
        verdict=_VERDICT_UNDER_LEFT_PICTURE,
        mirrored_places=_EXCHANGE_EYES,
    ),
    "unmix": Layout(
        {
            "left": QRectF(50, 156, 320, 274),
            "right": QRectF(50, 448, 320, 274),
            **{f"muddle {index}": QRectF(x, y, 210, 190) for index, (x, y) in enumerate(_MUDDLE_CORNERS)},
            "first": QRectF(1136, 122, 414, 308),
            "second": QRectF(1136, 448, 414, 308),
        },
        chart=QRectF(426, 180, 654, 50),
        verdict=QRectF(380, 666, 746, 56),
        arrows=((398, 439, 1), (1108, 439, 1)),
    ),
    "rivalry": Layout(
        {
            "left": QRectF(50, 290, 340, 255),
            "brain-view": QRectF(430, 122, 740, 555),
            "right": QRectF(1210, 290, 340, 255),
        },
        chart=QRectF(50, 692, 1500, 66),
        verdict=QRectF(450, 607, 700, 56),
        arrows=((410, 417, 1), (1190, 417, -1)),
        mirrored_places=_EXCHANGE_EYES,
    ),
    "camouflage": _EYES_TO_DEPTH,
    "neuron": Layout(
        {
            "brain-view": QRectF(50, 122, 620, 430),
            "left": QRectF(50, 568, 302, 188),
            "right": QRectF(368, 568, 302, 188),
        },
        chart=QRectF(694, 122, 856, 634),
        verdict=QRectF(64, 484, 592, 56),
        mirrored_places=_EXCHANGE_EYES,
    ),
    "channels": Layout(
        {
            "sum": QRectF(50, 122, 738, 486),
            "difference": QRectF(812, 122, 738, 486),
            "left": QRectF(50, 622, 190, 136),
            "right": QRectF(1360, 622, 190, 136),
        },
        chart=QRectF(270, 644, 1060, 34),
        verdict=QRectF(270, 692, 1060, 56),
        mirrored_places=_EXCHANGE_EYES,
    ),
}
EXHIBITS = tuple(LAYOUTS)
