"""Each segment's tallies for the overlap metrics that its task has."""

from collections.abc import Callable, Sequence
from typing import Any

from engines.metrics import bleu, error_rates, rouge
from engines.metrics.metric import all_metrics
from engines.scripts import TextLanguage

Tally = Callable[[Sequence[str], Sequence[Sequence[str]], TextLanguage], Sequence[Any]]

ERROR_RATES: dict[str, Tally] = {
    "cer": error_rates.characters,
    "cer_raw": error_rates.raw_characters,
    "wer": error_rates.words,
    "wer_raw": error_rates.raw_words,
}
_TALLIES: dict[str, Tally] = {
    "bleu": bleu.statistics,
    "rouge_l": rouge.rouge_l,
    "rouge_n": rouge.rouge_n,
    **ERROR_RATES,
}
_SEGMENTS_AT_ONCE = 1000  # bounds the memory, and keeps the arrays in the processor's cache


def overlap_tallies(
    metric_ids: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage
) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{} for _output in outputs]
    needed = {all_metrics()[metric_id].needs for metric_id in metric_ids}
    for name in filter(needed.__contains__, _TALLIES):
        for start in range(0, len(outputs), _SEGMENTS_AT_ONCE):
            part = slice(start, start + _SEGMENTS_AT_ONCE)
            for row, value in zip(rows[part], _TALLIES[name](outputs[part], references[part], language), strict=False):
                row[name] = value
    return rows
