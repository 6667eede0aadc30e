"""Finding a query's matches among the first K of a gallery."""

from engines.i18n import N_
from engines.metrics.metric import Metric, mean_of, share


def _hits(metric_id: str, name: str, tally: str, reported_as: str = "") -> Metric:
    return Metric(
        id=metric_id,
        reported_as=reported_as,
        name=name,
        clause="GB/T 45288.2 A.1.1",
        needs=tally,
        formula=mean_of(tally),
        interval="wilson",
        reading=N_("queries with a match in the first {top_k}"),
    )


METRICS = (
    _hits("hit_rate", N_("Accuracy"), "correct", "accuracy"),
    _hits("accuracy_from_text", N_("Accuracy, text to media"), "hit_from_text"),
    _hits("accuracy_from_media", N_("Accuracy, media to text"), "hit_from_media"),
    Metric(
        id="recall_at_k",
        reported_as="recall",
        name=N_("Recall"),
        clause="GB/T 45288.2 A.1.2",
        needs="relevant",
        formula=share("found", "relevant"),
        reading=N_("matches in the first {top_k}, over all matches"),
    ),
)
