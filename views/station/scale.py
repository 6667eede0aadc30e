"""The five levels, the indicators still to come, and the countdown. They are painted, so a change moves nothing."""

import math
import re
from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engines.rating.rubrics import SCORES, Scale
from views.station.look import ACCENT, GOOD, LINE, MUTED, ON_BRIGHT, PANEL, RAISED, TEXT, URGENT, font, px

_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_WRAPPED = _MIDDLE | Qt.TextFlag.TextWordWrap
_LAST_SECONDS = 3


def _box(painter: QPainter, place: QRect, fill: str, edge: str, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(edge), 2))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(place).adjusted(1, 1, -1, -1), radius, radius)


@cache
def _fit(text: str, width: int, height: int, pixels: int, bold: bool) -> tuple[int, str]:
    """The largest type that fits, and the text broken between its clauses if that gives two lines."""
    for size in range(pixels, 9, -1):
        metrics = QFontMetrics(font(size, bold=bold))
        if metrics.boundingRect(QRect(0, 0, width, height), _WRAPPED, text).height() <= height:
            break
    halves = [(text[: mark.end()], text[mark.end() :].lstrip()) for mark in re.finditer("[，；、]|[,;] ", text)]
    fitting = [lines for lines in [(text,), *halves] if max(map(metrics.horizontalAdvance, lines)) <= width]
    return size, "\n".join(min(fitting, key=lambda lines: (len(lines), max(map(len, lines))), default=(text,)))


def _write(painter: QPainter, place: QRect, text: str, pixels: int, colour: str, *, bold: bool = False) -> None:
    size, broken = _fit(text, place.width(), place.height(), pixels, bold)
    painter.setFont(font(size, bold=bold))
    painter.setPen(QColor(colour))
    painter.drawText(place, _WRAPPED, broken)


class Levels(QWidget):
    """Nothing is marked until a vote is stored."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.is_open = False
        self.given: int | None = None
        self.expected: int | None = None
        self.setFixedHeight(px(88))

    def show_scale(self, scale: Scale, *, is_open: bool, given: int | None = None, expected: int | None = None) -> None:
        self.scale, self.is_open, self.given, self.expected = scale, is_open, given, expected
        self.setAccessibleName("; ".join(f"{score} {level}" for score, level in zip(SCORES, scale.levels, strict=True)))
        self.update()

    def _place(self, score: int) -> QRect:
        pitch = (self.width() + px(10)) / len(SCORES)
        return QRect(round(pitch * (score - 1)), 0, round(pitch) - px(10), self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for score in SCORES:
            if self._place(score).contains(event.position().toPoint()):
                self.clicked.emit(score)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.scale:
            return
        with QPainter(self) as painter:
            for score, level in zip(SCORES, self.scale.levels, strict=True):
                place, bright = (
                    self._place(score),
                    GOOD if score == self.expected else ACCENT if score == self.given else "",
                )
                fill = bright or (RAISED if self.is_open else PANEL)
                _box(painter, place, fill, bright or (LINE if self.is_open else PANEL), px(10))
                numeral = ON_BRIGHT if bright else ACCENT if self.is_open else MUTED
                _write(painter, place.adjusted(px(14), 0, 0, 0), str(score), 36, numeral, bold=True)
                colour = ON_BRIGHT if bright else TEXT if self.is_open else MUTED
                _write(painter, place.adjusted(px(48), px(5), -px(9), -px(5)), str(level), 16, colour)


class Steps(QWidget):
    """A tuple's indicators in order: done, current and to come."""

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._current = 0
        self.setFixedHeight(px(26))

    def show_steps(self, names: Sequence[str], current: int) -> None:
        self._names, self._current = names, current
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        widths = [QFontMetrics(font(13, bold=True)).horizontalAdvance(name) + px(26) for name in self._names]
        squeeze, left = min(self.width() / max(sum(widths), 1), 1), 0
        with QPainter(self) as painter:
            for number, (name, width) in enumerate(zip(self._names, widths, strict=True)):
                place = QRect(left, 0, round(width * squeeze) - px(4), self.height())
                fill = ACCENT if number == self._current else PANEL
                _box(painter, place, fill, fill, self.height() / 2 - 1)
                colour = ON_BRIGHT if number == self._current else GOOD if number < self._current else MUTED
                _write(painter, place.adjusted(px(10), 0, 0, 0), name, 13, colour, bold=True)
                left += round(width * squeeze)


class Countdown(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._state: tuple[str, str, int, str] = ("", "", 0, MUTED)
        self.setFixedHeight(px(28))

    def _track(self) -> QRect:
        return QRect(px(130), self.height() // 2 - 3, self.width() - px(130 + 62), 6)

    def show_time(self, caption: str, remaining: float | None, planned: float | None, *, is_scoring: bool) -> None:
        colour, seconds, length = ACCENT if is_scoring else MUTED, "", 0
        if remaining is not None and planned:
            whole = max(math.ceil(remaining), 0)
            seconds = f"{whole // 60}:{whole % 60:02}"
            length = round(self._track().width() * min(max(remaining / planned, 0), 1))
            colour = URGENT if is_scoring and remaining <= min(_LAST_SECONDS, planned / 3) else colour
        if self._state != (state := (caption, seconds, length, colour)):
            self._state = state
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        (caption, seconds, length, colour), track = self._state, self._track()
        with QPainter(self) as painter:
            painter.fillRect(track, QColor(RAISED))
            painter.fillRect(QRect(track.x(), track.y(), length, track.height()), QColor(colour))
            painter.setPen(QColor(colour))
            painter.setFont(font(16, bold=True))
            painter.drawText(self.rect(), _MIDDLE, caption)
            painter.drawText(self.rect(), _MIDDLE | Qt.AlignmentFlag.AlignRight, seconds)
