"""Fonts, paragraphs and tables. Every string that reaches a page passes `printable`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, Table

from engines.scripts import HAN
from resources import RESOURCES

REGULAR, BOLD = "NotoSansSC-Regular", "NotoSansSC-Bold"
INK, MUTED, RULE, WASH, ACCENT, ALERT = map(
    HexColor, ("#1b2430", "#5b6675", "#c3cad4", "#eef1f5", "#1f4e8c", "#b3261e")
)
MARGIN = 20 * mm
TEXT_WIDTH = A4[0] - 2 * MARGIN

_STYLES: dict[str, dict[str, Any]] = {
    "body": {"fontSize": 9.5, "leading": 15, "spaceAfter": 3},
    "cell": {"fontSize": 8.5, "leading": 12.5},
    "label": {"fontSize": 8.5, "leading": 12.5, "textColor": MUTED},
    "strong": {"fontSize": 8.5, "leading": 12.5, "fontName": BOLD},
    "note": {"fontSize": 8, "leading": 12, "textColor": MUTED, "spaceBefore": 3},
    "alert": {"fontSize": 9.5, "leading": 15, "textColor": ALERT, "fontName": BOLD, "spaceAfter": 8},
    "title": {"fontSize": 22, "leading": 30, "fontName": BOLD, "spaceBefore": 6, "spaceAfter": 10},
    "heading": {
        "fontSize": 12.5,
        "leading": 18,
        "fontName": BOLD,
        "textColor": ACCENT,
        "spaceBefore": 14,
        "spaceAfter": 6,
    },
    "subheading": {"fontSize": 10, "leading": 15, "fontName": BOLD, "spaceBefore": 10, "spaceAfter": 4},
}


@cache
def register_fonts() -> frozenset[int]:
    """Returns the characters that the fonts can print."""
    fonts = [TTFont(name, str(RESOURCES / "fonts" / f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    rl_config.canvas_basefontname = REGULAR  # or Helvetica is listed, and not embedded
    return frozenset(fonts[0].face.charToGlyph)


def printable(text: str) -> str:
    """A character with no glyph would print as nothing, so its code point is printed."""
    known = register_fonts()
    return "".join(
        character
        if character == "\n" or (ord(character) in known and character >= " ")
        else f"[U+{ord(character):04X}]"
        for character in text.replace("\t", " ")
    )


@cache
def _style(name: str, is_chinese: bool) -> ParagraphStyle:
    common = {"fontName": REGULAR, "bulletFontName": REGULAR, "textColor": INK, "keepWithNext": "heading" in name}
    return ParagraphStyle(name, wordWrap="CJK" if is_chinese else None, **(common | _STYLES[name]))


def paragraph(text: str, style: str = "body") -> Paragraph:
    markup = escape(printable(text)).replace("\n", "<br/>")
    return Paragraph(markup, _style(style, len(re.findall(f"[{HAN}]", text)) * 8 > len(text)))


def _table(rows: list[list[Paragraph]], shares: Sequence[float], shaded: tuple[int, int], repeat: int) -> Table:
    style = [
        ("FONTNAME", (0, 0), (-1, -1), REGULAR),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("BACKGROUND", (0, 0), shaded, WASH),
        ("LINEABOVE", (0, 0), (-1, 0), 0.5, RULE),
        ("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE),
    ]
    widths = [TEXT_WIDTH * share / sum(shares) for share in shares]
    return Table(rows, widths, style=style, repeatRows=repeat, splitInRow=1, spaceAfter=4)


def grid(header: Sequence[str], rows: Sequence[Sequence[str]], shares: Sequence[float], strong: int = -1) -> Table:
    """`strong` is the column set in bold."""
    body = [
        [paragraph(text, "strong" if column == strong else "cell") for column, text in enumerate(row)] for row in rows
    ]
    return _table([[paragraph(text, "strong") for text in header], *body], shares, (-1, 0), 1)


def facts(rows: Sequence[tuple[str, str]]) -> Table:
    cells = [[paragraph(name, "label"), paragraph(value, "cell")] for name, value in rows if value]
    return _table(cells, (1, 3.6), (0, -1), 0)
