"""Tables and paragraphs, which can be cut at any line."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from engines.reporting import blocks
from engines.reporting.flow import Piece
from engines.reporting.typesetting import BOLD, MARGIN, RULE, TEXT_WIDTH, WASH, Style, draw_lines, wrap

PADDING, SIDE_PADDING = 3.5, 4.0
UNCUT_LINES = 8  # A row up to this tall moves whole to the next page.
UNCUT_HEIGHT = 170  # So does a table up to this many points.
CENTRED_UP_TO = 12  # characters; a column of figures is centred however long they are
CELL, LARGE_CELL = Style(), Style(9.5, 15)


@dataclass
class Lines(Piece):
    lines: list[str]
    style: Style

    def __post_init__(self) -> None:
        self.height = len(self.lines) * self.style.leading

    @property
    def least(self) -> float:
        return min(len(self.lines), 2) * self.style.leading

    def cut(self, room: float) -> tuple[Piece, Piece]:
        count = max(1, int(room // self.style.leading))
        return Lines(self.lines[:count], self.style), Lines(self.lines[count:], self.style)

    def draw(self, canvas: Any, top: float) -> None:
        draw_lines(canvas, self.lines, self.style, MARGIN, top, TEXT_WIDTH)


class Cell(NamedTuple):
    lines: list[str]
    style: Style
    is_shaded: bool = False
    is_repeat: bool = False  # of the cell above, so it is printed only at the top of a page


@dataclass
class Row:
    cells: list[Cell]
    padding: float = PADDING
    line_count: int = field(init=False)

    def __post_init__(self) -> None:
        self.line_count = max(1, *(len(cell.lines) for cell in self.cells if not cell.is_repeat))

    def height_of(self, line_count: int) -> float:
        return line_count * self.cells[0].style.leading + 2 * self.padding

    @property
    def height(self) -> float:
        return self.height_of(self.line_count)

    def spelled_out(self) -> "Row":
        return Row([cell._replace(is_repeat=False) for cell in self.cells], self.padding)

    def part(self, lines: slice) -> "Row":
        return Row([cell._replace(lines=cell.lines[lines]) for cell in self.cells], self.padding)


@dataclass
class Table(Piece):
    header: list[Row]  # repeated on each page
    rows: list[Row]
    widths: list[float]

    def __post_init__(self) -> None:
        self.height = sum(row.height for row in (*self.header, *self.rows))

    @property
    def least(self) -> float:
        if self.height <= UNCUT_HEIGHT:
            return self.height
        first = [row.height_of(min(row.line_count, UNCUT_LINES)) for row in self.rows[:1]]
        return sum(row.height for row in self.header) + sum(first)

    def cut(self, room: float) -> tuple[Piece, Piece] | None:
        room -= sum(row.height for row in self.header)
        for position, row in enumerate(self.rows):
            if row.height > room:
                count = int((room - 2 * row.padding) // row.cells[0].style.leading)
                head, rest = self.rows[:position], self.rows[position + 1 :]
                if not head or (row.line_count > UNCUT_LINES and count >= 3):
                    head, row = [*head, row.part(slice(max(count, 1)))], row.part(slice(max(count, 1), None))
                return replace(self, rows=head), replace(self, rows=[row.spelled_out(), *rest])
            room -= row.height
        return None

    def draw(self, canvas: Any, top: float) -> None:
        rules, y = [], top
        canvas.setFillColor(WASH)
        for row in (*self.header, *self.rows):
            x = MARGIN
            for cell, width in zip(row.cells, self.widths, strict=True):
                if cell.is_shaded:
                    canvas.setFillColor(WASH)
                    canvas.rect(x, y - row.height, width, row.height, stroke=0, fill=1)
                if not cell.is_repeat:
                    spare = (row.line_count - len(cell.lines)) * cell.style.leading
                    start = y - row.padding - (spare / 2 if row.line_count <= UNCUT_LINES else 0)
                    draw_lines(canvas, cell.lines, cell.style, x + SIDE_PADDING, start, width - 2 * SIDE_PADDING)
                    rules.append((x, y, x + width, y))
                x += width
            y -= row.height
        edges = (MARGIN + sum(self.widths[:column]) for column in range(1, len(self.widths)))
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.4)
        canvas.lines([*rules, *((x, top, x, y) for x in edges)])
        canvas.setLineWidth(0.9)
        canvas.rect(MARGIN, y, TEXT_WIDTH, top - y)


def _widths(shares: Sequence[float]) -> list[float]:
    return [TEXT_WIDTH * share / sum(shares) for share in shares]


def _cell(text: str, style: Style, width: float, *, is_shaded: bool = False, is_repeat: bool = False) -> Cell:
    return Cell(wrap(text, style, width - 2 * SIDE_PADDING), style, is_shaded, is_repeat)


def _is_brief(line: str) -> bool:
    return len(line) <= CENTRED_UP_TO or not any(map(str.isalpha, line))


def grid(block: blocks.Grid) -> Table:
    widths, styles = _widths(block.shares), []
    for column in range(len(widths)):
        lines = (line for row in block.rows for line in row[column].split("\n"))
        style = CELL._replace(align="centre") if all(map(_is_brief, lines)) else CELL
        styles.append(style._replace(font=BOLD) if column == block.strong else style)
    heading = CELL._replace(font=BOLD, align="centre")
    header = Row(
        [_cell(text, heading, width, is_shaded=True) for text, width in zip(block.header, widths, strict=True)]
    )
    rows, above = [], list[str]()
    for row in block.rows:
        repeats = [column < block.grouped and row[: column + 1] == above[: column + 1] for column in range(len(row))]
        cells = zip(row, styles, widths, repeats, strict=True)
        rows.append(Row([_cell(text, style, width, is_repeat=repeat) for text, style, width, repeat in cells]))
        above = row
    return Table([header.part(slice(UNCUT_LINES))], rows, widths)


def facts(block: blocks.Facts, *, is_large: bool) -> Table:
    widths = _widths((1, 3.9))
    style, padding = (LARGE_CELL, 1.3 * PADDING) if is_large else (CELL, PADDING)
    rows = [
        Row(
            [
                _cell(name, style._replace(align="centre"), widths[0], is_shaded=True),
                _cell(value, style._replace(font=BOLD) if position == block.strong else style, widths[1]),
            ],
            padding,
        )
        for position, (name, value) in enumerate(block.rows)
        if value
    ]
    return Table([], rows, widths)
