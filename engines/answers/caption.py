"""A description of an image or video: free text, which is also scored by its consensus with the references."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engines.answers import free_text
from engines.answers.kind import Method, Tallies
from engines.datasets.items import Item, references_of
from engines.metrics.cider import caption_tokens


def compare(pairs: Sequence[tuple[Item, Any]], method: Method) -> list[Tallies]:
    rows = free_text.KIND.compare(pairs, method)
    for row, (item, answer) in zip(rows, pairs, strict=True):
        if references := list(filter(None, references_of(item))):
            row["caption"] = [caption_tokens(text) for text in (answer or "", *references)]
    return rows


KIND = replace(free_text.KIND, compare=compare)
