"""Text with no single right form, compared with its references by overlap."""

from collections.abc import Sequence
from typing import Any

from engines.answers.kind import NO_ANSWER, Kind, Method, Tallies
from engines.datasets.items import Item, references_of
from engines.metrics.overlap import overlap_tallies


def compare(pairs: Sequence[tuple[Item, Any]], method: Method) -> list[Tallies]:
    outputs = [answer or "" for _item, answer in pairs]
    references = [references_of(item) for item, _answer in pairs]
    return overlap_tallies(method.task.metrics, outputs, references, method.reference_language)


KIND = Kind(
    read=lambda reply, item, method: NO_ANSWER if reply.is_cut else reply.text,
    compare=compare,
    needs_reference=False,
    ideal_reply=lambda item, method: references_of(item)[0],
)
