"""The station's look: neutral greys, which tire the eye little and tint no picture."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QWidget

from views.kit.widgets import Part, column, label, row

GROUND, PANEL, RAISED, LINE = "#242424", "#303030", "#414141", "#555555"
TEXT, MUTED = "#ededed", "#b0b0b0"
ACCENT, GOOD, URGENT, ON_BRIGHT = "#7db8ff", "#7fd6a0", "#ffc266", "#161616"

_STYLE_SHEET = f"""
QFrame[role=pane] {{ background: {PANEL}; border: 2px solid {PANEL}; border-radius: 10px; }}
QFrame[role=rated] {{ background: {PANEL}; border: 2px solid {LINE}; border-radius: 10px; }}
QLabel[role=key] {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 5px; padding: 0 7px; }}
QPlainTextEdit {{ background: {PANEL}; color: {TEXT}; border: 1px solid {LINE}; border-radius: 8px; padding: 8px; }}
QTextEdit {{ background: transparent; color: {TEXT}; }}
QScrollBar::handle {{ background: {ACCENT}; }}
"""
_DESIGN_WIDTH, _DESIGN_HEIGHT = 1366, 768


def zoom() -> float:
    """Type and spacing grow with the screen."""
    size = QApplication.primaryScreen().size()
    return max(min(size.width() / _DESIGN_WIDTH, size.height() / _DESIGN_HEIGHT) ** 0.7, 0.85)


def px(pixels: float) -> int:
    return round(pixels * zoom())


def font(pixels: int, *, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(px(pixels))
    sized.setBold(bold)
    return sized


def palette() -> QPalette:
    colours, role = QPalette(QColor(PANEL), QColor(GROUND)), QPalette.ColorRole
    shades = {
        role.WindowText: TEXT,
        role.Text: TEXT,
        role.PlaceholderText: MUTED,
        role.Highlight: ACCENT,
        role.Mid: LINE,
    }
    for each, colour in shades.items():
        colours.setColor(each, QColor(colour))
    return colours


def apply_look(window: QWidget) -> None:
    """The station has its process to itself."""
    QApplication.setPalette(palette())
    window.setStyleSheet(_STYLE_SHEET)


def words(text: str, pixels: int = 17, colour: str = TEXT, *, bold: bool = False, wrap: bool = False) -> QLabel:
    widget = label(text, wrap=wrap)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    widget.setFont(font(pixels, bold=bold))
    widget.setStyleSheet(f"color: {colour}")
    return widget


def pane(*parts: Part, grow: Part = None, role: str = "pane") -> QFrame:
    frame, layout = QFrame(), column(*parts, grow=grow, spacing=px(6))
    frame.setProperty("role", role)
    layout.setContentsMargins(px(14), px(8), px(14), px(10))
    frame.setLayout(layout)
    return frame


def key_hint(key: str, meaning: str, pixels: int = 13) -> QWidget:
    cap, hint = words(key, pixels, bold=True), QWidget()
    cap.setProperty("role", "key")
    hint.setLayout(row(cap, words(meaning, pixels, MUTED), spacing=px(7)))
    return hint
