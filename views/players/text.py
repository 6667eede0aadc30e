"""Plain text, whole, in the largest type that fits. What still does not fit scrolls."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QResizeEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

LARGEST, SMALLEST = 22, 15
_FITS_NO_SCREEN = 20_000  # characters


class TextPlayer(QTextEdit):
    def __init__(self, passages: Sequence[tuple[str, str]], scale: float = 1) -> None:
        """Each passage is a caption, which may be empty, and its text."""
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._sizes = range(round(LARGEST * scale), round(SMALLEST * scale) - 1, -1)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(40, 20)
        self.document().setDocumentMargin(0)
        caption_look = QTextCharFormat()
        caption_look.setForeground(self.palette().placeholderText())
        caption_look.setFontWeight(QFont.Weight.Bold)
        cursor, block = QTextCursor(self.document()), QTextBlockFormat()
        block.setLineHeight(108, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        block.setBottomMargin(5)
        cursor.setBlockFormat(block)
        for number, (caption, text) in enumerate(passages):
            cursor.insertText("\n" * bool(number) + (f"{caption}　" if caption else ""), caption_look)
            cursor.insertText(text, QTextCharFormat())
        self.moveCursor(QTextCursor.MoveOperation.Start)

    @property
    def overflows(self) -> bool:
        return self.document().size().height() > self.viewport().height()

    def scroll_pages(self, pages: float) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + round(pages * bar.pageStep()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.verticalScrollBar().isVisible() and event.oldSize().height() == event.size().height():
            return  # The scroll bar has just taken its room.
        font = self.font()
        for size in self._sizes if self.document().characterCount() < _FITS_NO_SCREEN else self._sizes[-1:]:
            font.setPixelSize(size)
            self.document().setDefaultFont(font)
            if not self.overflows:
                break
