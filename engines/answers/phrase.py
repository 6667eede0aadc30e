"""A short answer that is scored both as right or wrong and by its overlap with the references."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engines.answers import free_text, short_text
from engines.answers.kind import Method, Tallies
from engines.datasets.items import Item


def compare(pairs: Sequence[tuple[Item, Any]], method: Method) -> list[Tallies]:
    both = zip(free_text.KIND.compare(pairs, method), short_text.KIND.compare(pairs, method), strict=True)
    return [overlap | verdict for overlap, verdict in both]


KIND = replace(short_text.KIND, compare=compare)
