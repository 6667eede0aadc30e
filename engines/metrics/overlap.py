"""Metrics of how far a text overlaps its references."""

from collections.abc import Callable, Sequence
from typing import Any

from engines.i18n import N_
from engines.metrics import bleu, rouge
from engines.metrics.metric import Metric, mean_of
from engines.scripts import TextLanguage

METRICS = (
    Metric(id="bleu", name=N_("BLEU"), clause="GB/T 45288.2 A.1.5", needs="bleu", formula=bleu.bleu),
    Metric(id="rouge_l", name=N_("ROUGE-L"), clause="GB/T 45288.2 A.1.6", needs="rouge_l", formula=mean_of("rouge_l")),
)

_TALLIES: dict[str, Callable[[Sequence[str], Sequence[Sequence[str]], TextLanguage], Sequence[Any]]] = {
    "bleu": bleu.statistics,
    "rouge_l": rouge.rouge_l,
}


def overlap_tallies(
    metric_ids: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage
) -> list[dict[str, Any]]:
    columns = {name: tally(outputs, references, language) for name, tally in _TALLIES.items() if name in metric_ids}
    return [{name: column[row] for name, column in columns.items()} for row in range(len(outputs))]
