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
from engines.metrics.metric import Estimator, Metric, Rows, all_metrics, fields_of
from engines.standards.catalogue import Task
from engines.standards.deviations import Deviation

Runs = Sequence[Sequence[Answer | None]]  # by run, then item; None where it has not been asked
Timing = tuple[float, float | None]  # seconds to the end, and to the first token

FOREIGN_CLASSES_NAMED = 8


def _point(estimate: Estimator, count: int) -> float | None:
    value = float(estimate(np.ones((1, count)))[0])
    return None if math.isnan(value) else value


def value_of(metric: Metric, tallies: Sequence[Tallies]) -> float | None:
    """The metric over these items alone, as for a live chart or a slice."""
    applicable = [row for row in tallies if metric.needs in row]
    return _point(metric.estimator(applicable), len(applicable)) if applicable else None


def _applicable(metric: Metric, runs: Sequence[Sequence[Tallies]]) -> list[Rows]:
    """Each run's rows that feed the metric. Runs with equal tallies are one object, and so share their work."""
    if metric.across_runs:
        runs = [[metric.across_runs(column) for column in zip(*runs, strict=True)]]
    kept = [column for column in zip(*runs, strict=True) if all(metric.needs in row for row in column)]
    selected = [Rows([column[run] for column in kept]) for run in range(len(runs))]
    return [selected[selected.index(rows)] for rows in selected]


def figures(metrics: Sequence[Metric], runs: Sequence[Sequence[Tallies]]) -> dict[str, Figure]:
    """GB/T 45288.2 6.5: the result is the mean of the runs' values. Metrics that no item feeds are left out."""
    found: dict[str, Figure] = {}
    to_resample: dict[int, dict[str, list[Estimator]]] = {}
    selections: dict[tuple[str, object], list[Rows]] = {}
    for metric in metrics:
        name, key = metric.reported_id, (metric.needs, metric.across_runs)
        selected = selections[key] = selections.get(key) or _applicable(metric, runs)
        count = len(selected[0])
        is_shown = not metric.shown_if or any(metric.shown_if in row for run in runs for row in run)
        if not count or not is_shown or name in found:
            continue
        estimators = [metric.estimator(rows) for rows in selected]
        values = tuple(_point(estimate, count) for estimate in estimators)
        known = [value for value in values if value is not None]
        coverage = (
            min(fmean(row.get(metric.covered, 0) for row in rows) for rows in selected) if metric.covered else 1.0
        )
        if len(known) < len(values):
            found[name] = Figure(runs=values, coverage=coverage)
            continue
        are_alike = all(rows is selected[0] for rows in selected)
        mean = known[0] if len(set(known)) == 1 else fmean(known)
        covered = round(count * coverage)
        low, high = wilson(mean, covered) if metric.interval == "wilson" and covered else (None, None)
        found[name] = Figure(mean, low, high, () if metric.across_runs else values, coverage, covered)
        if metric.interval == "bootstrap" and covered > 1:
            to_resample.setdefault(count, {})[name] = estimators[:1] if are_alike else estimators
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
    mean, first_token = fmean(seconds), float(np.median(first_tokens)) if first_tokens else None
    return Latency(len(seconds), mean, p50, p90, p99, first_token, 1 / mean if mean else None)


def _totals(metrics: Sequence[Metric], tallies: Sequence[Tallies]) -> dict[str, int]:
    names = dict.fromkeys(name for metric in metrics for name in fields_of(metric.totals + metric.caution))
    columns = {name: [row[name] for row in tallies if name in row] for name in names}
    return {name: int(sum(column)) for name, column in columns.items() if column}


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
    wanted, latency = [all_metrics()[name] for name in task.metrics], latency_of(timings)
    tallies = [row for column in scored for row in column] if complete else []
    if complete:
        metrics = figures(wanted, list(zip(*scored, strict=True)))
    else:
        metrics = {metric.reported_id: Figure(runs=(None,) * len(runs)) for metric in wanted[:1]}
    if complete and "response_time" in task.metrics:
        metrics["response_time"] = Figure(latency.mean, items=latency.requests) if latency else Figure()
    foreign = Counter(name for row in tallies for name in row.get("foreign_classes", ()))
    return Result(
        task=task.id,
        items=len(runs[0]),
        counts={status: counts[status] for status in STATUS_NAMES},
        metrics=metrics,
        deviations=tuple(deviations),
        complete=complete,
        pending=pending,
        causes=dict(Counter(answer.cause for answer in answers if answer.cause)),
        latency=latency,
        totals=_totals(wanted, tallies),
        foreign_classes=tuple(name for name, _count in foreign.most_common(FOREIGN_CLASSES_NAMED)),
        is_rated=task.metrics[0] == "mos",
    )
