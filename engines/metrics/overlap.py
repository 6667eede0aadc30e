"""Each segment's tallies for the overlap metrics that its task has."""

from collections.abc import Callable, Sequence
from typing import Any

from engines.metrics import bleu, rouge
from engines.scripts import TextLanguage

_TALLIES: dict[str, Callable[[Sequence[str], Sequence[Sequence[str]], TextLanguage], Sequence[Any]]] = {
    "bleu": bleu.statistics,
    "rouge_l": rouge.rouge_l,
}


def overlap_tallies(
    metric_ids: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage
) -> list[dict[str, Any]]:
    columns = {name: tally(outputs, references, language) for name, tally in _TALLIES.items() if name in metric_ids}
    return [{name: column[row] for name, column in columns.items()} for row in range(len(outputs))]
