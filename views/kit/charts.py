"""pyqtgraph charts in the window's look. pyqtgraph reads labels as HTML, so they are escaped."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QToolTip, QWidget

from engines.errors import explain
from engines.files import write_atomically
from engines.i18n import _
from views.kit.fields import file_to_save
from views.kit.theme import COLOURS, SERIES
from views.kit.widgets import column

_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
PERCENT_TICKS = [[(step / 100, f"{step}%") for step in range(0, 101, 20)]]
_IMAGE_SCALE = 3  # sharp in print


def save_image(widget: QWidget, path: Path) -> None:
    image, buffer = QImage(widget.size() * _IMAGE_SCALE, QImage.Format.Format_RGB32), QBuffer()
    image.setDevicePixelRatio(_IMAGE_SCALE)
    image.fill(COLOURS.card)
    widget.render(image, renderFlags=QWidget.RenderFlag.DrawChildren)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))


def ask_to_save_image(widget: QWidget, name: str, failed: Callable[[str], object]) -> None:
    if path := file_to_save(widget, f"{name}.png", "*.png"):
        try:
            save_image(widget, path)
        except OSError as error:
            failed(explain(error))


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
        save = QAction(_("Save as image…"), self.view)
        save.triggered.connect(lambda: ask_to_save_image(self, "chart", self._tell))
        self.view.addAction(save)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _tell(self, message: str) -> None:
        QToolTip.showText(self.mapToGlobal(self.rect().center()), f"<p>{escape(message)}</p>", self)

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
