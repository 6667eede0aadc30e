"""Items that put the same question to a model."""

import unicodedata
from collections.abc import Callable, Hashable, Sequence

from engines.datasets.items import Item, as_text

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def _plain(text: str) -> str:
    """Without case, spacing or width. NFKC would also make `5²` the same as `52`."""
    text = " ".join(text.casefold().split())
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_NARROW)


def _question(item: Item) -> Hashable:
    files = tuple(file.sha256 or file.path or file.name for file in item.media if not file.is_reference)
    if not (files or item.input):  # References alone, kept for scoring outputs made elsewhere, ask nothing.
        return None, item.id
    return _plain(item.input), tuple(sorted(map(_plain, item.options.values()))), files


def _groups(items: Sequence[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    first: dict[Hashable, Item] = {}
    groups: dict[int, list[Item]] = {}
    for item in items:
        if (original := first.setdefault(key(item), item)) is not item:
            groups.setdefault(id(original), [original]).append(item)
    return list(groups.values())


def duplicate_groups(items: Sequence[Item]) -> list[list[Item]]:
    """Groups with the same text, options in any order, and media. Stored media are compared by content."""
    # A coarse key that is quick to make leaves few items for the exact one.
    alike = _groups(items, lambda item: unicodedata.normalize("NFKC", "".join(item.input.casefold().split())))
    return [group for candidates in alike for group in _groups(candidates, _question)]


def count_duplicates(items: Sequence[Item]) -> int:
    """How many items repeat an earlier one."""
    return sum(len(group) - 1 for group in duplicate_groups(items))


def is_conflicting(group: Sequence[Item]) -> bool:
    """Whether the same question has different reference answers."""
    answers = (as_text(item.reference) for item in group)
    return (
        len({_plain(item.options.get(answer.upper(), answer)) for item, answer in zip(group, answers, strict=True)}) > 1
    )
