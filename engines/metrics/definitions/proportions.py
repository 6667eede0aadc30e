"""Shares of items answered rightly."""

from engines.i18n import N_
from engines.metrics.metric import Metric, mean_of

METRICS = (
    Metric(
        id="accuracy",
        name=N_("Accuracy"),
        clause="GB/T 45288.2 A.1.1",
        needs="correct",
        formula=mean_of("correct"),
        interval="wilson",
    ),
    Metric(
        id="top1",
        name=N_("Top-1 accuracy"),
        clause="GB/T 45288.4 C.1.1",
        needs="correct",
        formula=mean_of("correct"),
        interval="wilson",
    ),
    Metric(
        id="top5",
        name=N_("Top-5 accuracy"),
        clause="GB/T 45288.4 C.1.1",
        needs="top5",
        shown_if="ranked",
        formula=mean_of("top5"),
        interval="wilson",
    ),
)
