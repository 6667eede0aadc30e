"""Shares of items answered rightly, and of the parts of answers: true positives, false positives and misses."""

from engines.i18n import N_
from engines.metrics.metric import Metric, mean_of, ratio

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
    Metric(
        id="exact_match",
        name=N_("Items wholly right"),
        clause="GB/T 45288.2 A.1.1",
        needs="correct",
        shown_if="tp",
        formula=mean_of("correct"),
        interval="wilson",
    ),
    Metric(
        id="set_accuracy",
        reported_as="accuracy",
        name=N_("Accuracy"),
        clause="GB/T 45288.2 A.1.1",
        needs="tp",
        formula=lambda sums: ratio(sums["tp"], sums["tp"] + sums["fp"] + sums["fn"]),
        reading=N_("TP / (TP + FP + FN), as there are no true negatives"),
    ),
    Metric(
        id="precision",
        name=N_("Precision"),
        clause="GB/T 45288.2 A.1.3",
        needs="tp",
        formula=lambda sums: ratio(sums["tp"], sums["tp"] + sums["fp"]),
    ),
    Metric(
        id="recall",
        name=N_("Recall"),
        clause="GB/T 45288.2 A.1.2",
        needs="tp",
        formula=lambda sums: ratio(sums["tp"], sums["tp"] + sums["fn"]),
        caution=N_("Replies whose boxes are all under a pixel: {fractional}. Check the setting coordinates."),
    ),
    Metric(
        id="f1",
        name=N_("Micro F1"),
        clause="GB/T 45288.2 A.1.4",
        needs="tp",
        formula=lambda sums: ratio(2 * sums["tp"], 2 * sums["tp"] + sums["fp"] + sums["fn"]),
        totals=N_("True positives {tp}, false positives {fp}, misses {fn}"),
    ),
)
