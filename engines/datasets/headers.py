"""Telling a table's header from the titles above it."""

from collections.abc import Sequence
from string import ascii_uppercase

from engines.datasets.columns import USUAL_NAMES, header_likeness, plain_name

ROWS_ABOVE_HEADER = 20

GridRow = tuple[int, list[str]]  # the row's number in the file, and its cells


def filled_width(cells: Sequence[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def find_header(grid: Sequence[GridRow], expected: Sequence[str]) -> tuple[int, int]:
    """How many known names the likeliest of the top rows has, and its position."""
    top = [cells for _number, cells in grid[:ROWS_ABOVE_HEADER]] or [[]]
    likeness = [header_likeness(cells, expected) for cells in top]
    if max(likeness) > 1:
        return max(likeness), likeness.index(max(likeness))
    # One known word, such as “no”, may be an answer. Titles are narrower than the table under them.
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    position = next((place for place, count in enumerate(filled) if count * 2 > max(filled)), 0)
    position = next((place for place in range(position) if likeness[place] and filled[place] > 1), position)
    return likeness[position], position


def is_second_header(header: Sequence[str], cells: Sequence[str]) -> bool:
    """The same headings again, in another language."""
    pairs = [{plain_name(above), plain_name(below)} for above, below in zip(header, cells, strict=False)]
    return sum(any(pair <= set(names) for names in USUAL_NAMES.values()) for pair in pairs) > 1


def implied_header(grid: Sequence[GridRow]) -> list[str] | None:
    """For rows of a question, its options and a letter, with no header: MMLU is published in this way."""
    width = filled_width(grid[0][1])
    letters = list(ascii_uppercase[: width - 2])
    if 4 <= width <= 12 and all(filled_width(row) == width and row[width - 1].strip() in letters for _n, row in grid):
        return ["input", *letters, "reference"]
    return None
