"""A document as an unsigned PDF/A-3b file, with its empty signature fields."""

import io
from collections.abc import Iterator
from typing import Any

from engines.reporting import blocks, furniture, tables
from engines.reporting.archival import archival
from engines.reporting.charts import interval_bars
from engines.reporting.content import Document, Part
from engines.reporting.flow import PAGE_ROOM, NewPage, Page, Piece, paginate
from engines.reporting.typesetting import (
    ACCENT,
    BOLD,
    MUTED,
    PAGE_WIDTH,
    TEXT_TOP,
    TEXT_WIDTH,
    Style,
    clipped,
    new_canvas,
    printable,
    wrap,
)

BODY, NOTE = Style(9.5, 15.5), Style(8, 12, colour=MUTED)
LEAD_IN_HEIGHT = 50  # So short a text between a heading and a table stays with both.
# A title's, then each level's: the style, and the space before and after.
_HEADINGS = (
    (Style(16, 24, BOLD, ACCENT, "centre"), 14, 10),
    (Style(12.5, 18, BOLD, ACCENT), 14, 10),
    (Style(10.5, 16, BOLD), 9, 4),
    (Style(9.5, 15, BOLD), 5, 3),
)


def _heading(text: str, level: int, key: str) -> furniture.Heading:
    style, before, after = _HEADINGS[level]
    heading = furniture.Heading(clipped(text, style, TEXT_WIDTH, most=4), style, level, text[:200], key)
    heading.before, heading.after, heading.keeps_with_next = before, after, True
    return heading


def _piece(block: blocks.Block, document: Document) -> Piece | None:
    match block:
        case blocks.Text(text, is_note):
            return tables.Lines(wrap(text, NOTE if is_note else BODY, TEXT_WIDTH), NOTE if is_note else BODY)
        case blocks.Facts(rows) if any(value for _name, value in rows):
            return tables.facts(block, is_large=block.strong >= 0 and not document.is_one_page)  # the main table
        case blocks.Grid(rows=cells) if cells:
            return tables.grid(block)
        case blocks.Bars(bars) if bars:
            return interval_bars(block)
        case blocks.Cover():
            return furniture.Cover(block, document.letterhead)
        case blocks.Signatures(labels):
            return furniture.SignatureBoxes(labels)
        case blocks.End(text):
            end = tables.Lines(["———— " + printable(text).replace("\n", "  ") + " ————"], BODY._replace(align="centre"))
            end.before = 8
            return end
        case blocks.PageBreak():
            return NewPage()
    return None


def _pieces(part: Part, document: Document, name: str) -> Iterator[Piece]:
    headings: dict[int, furniture.Heading] = {}
    chapter = section = 0
    for position, block in enumerate(part.blocks):
        key = f"{name}-{position}"
        if isinstance(block, blocks.Title):
            headings[position] = _heading(block.text, 0, key)
            headings[position].opens_page = block.opens_page
        elif isinstance(block, blocks.Heading):
            level = min(block.level, 3)
            chapter, section = (chapter + 1, 0) if level == 1 else (chapter, section + (level == 2))
            number = {1: f"{chapter}  ", 2: f"{chapter}.{section}  "}.get(level, "")
            headings[position] = _heading(number + block.text, level, key)
    for position, block in enumerate(part.blocks):
        if isinstance(block, blocks.Contents):
            later = (heading for place, heading in headings.items() if place > position and heading.level < 2)
            yield from map(furniture.ContentsLine, later)
        elif piece := headings.get(position) or _piece(block, document):
            following = part.blocks[position + 1 : position + 2]
            if position - 1 in headings and isinstance(block, blocks.Text) and piece.height <= LEAD_IN_HEIGHT:
                piece.keeps_with_next = any(isinstance(each, blocks.Grid | blocks.Facts) for each in following)
            yield piece


def _add_bookmarks(canvas: Any, part: Part, pieces: list[Piece]) -> None:
    headings = [piece for piece in pieces if isinstance(piece, furniture.Heading) and piece.level < 3]
    base = int(bool(part.bookmark and headings))
    if base:  # Each entry needs a key of its own.
        canvas._destinations[part.bookmark] = canvas._destinations[headings[0].key]
        canvas.addOutlineEntry(part.bookmark, part.bookmark, 0)
    for heading in headings:
        label = " ".join(printable(heading.label).split())
        canvas.addOutlineEntry(label, heading.key, base + (heading.level == 2), closed=heading.level == 1)


def _one_page(pieces: list[Piece]) -> tuple[list[Page], float]:
    """The page, and the scale at which it holds everything."""
    page, top = [], TEXT_TOP
    for piece in pieces:
        piece.page, top = 1, top - piece.before
        page.append((piece, top))
        top -= piece.height + piece.after
    return [page], min(1, PAGE_ROOM / (TEXT_TOP - top))


def render(document: Document) -> bytes:
    parts = [list(_pieces(part, document, f"part{place}")) for place, part in enumerate(document.parts)]
    pieces = [piece for part in parts for piece in part]
    if document.letterhead.marks and not isinstance(pieces[0], furniture.Cover):
        pieces[0].opens_page, pieces[0].before = False, 0
        pieces.insert(0, furniture.Marks(document.letterhead.marks))
    pages, scale = _one_page(pieces) if document.is_one_page else (paginate(pieces), 1.0)
    file = io.BytesIO()
    canvas = new_canvas(file)
    for number, page in enumerate(pages, 1):
        furniture.draw_frame(canvas, document, number, len(pages), is_cover=isinstance(page[0][0], furniture.Cover))
        canvas.transform(scale, 0, 0, scale, PAGE_WIDTH / 2 * (1 - scale), TEXT_TOP * (1 - scale))
        for piece, top in page:
            piece.draw(canvas, top)
        canvas.showPage()
    for part, its_pieces in zip(document.parts, parts, strict=True):
        _add_bookmarks(canvas, part, its_pieces)
    canvas.showOutline()
    canvas.save()
    (signatures,) = (piece for piece in pieces if isinstance(piece, furniture.SignatureBoxes))
    return archival(file.getvalue(), document, signatures.page, signatures.boxes)
