"""Charts for the report. They use only black, white and one grey, so that a copier loses nothing."""

import math
from dataclasses import dataclass, replace
from typing import Any

from reportlab.lib.colors import Color

from engines.evaluation.result import Figure
from engines.reporting import blocks
from engines.reporting.flow import Piece
from engines.reporting.typesetting import BOLD, INK, MARGIN, RULE, TEXT_WIDTH, Style, clipped, draw_lines

BAR = Color(0.82, 0.82, 0.82)
ROW_HEIGHT, AXIS_HEIGHT, LABEL_WIDTH, VALUE_WIDTH = 22, 18, 190, 48
LABEL = Style(8, 10, align="right")


def _ticks(low: float, high: float) -> list[float]:
    """Round steps that take in both ends."""
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 7)
    return [step * count for count in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


@dataclass
class IntervalBars(Piece):
    """A bar from 0 to each value, its interval as a whisker and its limit as a triangle."""

    rows: list[tuple[str, Figure, str, float | None]]
    ticks: list[float]
    is_percentage: bool

    def __post_init__(self) -> None:
        self.height, self.before = AXIS_HEIGHT + ROW_HEIGHT * len(self.rows), 4

    @property
    def least(self) -> float:
        return AXIS_HEIGHT + ROW_HEIGHT * min(len(self.rows), 6)

    def cut(self, room: float) -> tuple[Piece, Piece]:
        count = max(1, int((room - AXIS_HEIGHT) // ROW_HEIGHT))
        return replace(self, rows=self.rows[:count]), replace(self, rows=self.rows[count:])

    def _x(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(MARGIN + LABEL_WIDTH + share * (TEXT_WIDTH - LABEL_WIDTH - VALUE_WIDTH))

    def draw(self, canvas: Any, top: float) -> None:
        x, bottom = self._x, top - ROW_HEIGHT * len(self.rows)
        canvas.setLineWidth(0.3)
        canvas.setStrokeColor(RULE)
        for tick in self.ticks:
            canvas.line(x(tick), top, x(tick), bottom - 3)
            text = f"{tick * 100:g}%" if self.is_percentage else f"{tick:g}"
            draw_lines(canvas, [text], LABEL._replace(align="centre"), x(tick), bottom - 4, 0)
        canvas.setStrokeColor(INK)
        canvas.setLineWidth(0.7)
        canvas.lines([(x(0), top, x(0), bottom), (x(self.ticks[0]), bottom, x(self.ticks[-1]), bottom)])
        for position, (label, figure, value, limit) in enumerate(self.rows):
            middle = top - ROW_HEIGHT * (position + 0.5)
            lines = clipped(label, LABEL, LABEL_WIDTH - 8, most=2)
            draw_lines(canvas, lines, LABEL, MARGIN, middle + LABEL.leading * len(lines) / 2, LABEL_WIDTH - 8)
            strong = LABEL._replace(font=BOLD)
            draw_lines(canvas, clipped(value, strong, 3 * VALUE_WIDTH), strong, MARGIN, middle + 5, TEXT_WIDTH)
            canvas.setFillColor(BAR)
            if figure.value is not None:
                canvas.rect(x(0), middle - 5, x(figure.value) - x(0), 10, fill=1)
            if figure.low is not None and figure.high is not None:
                ends = [(x(end), middle - 3, x(end), middle + 3) for end in (figure.low, figure.high)]
                canvas.lines([(x(figure.low), middle, x(figure.high), middle), *ends])
            if limit is not None:
                _draw_limit(canvas, x(limit), middle)


def _draw_limit(canvas: Any, x: float, middle: float) -> None:
    mark = canvas.beginPath()
    mark.moveTo(x, middle + 4)
    mark.lineTo(x - 3.5, middle + 10)
    mark.lineTo(x + 3.5, middle + 10)
    mark.close()
    canvas.setFillColor(INK)
    canvas.drawPath(mark, stroke=0, fill=1)
    canvas.line(x, middle + 5, x, middle - 8)


def interval_bars(block: blocks.Bars) -> IntervalBars:
    """The scale grows to take in an error rate above 100% or a negative MOTA: nothing is clamped."""
    rows = [(*bar, block.limits.get(position)) for position, bar in enumerate(block.bars)]
    points = [point for _name, figure, _text, limit in rows for point in (figure.value, figure.low, figure.high, limit)]
    known = [0, block.top or 1, *(point for point in points if point is not None and math.isfinite(point))]
    return IntervalBars(rows, _ticks(min(known), max(known)), block.top is None)
