"""How far a text overlaps its references."""

from collections.abc import Callable

from engines.i18n import N_
from engines.metrics.bleu import bleu
from engines.metrics.metric import Array, Metric, Sums, mean_of, ratio


def _rouge_n(metric_id: str, name: str, column: int) -> Metric:
    return Metric(
        id=metric_id,
        name=name,
        clause="T/TAF 254 8.2.1.1.1",
        needs="rouge_n",
        formula=lambda sums: ratio(sums["rouge_n"][:, column], sums["items"]),
    )


def _pooled(tally: str) -> Callable[[Sums], Array]:
    return lambda sums: ratio(sums[tally][:, 0], sums[tally][:, 1])


def _error_rate(tally: str, name: str) -> Metric:
    return Metric(
        id=tally, name=name, clause="T/TAF 254 (1)", needs=tally, formula=_pooled(tally), higher_is_better=False
    )


METRICS = (
    Metric(id="bleu", name=N_("BLEU"), clause="GB/T 45288.2 A.1.5", needs="bleu", formula=bleu),
    Metric(id="rouge_l", name=N_("ROUGE-L"), clause="GB/T 45288.2 A.1.6", needs="rouge_l", formula=mean_of("rouge_l")),
    _rouge_n("rouge_1", N_("ROUGE-1 recall"), 0),
    _rouge_n("rouge_1_f", N_("ROUGE-1 F1"), 1),
    _rouge_n("rouge_2", N_("ROUGE-2 recall"), 2),
    _rouge_n("rouge_2_f", N_("ROUGE-2 F1"), 3),
    _error_rate("cer", N_("Character error rate")),
    _error_rate("cer_raw", N_("Character error rate, as written")),
    _error_rate("wer", N_("Word error rate")),
    _error_rate("wer_raw", N_("Word error rate, as written")),
)
