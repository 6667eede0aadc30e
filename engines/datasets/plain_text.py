"""Plain text with one segment a line: references, parallel text, and `text<TAB>label` files."""

from pathlib import Path

from engines.datasets.items import Item, at_row
from engines.errors import InputError
from engines.i18n import _


def split_lines(text: str) -> list[str]:
    """Only `\\n` ends a segment; `str.splitlines` would also split at characters that a sentence can hold."""
    return text.removesuffix("\n").split("\n") if text else []


def aligned_lines(path: Path, text: str, count: int, other: str) -> list[str]:
    """The lines of a file that must have one for each of `count` items. Empty lines after those are ignored."""
    lines = split_lines(text)
    if len(lines) < count or any(line.strip() for line in lines[count:]):
        message = _(
            "The numbers of lines differ: {path} has {count}, and {other} has {other_count}.",
            path=path,
            count=len(lines),
            other=other,
            other_count=count,
        )
        raise InputError(message)
    return lines[:count]


def parallel_items(references: list[str], sources: list[str] | None) -> list[Item]:
    pairs = zip(sources or [""] * len(references), references, strict=True)
    return [Item(str(number), source, reference.strip()) for number, (source, reference) in enumerate(pairs, 1)]


def is_tab_pairs(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    return sum("\t" in line.strip() for line in filled) * 2 > len(filled)


def tab_pair_items(path: Path, lines: list[str]) -> list[Item]:
    items: list[Item] = []
    for number, line in enumerate(lines, 1):
        cells = line.rstrip().split("\t")
        if len(cells) == 2:
            items.append(Item(str(len(items) + 1), cells[0], cells[1].strip()))
        elif line.strip():
            where = at_row(path, number)
            raise InputError(_("{where}: with no header, a line must be text, a tab and the answer.", where=where))
    return items
