"""Fonts and line breaks. Every string that reaches a page passes `printable`, and none is ever read as markup."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from resources import RESOURCES

REGULAR, BOLD = "NotoSansSC-Regular", "NotoSansSC-Bold"
INK, MUTED, RULE, WASH, ACCENT, ALERT = map(
    HexColor, ("#111111", "#4a5058", "#7d848d", "#eef0f3", "#16365c", "#b3261e")
)
PAGE_WIDTH, PAGE_HEIGHT = A4
MARGIN = 20 * mm
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
TEXT_TOP, TEXT_BOTTOM = PAGE_HEIGHT - 27 * mm, 22 * mm

CLOSING = "，。、；：？！）］｝〕〉》」』】〗”’…％·,.;:?!)]}%*†‡"
OPENING = "（［｛〔〈《「『【〖“‘([{"
# The pieces between which a line may break: a word or one wide character, with the punctuation that clings to it.
_PIECE = re.compile(
    f"[{re.escape(OPENING)}]*(?:[^ /\\-\u2e80-\uffff]+[/-]*|.)(?: *[{re.escape(CLOSING)}])* *",
)
_UNSEEN = ("Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp")
_BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0"

Align = Literal["left", "centre", "right"]


class Style(NamedTuple):
    size: float = 8.5
    leading: float = 12.5
    font: str = REGULAR
    colour: Any = INK
    align: Align = "left"


@cache
def _font(name: str) -> Any:
    font = TTFont(name, str(RESOURCES / "fonts" / f"{name}.ttf"))
    pdfmetrics.registerFont(font)
    return font.face


class _Printed(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if character == "\t" or category == "Zs":
            self[code] = " "
        elif _font(REGULAR).charToGlyph.get(code) and category not in _UNSEEN and character not in _BLANK_GLYPHS:
            self[code] = character
        else:
            self[code] = f"[U+{code:04X}]"
        return self[code]


_PRINTED = _Printed({ord("\n"): "\n"})


def printable(text: str) -> str:
    """A character that would print as nothing is printed as its code point."""
    return text.replace("\r\n", "\n").translate(_PRINTED)


def width_of(text: str, style: Style) -> float:
    return float(sum(map(_font(style.font).charWidths.__getitem__, map(ord, text))) * style.size / 1000)


def _pieces(line: str, style: Style, width: float) -> Iterator[str]:
    for piece in _PIECE.findall(line):
        if width_of(piece.rstrip(), style) <= width:
            yield piece
        else:  # such as a digest or a path
            yield from re.findall(f".[{re.escape(CLOSING)}]{{0,2}}", piece)


def wrap(text: str, style: Style, width: float) -> list[str]:
    """Lines that fit. None begins with closing punctuation or ends with opening punctuation (GB/T 15834 5.1)."""
    lines = []
    for given in printable(text).split("\n"):
        if width_of(given, style) <= width:
            lines.append(given)
            continue
        line, used = "", 0.0
        for piece in _pieces(given, style, width):
            if line and used + width_of(piece.rstrip(), style) > width:
                lines.append(line.rstrip())
                line, used = "", 0.0
            line, used = line + piece, used + width_of(piece, style)
        lines.append(line.rstrip())
    return lines


def clipped(text: str, style: Style, width: float, most: int = 1) -> list[str]:
    """For places of a fixed size. The whole text must be printed elsewhere."""
    lines = wrap(text[:2000], style, width)
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-1] + "…"]


def draw_lines(canvas: Any, lines: list[str], style: Style, left: float, top: float, width: float) -> None:
    """Draws lines that `wrap` gave."""
    _font(style.font)
    text = canvas.beginText()
    text.setFont(style.font, style.size)
    text.setFillColor(style.colour)
    share = {"left": 0, "centre": 0.5, "right": 1}[style.align]
    for number, line in enumerate(lines):
        indent = share and (width - width_of(line, style)) * share
        text.setTextOrigin(left + indent, top - style.leading * (number + 0.5) - style.size * 0.36)
        text.textLine(line)
    canvas.drawText(text)


def new_canvas(file: Any, size: tuple[float, float] = A4) -> Any:
    _font(REGULAR)
    rl_config.canvas_basefontname = REGULAR  # or Helvetica is listed, and not embedded
    rl_config.useA85 = False
    return Canvas(file, size, initialFontName=REGULAR, pdfVersion=(1, 7))
