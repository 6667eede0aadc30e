"""An opaque layer that shows one screen at a time."""

from PySide6.QtWidgets import QWidget

from views.kit.widgets import column


class Cover(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sheet: QWidget | None = None
        self._room = column()
        self.setLayout(self._room)
        self.setAutoFillBackground(True)

    def show_sheet(self, sheet: QWidget) -> None:
        if self.sheet:
            self._room.removeWidget(self.sheet)
            self.sheet.hide()
            self.sheet.deleteLater()
        self.sheet = sheet
        self._room.addWidget(sheet)
        sheet.show()
        self._room.activate()
