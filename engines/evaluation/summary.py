"""From answers to a result: each run's value, their mean and its interval."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from engines.answers.kind import Tallies
from engines.evaluation.marking import STATUS_NAMES, Answer
from engines.evaluation.result import Figure, Latency, Result
from engines.metrics.intervals import bootstrap, wilson
from engines.metrics.metric import Estimator, Metric, all_metrics
from engines.standards.catalogue import Task
from engines.standards.deviations import Deviation

Runs = Sequence[Sequence[Answer | None]]  # by run, then item; None where it has not been asked
Timing = tuple[float, float | None]  # seconds to the end, and to the first token


def _point(estimate: Estimator, count: int) -> float | None:
    value = float(estimate(np.ones((1, count)))[0])
    return None if math.isnan(value) else value


def value_of(metric: Metric, tallies: Sequence[Tallies]) -> float | None:
    """The metric over these items alone, as for a live chart or a slice."""
    applicable = [row for row in tallies if metric.needs in row]
    return _point(metric.estimator(applicable), len(applicable)) if applicable else None


def figures(metrics: Sequence[Metric], runs: Sequence[Sequence[Tallies]]) -> dict[str, Figure]:
    """GB/T 45288.2 6.5: the result is the mean of the runs' values. Metrics that no item feeds are left out."""
    found: dict[str, Figure] = {}
    to_resample: dict[int, dict[str, list[Estimator]]] = {}
    for metric in metrics:
        rows = [row for row in range(len(runs[0])) if all(metric.needs in run[row] for run in runs)]
        if not rows or (metric.shown_if and not any(metric.shown_if in row for run in runs for row in run)):
            continue
        estimators = [metric.estimator([run[row] for row in rows]) for run in runs]
        values = tuple(_point(estimate, len(rows)) for estimate in estimators)
        known = [value for value in values if value is not None]
        if len(known) < len(values):
            found[metric.id] = Figure(runs=values)
            continue
        mean = known[0] if len(set(known)) == 1 else fmean(known)
        low, high = wilson(mean, len(rows)) if metric.interval == "wilson" else (None, None)
        found[metric.id] = Figure(mean, low, high, values)
        if metric.interval == "bootstrap":
            to_resample.setdefault(len(rows), {})[metric.id] = estimators
    for count, group in to_resample.items():  # Drawing the resamples is the costly part, so metrics share them.
        for metric_id, limits in zip(group, bootstrap(list(group.values()), count), strict=True):
            if limits:
                found[metric_id] = replace(found[metric_id], low=limits[0], high=limits[1])
    return found


def latency_of(timings: Sequence[Timing]) -> Latency | None:
    if not timings:
        return None
    seconds = [total for total, _first in timings]
    first_tokens = [first for _total, first in timings if first is not None]
    p50, p90, p99 = np.percentile(seconds, [50, 90, 99]).tolist()
    return Latency(
        len(seconds), fmean(seconds), p50, p90, p99, float(np.median(first_tokens)) if first_tokens else None
    )


def summarise(
    task: Task,
    runs: Runs,
    deviations: Sequence[Deviation],
    timings: Sequence[Timing] = (),
    *,
    leave_out_failed: bool = False,
) -> Result:
    """An incomplete test has no values. After a decision, an item that failed in any run is left out of all."""
    answers = [answer for run in runs for answer in run if answer]
    counts = Counter(answer.status for answer in answers)
    pending = len(runs) * len(runs[0]) - len(answers)
    scored = [
        [answer.tallies for answer in column if answer]
        for column in zip(*runs, strict=True)
        if all(answer and answer.status != "failed" for answer in column)
    ]
    complete = bool(scored) and not pending and (leave_out_failed or not counts["failed"])
    if complete:
        metrics = figures([all_metrics()[name] for name in task.metrics], list(zip(*scored, strict=True)))
    else:
        metrics = {name: Figure(runs=(None,) * len(runs)) for name in task.metrics[:1]}
    return Result(
        task=task.id,
        items=len(runs[0]),
        counts={status: counts[status] for status in STATUS_NAMES},
        metrics=metrics,
        deviations=tuple(deviations),
        complete=complete,
        pending=pending,
        causes=dict(Counter(answer.cause for answer in answers if answer.cause)),
        latency=latency_of(timings),
    )
