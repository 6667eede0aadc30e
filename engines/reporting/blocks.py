"""What a report's chapters are made of, with no word of how it looks. All text is plain text."""

from msgspec import Struct

from engines.evaluation.result import Figure


class Heading(Struct, frozen=True, tag=True):
    text: str
    level: int = 1  # 1 opens a chapter


class Text(Struct, frozen=True, tag=True):
    text: str
    is_note: bool = False


class Facts(Struct, frozen=True, tag=True):
    rows: list[tuple[str, str]]


class Grid(Struct, frozen=True, tag=True):
    header: list[str]
    rows: list[list[str]]
    shares: list[float]  # of the page's width


class Bars(Struct, frozen=True, tag=True):
    """Figures on one scale, each with its label and its value in words."""

    bars: list[tuple[str, Figure, str]]
    top: float | None = None  # the scale's end; None for percentages


Block = Heading | Text | Facts | Grid | Bars
