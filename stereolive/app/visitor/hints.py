"""What to do, shown without words; and one thing to try with one's own eyes."""

import math
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRectF

from stereolive.app.visitor.brush import START, Brush, tint
from stereolive.app.visitor.display import Chart
from stereolive.app.visitor.icons import paint_bubble, paint_hand
from stereolive.app.visitor.layouts import HINT
from stereolive.render import palette

type Gesture = Literal["push", "wave", "pop"]
CYCLE_S = 3.0


@dataclass(frozen=True, eq=False)
class Hinted:
    """An exhibit's chart, with its hint beside it."""

    chart: Chart | None
    gesture: Gesture
    age_s: float
    beckon: QRectF | None  # the picture over which to repeat it, large, while nobody is there

    def paint(self, brush: Brush, area: QRectF) -> None:
        if self.chart:
            self.chart.paint(brush, area)
        brush.box(HINT, tint(palette.PANEL))
        self._mime(brush, HINT.x() + 130, HINT.center().y(), 1.0)
        words = HINT.adjusted(262, 10, -18, -10)
        heading = QRectF(words.x(), words.y(), words.width(), 34)
        brush.text(heading, brush.say("try-title"), 21, palette.WARNING, align=START, bold=True)
        brush.text(words.adjusted(0, 34, 0, 0), brush.say("try"), 23, align=START)
        if self.beckon:
            x, y = self.beckon.center().x(), self.beckon.center().y() - 20
            brush.box(QRectF(x - 220, y - 150, 440, 300), tint(palette.BACKGROUND, 0.8), 40)
            self._mime(brush, x, y, 1.7)

    def _mime(self, brush: Brush, x: float, y: float, scale: float) -> None:
        """A child, seen from the side, and the two cameras."""
        phase = self.age_s / CYCLE_S % 1
        out = (1 - math.cos(math.tau * phase)) / 2
        brush.painter.save()
        brush.painter.translate(x, y)
        brush.painter.scale(scale, scale)
        brush.line([(88, 10), (88, 62)], tint(palette.LINE), 7)
        for across in (75, 101):
            brush.disc(across, 0, 14, tint(palette.TEXT))
            brush.disc(across - 4, 0, 7, tint(palette.BACKGROUND))
        child = tint(palette.ACCENT)
        brush.disc(-84, -40, 21, child)
        brush.line([(-84, 6), (-84, 46)], child, 38)
        if self.gesture == "wave":
            turn = 0.35 * math.sin(3 * math.tau * phase) + 0.45
            elbow, wrist = (-38.0, 16.0), (-38 + 36 * math.sin(turn), 16 - 36 * math.cos(turn))
        else:
            turn, elbow, wrist = 0.0, (-58 + 28 * out, 40 - 22 * out), (-40 + 66 * out, 16)
        brush.line([(-80, 2), elbow, wrist], child, 13)
        palm = wrist[0] + 18 * math.sin(turn), wrist[1] - 18 * math.cos(turn)
        paint_hand(brush, *palm, 54, palette.WARNING, math.degrees(turn))
        if self.gesture == "pop" and phase < 0.75:
            paint_bubble(brush, 32, -10, 24, palette.LEFT_EYE, max(0.0, (phase - 0.42) * 3))
        elif self.gesture == "push":
            for across in (-20, 0, 20):
                brush.chevron(across, -52, 1 if phase < 0.5 else -1, tint(palette.MUTED), 8)
        brush.painter.restore()
