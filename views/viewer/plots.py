"""Truth and output that lie in space or time, and not on a picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engines.i18n import _
from engines.vision.review import Verdict
from engines.vision.shapes import Event
from views.kit.charts import Chart
from views.kit.theme import COLOURS, SERIES
from views.viewer.canvas import OUTCOME_COLOURS

_MOST_CAPTIONS = 60


class PathChart(Chart):
    """Seen along the axis on which the true path moves least."""

    def __init__(self) -> None:
        super().__init__(_("Trajectories"))
        self.plot.setMouseEnabled(True, True)
        self.plot.showButtons()
        self.plot.setAspectLocked()
        self.plot.addLegend(offset=(-10, 6), labelTextColor=COLOURS.text)

    def show_paths(self, true: Any, found: Any) -> None:
        self.plot.clear()
        true, found = np.reshape(true, (-1, 3)), np.reshape(found, (-1, 3))
        axes = sorted(np.ptp(true, 0).argsort()[1:]) if len(true) else [0, 1]
        for side, axis in zip(("bottom", "left"), axes, strict=True):
            self.name_axis(side, f"{'xyz'[axis]} (m)")
        self.plot.plot(true[:, axes], name=_("Truth"), pen=pg.mkPen(COLOURS.text, style=Qt.PenStyle.DashLine))
        self.plot.plot(found[:, axes], name=_("Output, aligned"), pen=pg.mkPen(SERIES[1]))
        self.plot.autoRange()


class EventChart(Chart):
    def __init__(self) -> None:
        super().__init__(_("Events"))
        self.plot.setMouseEnabled(True, False)
        self.plot.getAxis("left").setTicks([[(1, _("Truth")), (0, _("Model output"))]])
        self.plot.getAxis("left").setWidth(90)
        self.now = pg.InfiniteLine(pen=pg.mkPen(COLOURS.accent, width=2))

    def show_events(self, events: Sequence[tuple[bool, Verdict]], seconds: float) -> None:
        self.plot.clear()
        bars = [(int(is_true), each.shape, each.outcome) for is_true, each in events if isinstance(each.shape, Event)]
        if bars:
            lanes, shapes, outcomes = zip(*bars, strict=True)
            spans = {"x0": [each.start for each in shapes], "x1": [each.end for each in shapes]}
            brushes = [OUTCOME_COLOURS[outcome] for outcome in outcomes]
            self.plot.addItem(pg.BarGraphItem(**spans, y=lanes, height=0.8, brushes=brushes, pen=COLOURS.card))
        for lane, event, _outcome in bars[:_MOST_CAPTIONS]:
            caption = pg.TextItem(event.label[:30], "black", anchor=(0, 0.5))
            caption.setPos(event.start, lane)
            self.plot.addItem(caption)
        if seconds:
            self.plot.addItem(self.now)
        self.plot.setRange(
            xRange=(0, max([seconds, 1, *(bar[1].end for bar in bars)])), yRange=(-0.5, 1.5), padding=0.01
        )
