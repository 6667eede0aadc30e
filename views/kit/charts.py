"""pyqtgraph charts in the window's look. pyqtgraph reads labels as HTML, so they are escaped."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engines.evaluation.result import Figure
from views.kit.theme import COLOURS, SERIES
from views.kit.widgets import column

_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
PERCENT_TICKS = [[(step / 100, f"{step}%") for step in range(0, 101, 20)]]


class Chart(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        pg.setConfigOptions(antialias=True)
        self.view = pg.PlotWidget(background=COLOURS.card, enableMenu=False)
        self.plot = self.view.getPlotItem()
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.layout.setContentsMargins(0, 8, 20, 0)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(COLOURS.line)
            axis.setTextPen(COLOURS.muted)
            axis.enableAutoSIPrefix(False)
        self.setAccessibleName(name)
        self.setLayout(column(self.view))

    def name_axis(self, side: str, name: str) -> None:
        self.plot.setLabel(side, escape(name), color=COLOURS.muted)


class CurveChart(Chart):
    """A few lines over a count, told apart by dash as well as colour."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.curves: dict[str, pg.PlotDataItem] = {}
        self.plot.addLegend(offset=(-10, 6), labelTextColor=COLOURS.text, colCount=3)
        self.plot.showGrid(y=True, alpha=0.6)

    def reset(self, x_name: str, y_name: str, x_limit: int, *, is_ratio: bool) -> None:
        self.plot.clear()
        self.curves.clear()
        self.name_axis("bottom", x_name)
        self.name_axis("left", y_name)
        self.plot.setXRange(0, x_limit, padding=0.01)
        self.plot.getAxis("left").setTicks(PERCENT_TICKS if is_ratio else None)
        if is_ratio:
            self.plot.setYRange(-0.03, 1.12, padding=0)
        else:
            self.plot.enableAutoRange(axis="y")

    def show_curves(self, curves: Mapping[str, Sequence[tuple[float, float]]]) -> None:
        for name, points in curves.items():
            if name not in self.curves:
                number = len(self.curves)
                pen = pg.mkPen(SERIES[number % len(SERIES)], width=2, style=_DASHES[number % len(_DASHES)])
                self.curves[name] = self.plot.plot(name=escape(name), pen=pen)
            self.curves[name].setData(np.array(points, float))


class IntervalBars(Chart):
    """A bar from 0 to each ratio, with its interval as a whisker and each run as a dot."""

    BAR_PITCH = 36

    def show_bars(self, bars: Sequence[tuple[str, Figure]]) -> None:
        self.plot.clear()
        self.setFixedHeight(self.BAR_PITCH * len(bars) + 44)
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.plot.getAxis("left").setTicks([[(-row, name) for row, (name, _figure) in enumerate(bars)]])
        self.plot.getAxis("left").setStyle(tickLength=0, tickTextOffset=8)
        self.plot.showGrid(x=True, alpha=0.6)
        self.plot.setRange(xRange=(-0.02, 1.03), yRange=(0.5 - len(bars), 0.5), padding=0)
        for row, (_name, figure) in enumerate(bars):
            if figure.value is None:
                continue
            self.plot.addItem(
                pg.BarGraphItem(x0=[0], x1=[figure.value], y=[-row], height=0.6, brush=SERIES[5], pen=pg.mkPen(None))
            )
            runs = [value for value in figure.runs if value is not None]
            self.plot.addItem(pg.ScatterPlotItem(runs, [-row] * len(runs), size=6, brush=COLOURS.text, pen=None))
            if figure.low is not None and figure.high is not None:
                reach = {"left": figure.value - figure.low, "right": figure.high - figure.value}
                centre = {"x": np.array([figure.value]), "y": np.array([-row])}
                self.plot.addItem(pg.ErrorBarItem(**centre, **reach, beam=0.25, pen=pg.mkPen(COLOURS.text, width=1.5)))
