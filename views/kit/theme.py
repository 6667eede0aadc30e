"""The look: colours, fonts and the style sheet. Widgets choose a look by their `role` property."""

from dataclasses import asdict, dataclass

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from resources import RESOURCES


@dataclass
class Colours:
    is_dark: bool = False
    ground: str = "#f3f5f8"
    card: str = "#ffffff"
    line: str = "#d9dee6"
    text: str = "#1b2430"
    muted: str = "#5b6675"
    accent: str = "#1f5fb0"
    accent_wash: str = "#e4eefb"
    on_accent: str = "#ffffff"
    good: str = "#14713d"
    good_wash: str = "#e5f4eb"
    warning: str = "#855400"
    warning_wash: str = "#fdf3dc"
    error: str = "#b3261e"
    error_wash: str = "#fcebe9"
    sidebar: str = "#16243a"
    sidebar_text: str = "#c9d4e5"
    sidebar_current: str = "#2a4166"


_DARK = Colours(
    is_dark=True,
    ground="#171c24",
    card="#212833",
    line="#394352",
    text="#e6eaf0",
    muted="#9ca8b8",
    accent="#7db3f5",
    accent_wash="#283c58",
    on_accent="#10213a",
    good="#78d29f",
    good_wash="#1d3a2b",
    warning="#edc172",
    warning_wash="#3e3319",
    error="#f5a09a",
    error_wash="#452523",
    sidebar="#10151c",
    sidebar_current="#283c58",
)
COLOURS = Colours()  # Changed in place with the theme: read it when a widget is built or painted.
# Okabe and Ito's palette, which people with any colour vision can tell apart.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
SPACING, PAGE_MARGIN = 12, 20

_STYLE_SHEET = """
QFrame[role=card] {{ background: {card}; border: 1px solid {line}; border-radius: 8px; }}
QLabel[role=title] {{ font-size: 20px; font-weight: bold; }}
QLabel[role=heading] {{ font-size: 14px; font-weight: bold; }}
QLabel[role=figure] {{ font-size: 26px; font-weight: bold; color: {accent}; }}
QLabel[role=muted] {{ color: {muted}; }}
QLabel[role=info], QLabel[role=good], QLabel[role=warning], QLabel[role=error] {{ border-radius: 6px; }}
QLabel[role=info] {{ background: {accent_wash}; }}
QLabel[role=good] {{ background: {good_wash}; color: {good}; }}
QLabel[role=warning] {{ background: {warning_wash}; color: {warning}; }}
QLabel[role=error] {{ background: {error_wash}; color: {error}; }}
QPushButton {{ background: {card}; border: 1px solid {line}; border-radius: 6px; padding: 5px 14px; }}
QPushButton:hover {{ background: {accent_wash}; }}
QPushButton:focus {{ border-color: {accent}; }}
QPushButton[role=primary] {{ background: {accent}; border-color: {accent}; color: {on_accent}; font-weight: bold; }}
QPushButton[role=primary]:focus {{ border-color: {text}; }}
QPushButton:disabled, QPushButton[role=primary]:disabled {{
    background: {ground}; border-color: {line}; color: {muted}; }}
QLineEdit, QPlainTextEdit {{ background: {card}; border: 1px solid {line}; border-radius: 5px; padding: 3px 5px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
QPlainTextEdit[readOnly=true] {{ background: {ground}; }}
QComboBox, QAbstractSpinBox {{ min-height: 26px; }}
QScrollArea, QScrollArea > QWidget > QWidget[role=sheet] {{ border: none; background: transparent; }}
QTableView {{ background: {card}; border: 1px solid {line}; border-radius: 4px; outline: none;
    selection-background-color: {accent_wash}; selection-color: {text}; }}
QTableView:focus {{ border-color: {accent}; }}
QTableView::item {{ border-bottom: 1px solid {ground}; padding: 0 6px; }}
QTableView::item:selected {{ background: {accent_wash}; }}
QHeaderView::section {{ background: {ground}; color: {muted}; border: none; padding: 5px 8px; }}
QProgressBar {{ background: {line}; border: none; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 16px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {accent}; border-color: {accent}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; min-height: 28px; min-width: 6px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QMenuBar {{ background: {card}; border-bottom: 1px solid {line}; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; border-radius: 2px; width: 12px; height: 12px; }}
QSplitter::handle {{ background: transparent; }}
#sidebar {{ background: {sidebar}; }}
#sidebar QLabel {{ color: {sidebar_text}; }}
#sidebar QLabel[role=title] {{ color: white; }}
#sidebar QListWidget {{ background: transparent; border: none; color: {sidebar_text}; outline: none; font-size: 14px; }}
#sidebar QListWidget::item {{ padding: 6px 8px; border-radius: 6px; }}
#sidebar QListWidget::item:selected, #sidebar QListWidget::item:hover {{ background: {sidebar_current}; color: white; }}
#sidebar QPushButton {{ background: transparent; border-color: {sidebar_current}; color: {sidebar_text}; }}
#sidebar QPushButton:hover, #sidebar QPushButton:focus {{ background: {sidebar_current}; }}
"""


def apply_theme(application: QApplication, *, is_dark: bool = False) -> None:
    for file in (RESOURCES / "fonts").glob("NotoSansSC-*.ttf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont("Noto Sans SC")
    font.setPixelSize(13)
    application.setStyle("Fusion")
    application.setFont(font)
    use_colours(application, is_dark=is_dark)


def use_colours(application: QApplication, *, is_dark: bool) -> None:
    vars(COLOURS).update(asdict(_DARK if is_dark else Colours()))
    palette = QPalette(QColor(COLOURS.card), QColor(COLOURS.ground))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), COLOURS.text),
        ((role.Base, role.ToolTipBase), COLOURS.card),
        ((role.AlternateBase,), COLOURS.ground),
        ((role.PlaceholderText,), COLOURS.muted),
        ((role.Highlight, role.Accent, role.Link), COLOURS.accent),
        ((role.HighlightedText,), COLOURS.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(COLOURS.muted))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE_SHEET.format(**asdict(COLOURS)))
