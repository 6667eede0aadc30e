"""Random draws that anyone can repeat."""

import hashlib
from collections.abc import Sequence

from engines.datasets.items import Item


def shuffled(items: Sequence[Item], seed: int) -> list[Item]:
    """In order of SHA-256("seed:id"), which depends on neither a library's version nor the order of the rows."""
    return sorted(items, key=lambda item: hashlib.sha256(f"{seed}:{item.id}".encode()).digest())


def draw(items: Sequence[Item], size: int | None, seed: int) -> list[Item]:
    """`size` items without replacement, in the data set's order; all of them if there are no more."""
    if size is None or size >= len(items):
        return list(items)
    drawn = {item.id for item in shuffled(items, seed)[:size]}
    return [item for item in items if item.id in drawn]
