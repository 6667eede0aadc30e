"""Charts for the report, drawn as vectors."""

from collections.abc import Sequence

from reportlab.graphics.shapes import Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor
from reportlab.pdfbase.pdfmetrics import stringWidth

from engines.evaluation.result import Figure
from engines.reporting.typesetting import INK, MUTED, REGULAR, RULE, TEXT_WIDTH, printable

BAR = HexColor("#a9c1e2")
ROW_HEIGHT, AXIS_HEIGHT, LABEL_WIDTH, VALUE_WIDTH, FONT_SIZE = 20, 16, 190, 40, 8


def _text(x: float, y: float, text: str, anchor: str = "start", colour: object = INK) -> String:
    return String(x, y, text, fontName=REGULAR, fontSize=FONT_SIZE, textAnchor=anchor, fillColor=colour)


def _fitted(text: str, width: float) -> str:
    text = printable(text[:80])
    while stringWidth(text, REGULAR, FONT_SIZE) > width:
        text = text[:-2] + "…"
    return text


def interval_bars(bars: Sequence[tuple[str, Figure, str]], scale: float | None) -> Drawing:
    """A bar from 0 to each value, with its interval as a whisker. Each is a label, a figure and its value in words."""
    top = AXIS_HEIGHT + ROW_HEIGHT * len(bars)
    drawing = Drawing(TEXT_WIDTH, top + 6, initialFontName=REGULAR)

    def x(value: float) -> float:
        return float(LABEL_WIDTH + max(value, 0) / (scale or 1) * (TEXT_WIDTH - LABEL_WIDTH - VALUE_WIDTH))

    for step in range(6):
        tick = step / 5 * (scale or 1)
        drawing.add(Line(x(tick), AXIS_HEIGHT - 2, x(tick), top, strokeColor=RULE, strokeWidth=0.4))
        drawing.add(_text(x(tick), 3, f"{tick:g}" if scale else f"{tick:.0%}", "middle", MUTED))
    for row, (label, figure, value) in enumerate(bars):
        middle = top - ROW_HEIGHT * (row + 0.5)
        drawing.add(_text(LABEL_WIDTH - 8, middle - 3, _fitted(label, LABEL_WIDTH - 10), "end"))
        drawing.add(Rect(x(0), middle - 6, x(figure.value or 0) - x(0), 12, fillColor=BAR, strokeColor=None))
        drawing.add(_text(TEXT_WIDTH, middle - 3, value, "end"))
        if figure.low is not None and figure.high is not None:
            drawing.add(Line(x(figure.low), middle, x(figure.high), middle, strokeColor=INK))
            for end in (figure.low, figure.high):
                drawing.add(Line(x(end), middle - 3, x(end), middle + 3, strokeColor=INK))
    return drawing
