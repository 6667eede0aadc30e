"""Recognising, raising alarms and measuring."""

import numpy as np

from engines.i18n import N_
from engines.metrics.metric import Array, Estimator, Metric, Rows, mean_of, ratio, share

_SAMPLES = N_("Samples {samples}, recognised {recognised}, misrecognised {misrecognised}, missed {unrecognised}")
_OVER_ALL = N_("over all samples")


def _auroc(rows: Rows) -> Estimator:
    """The chance that a positive item scores above a negative one; a tie is half."""
    scores, is_positive = np.array([row["score"] for row in rows]), np.array([row["positive"] for row in rows]) == 1
    positive, negative = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    negative = negative[np.argsort(scores[negative])]
    below, not_above = (np.searchsorted(scores[negative], scores[positive], side) for side in ("left", "right"))

    def estimate(weights: Array) -> Array:
        so_far = np.pad(weights[:, negative].cumsum(axis=1), ((0, 0), (1, 0)))
        wins = (weights[:, positive] * (so_far[:, below] + so_far[:, not_above])).sum(axis=1) / 2
        return ratio(wins, weights[:, positive].sum(axis=1) * so_far[:, -1])

    return estimate


def _equal_error_rate(rows: Rows) -> Estimator:
    """Where the two conditional rates cross as the threshold rises, between thresholds by a straight line."""
    scores, is_positive = np.array([row["score"] for row in rows]), np.array([row["positive"] for row in rows]) == 1
    order = np.argsort(scores)
    ends = np.searchsorted(scores[order], np.unique(scores), "right")

    def rejected(weights: Array) -> Array:
        so_far = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))[:, [0, *ends]]
        return ratio(so_far, so_far[:, -1:])

    def estimate(weights: Array) -> Array:
        misses = rejected(weights * is_positive)
        lead = misses - (1 - rejected(weights * ~is_positive))  # It rises from −1 to 1.
        each, after = np.arange(len(weights)), (lead >= 0).argmax(axis=1)
        way = ratio(-lead[each, after - 1], lead[each, after] - lead[each, after - 1])
        rates: Array = misses[each, after - 1] + way * (misses[each, after] - misses[each, after - 1])
        return rates

    return estimate


def _accuracy_of(form: str, other: str, name: str) -> Metric:
    """Shown where a test has both forms of item."""
    return Metric(
        id=f"accuracy_of_{form}",
        name=name,
        clause="GB/T 45288.2 A.1.1",
        needs=form,
        shown_if=other,
        formula=mean_of(form),
        interval="wilson",
    )


def _rate(metric_id: str, name: str, clause: str, tally: str) -> tuple[Metric, Metric]:
    """Where each item is one sample it is a plain proportion, which has Wilson's interval."""
    clause, is_good = f"GB/T 45288.4 {clause}", tally == "recognised"
    by_item = Metric(
        id=metric_id,
        name=name,
        clause=clause,
        needs="samples",
        formula=mean_of(tally),
        interval="wilson",
        higher_is_better=is_good,
        totals=_SAMPLES,
        reading=_OVER_ALL,
    )
    by_part = Metric(
        id=f"{metric_id}_of_parts",
        reported_as=metric_id,
        name=name,
        clause=clause,
        needs="samples",
        formula=share(tally, "samples"),
        higher_is_better=is_good,
        totals=_SAMPLES,
        reading=N_("a sample is a true character or code"),
    )
    return by_item, by_part


METRICS = (
    *_rate("recognition_rate", N_("Recognition rate"), "C.1.3", "recognised"),
    *_rate("false_rate", N_("False recognition rate"), "C.1.4", "misrecognised"),
    *_rate("missed_rate", N_("Missed recognition rate"), "C.1.5", "unrecognised"),
    Metric(
        id="false_alarm_rate",
        name=N_("False-alarm rate (of negatives)"),
        clause="GB/T 45288.2 6.5",
        needs="false_alarm",
        formula=share("false_alarm", "decided"),
        covered="decided",
        interval="wilson",
        higher_is_better=False,
        reading=N_("FP / (FP + TN)"),
    ),
    Metric(
        id="miss_rate",
        name=N_("Miss rate (of positives)"),
        clause="GB/T 45288.4 C.1.5",
        needs="miss",
        formula=mean_of("miss"),
        interval="wilson",
        higher_is_better=False,
        reading=N_("FN / (FN + TP)"),
    ),
    Metric(
        id="auroc",
        name=N_("AUROC"),
        clause="ISO/IEC TS 4213",
        needs="score",
        shown_if="scored",
        reweigh=_auroc,
        covered="scored",
    ),
    Metric(
        id="eer",
        name=N_("Equal error rate"),
        clause="ISO/IEC 19795-1",
        needs="score",
        shown_if="scored",
        reweigh=_equal_error_rate,
        covered="scored",
        higher_is_better=False,
    ),
    _accuracy_of("verification", "identification", N_("Accuracy of verification")),
    _accuracy_of("identification", "verification", N_("Accuracy of identification")),
    Metric(
        id="response_time",
        name=N_("Response time (s)"),
        clause="GB/T 45288.2 6.5",
        needs="seconds",  # It comes from the requests' times, so no item's tallies feed it.
        interval="none",
        is_ratio=False,
        higher_is_better=False,
        reading=N_("mean of the requests that were sent one at a time"),
    ),
    Metric(
        id="mape",
        name=N_("Mean absolute percentage error"),
        clause="GB/T 45288.4 C.1.6",
        needs="relative_error",
        formula=share("relative_error", "measured"),
        covered="measured",
        higher_is_better=False,
    ),
    Metric(
        id="mae",
        name=N_("Mean absolute error"),
        clause="GB/T 45288.4 C.1.6",
        needs="absolute_error",
        formula=share("absolute_error", "measured"),
        covered="measured",
        is_ratio=False,
        higher_is_better=False,
        reading=N_("in the references' unit"),
        caution=N_(
            "True values of 0, which have no percentage error and count only in the absolute error: {true_zeros}."
        ),
    ),
    Metric(
        id="ate",
        name=N_("Absolute trajectory error (m)"),
        clause="GB/T 45288.4 C.1.13",
        needs="poses",
        formula=lambda sums: np.sqrt(ratio(sums["squared_distance"], sums["poses"])),
        covered="aligned",
        is_ratio=False,
        higher_is_better=False,
        totals=N_("Poses estimated {estimated_poses}, paired with a true one {poses}"),
        reading=N_("alignment {alignment}, poses paired within 0.01 s"),
    ),
    Metric(
        id="tracked_share",
        name=N_("Share of the sequence tracked"),
        clause="GB/T 45288.4 C.1.13",
        needs="poses",
        formula=mean_of("span"),
        reading=N_("from the first paired pose to the last, over the true trajectory's duration"),
    ),
)
