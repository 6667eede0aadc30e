"""Breaking pieces into pages.

ReportLab's own flowables read text as markup, break Chinese before punctuation and cannot cut a row of 40,000
characters quickly, so only its canvas is used.
"""

from collections.abc import Iterable
from typing import Any

from engines.reporting.typesetting import TEXT_BOTTOM, TEXT_TOP

PAGE_ROOM = TEXT_TOP - TEXT_BOTTOM


class Piece:
    height = 0.0
    before = 0.0  # space, which is dropped at the top of a page
    after = 6.0
    opens_page = False
    keeps_with_next = False
    page = 0  # from 1, once it is placed

    @property
    def least(self) -> float:
        """The room that its first part needs."""
        return self.height

    def cut(self, room: float) -> "tuple[Piece, Piece] | None":
        """The part that fits, and the rest."""
        return None

    def draw(self, canvas: Any, top: float) -> None:
        pass


class NewPage(Piece):
    opens_page, after = True, 0.0


Page = list[tuple[Piece, float]]  # each piece with the height of its top


def _room_needed(pieces: list[Piece]) -> float:
    """By the last piece, and those that it must stay with."""
    needed = 0.0
    for piece in reversed(pieces):
        if not piece.keeps_with_next:
            return needed + piece.before + piece.least
        needed += piece.before + piece.height + piece.after
    return needed


def paginate(pieces: Iterable[Piece]) -> list[Page]:
    waiting = list(pieces)[::-1]
    pages: list[Page] = [[]]
    top = TEXT_TOP
    while waiting:
        if top < TEXT_TOP and (waiting[-1].opens_page or _room_needed(waiting) > top - TEXT_BOTTOM):
            pages.append([])
            top = TEXT_TOP
        piece = waiting.pop()
        top -= piece.before if top < TEXT_TOP else 0
        parts = piece.cut(top - TEXT_BOTTOM) if piece.height > top - TEXT_BOTTOM else None
        if parts:
            piece = parts[0]
            waiting.append(parts[1])
        piece.page = len(pages)
        pages[-1].append((piece, top))
        top = TEXT_BOTTOM if parts else top - piece.height - piece.after
    return pages
