"""Items that put the same question to a model."""

import unicodedata
from collections.abc import Hashable, Sequence

from engines.datasets.items import Item, as_text


def _plain(text: str) -> str:
    """Without case, spacing or width. NFKC would also make `5²` the same as `52`."""
    text = " ".join(text.casefold().split())
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_NARROW)


_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def _question(item: Item) -> Hashable:
    files = tuple(file.sha256 or file.path or file.name for file in item.media if not file.is_reference)
    if not (files or item.input):  # References alone, kept for scoring outputs made elsewhere, ask nothing.
        return None, item.id
    return _plain(item.input), _plain("\0".join(sorted(item.options.values()))), files


def duplicate_groups(items: Sequence[Item]) -> list[list[Item]]:
    """Groups with the same text, options in any order, and media. Stored media are compared by content."""
    first: dict[Hashable, Item] = {}
    groups: dict[int, list[Item]] = {}
    for item in items:
        if (original := first.setdefault(_question(item), item)) is not item:
            groups.setdefault(id(original), [original]).append(item)
    return list(groups.values())


def count_duplicates(items: Sequence[Item]) -> int:
    """How many items repeat an earlier one."""
    return sum(len(group) - 1 for group in duplicate_groups(items))


def is_conflicting(group: Sequence[Item]) -> bool:
    """Whether the same question has different reference answers."""
    answers = (as_text(item.reference) for item in group)
    return (
        len({_plain(item.options.get(answer.upper(), answer)) for item, answer in zip(group, answers, strict=True)}) > 1
    )
