"""An image that fits its space. A click magnifies it, and it then follows the pointer."""

from pathlib import Path
from typing import Self

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

MOST_ENLARGEMENT = 2  # More would show the scaler's faults as the model's.


def fitted(picture: QSize, widget: QWidget) -> QRect:
    room = widget.size().boundedTo(picture * MOST_ENLARGEMENT)
    place = QRect(0, 0, 0, 0)
    place.setSize(picture.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1)))
    place.moveCenter(widget.rect().center())
    return place


class ImagePlayer(QWidget):
    def __init__(self, image: QImage) -> None:
        super().__init__()
        self.image, self._scaled = image, QImage()
        self._focus: QPointF | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Its image is null if the file cannot be read."""
        reader = QImageReader(str(path))
        reader.setAutoTransform(True)
        reader.setDecideFormatFromContent(True)
        QImageReader.setAllocationLimit(512)
        return cls(reader.read())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._focus = event.position() if self._focus is None else None
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._focus is not None:
            self._focus = event.position()
            self.update()

    def _magnified(self, focus: QPointF, place: QRect) -> QRectF:
        size = self.image.size().toSizeF() / self.devicePixelRatio()
        size = size.expandedTo(place.size().toSizeF() * 2)
        spare_x, spare_y = self.width() - size.width(), self.height() - size.height()
        left = spare_x * (focus.x() / self.width() if spare_x < 0 else 0.5)
        top = spare_y * (focus.y() / self.height() if spare_y < 0 else 0.5)
        return QRectF(QPointF(left, top), size)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        place = fitted(self.image.size(), self)
        with QPainter(self) as painter:
            if self._focus is not None:
                painter.drawImage(self._magnified(self._focus, place), self.image)
                return
            if self._scaled.size() != (pixels := place.size() * self.devicePixelRatio()):
                smoothly = Qt.TransformationMode.SmoothTransformation
                self._scaled = self.image.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, smoothly)
            painter.drawImage(place, self._scaled)
