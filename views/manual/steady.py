"""Fields in a sheet that scrolls. The wheel would otherwise change whichever one passes under the pointer."""

from typing import TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

W = TypeVar("W", bound=QWidget)


class _WheelPassesOn(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()
        return is_wheel


def steady(field: W) -> W:
    field.installEventFilter(_WheelPassesOn(field))
    return field
