"""Results in words, the same on the command line, in the window and in the report."""

from collections.abc import Iterable

from engines.answers.kind import Method
from engines.evaluation.marking import CAUSE_NAMES, STATUS_NAMES
from engines.evaluation.result import Figure, Latency, Result
from engines.i18n import _
from engines.metrics.bleu import tokeniser_name
from engines.metrics.intervals import RESAMPLES, SEED
from engines.metrics.metric import all_metrics, fields_of
from engines.standards.catalogue import find_task

UNKNOWN = "—"


def metric_name(metric_id: str) -> str:
    return _(all_metrics()[metric_id].name)


def number(metric_id: str, value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if not all_metrics()[metric_id].is_ratio:
        return f"{value:.4g}" if abs(value) < 1 else f"{value:.2f}"
    text = f"{value:.1%}"
    # Rounding must not claim that all, or none, were right.
    return f"{value:.3%}" if text in ("0.0%", "100.0%") and value not in (0, 1) else text


def interval(metric_id: str, figure: Figure) -> str:
    return UNKNOWN if figure.low is None else f"{number(metric_id, figure.low)} – {number(metric_id, figure.high)}"


def run_values(metric_id: str, figure: Figure) -> str:
    return " / ".join(number(metric_id, value) for value in figure.runs)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def latency_line(latency: Latency) -> str:
    times = {"mean": latency.mean, "p50": latency.p50, "p90": latency.p90, "p99": latency.p99}
    line = _("mean {mean}, P50 {p50}, P90 {p90}, P99 {p99}", **{name: duration(time) for name, time in times.items()})
    if latency.throughput:
        rate = f"{latency.throughput:.3g}" if latency.throughput < 999 else f"{latency.throughput:.0f}"
        line = _("{line}; throughput {rate}/s", line=line, rate=rate)
    if latency.first_token_p50 is None:
        return line
    return _("{line}; first token P50 {time}", line=line, time=duration(latency.first_token_p50))


def counts_line(counts: dict[str, int]) -> str:
    return " · ".join(f"{_(name)} {counts.get(status, 0)}" for status, name in STATUS_NAMES.items())


def _filled(messages: Iterable[str], totals: dict[str, int]) -> list[str]:
    known = (message for message in dict.fromkeys(messages) if message and set(fields_of(message)) <= set(totals))
    return [_(message, **totals) for message in known]


def totals_lines(result: Result) -> list[str]:
    """The counts behind the figures, over all runs."""
    return _filled((all_metrics()[name].totals for name in result.metrics), result.totals)


def warnings_of(result: Result) -> list[str]:
    """What a reader must know before quoting the figures, apart from the deviations."""
    lines = []
    if not result.complete:
        failed, pending = result.counts["failed"], result.pending
        lines.append(
            _(
                "Incomplete, so there is no score. Failed requests: {failed}; not yet made: {pending}.",
                failed=failed,
                pending=pending,
            )
        )
    if truncated := result.counts["truncated"]:
        lines.append(
            _("Replies that hit the output limit before an answer, counted as wrong: {count}.", count=truncated)
        )
    lines += [
        _("Unanswered, counted as wrong: {count}. {cause}.", count=result.causes[cause], cause=_(name))
        for cause, name in CAUSE_NAMES.items()
        if cause in result.causes
    ]
    lines += [
        _(
            "{metric} covers only {share} of the items: it is undefined for the rest.",
            metric=metric_name(name),
            share=number("accuracy", figure.coverage),
        )
        for name, figure in result.metrics.items()
        if figure.coverage < 1
    ]
    counted = {name: count for name, count in result.totals.items() if count}
    lines += _filled((metric.caution for metric in all_metrics().values()), counted)
    if result.complete and "mos" in find_task(result.task).metrics[1:] and "mos" not in result.metrics:
        lines.append(_("This task also has an opinion score, and no panel has rated these outputs yet."))
    if result.foreign_classes:
        names = ", ".join(name[:40] for name in result.foreign_classes)
        lines.append(_("The outputs name classes that the data does not have, such as: {names}.", names=names))
    return lines


def metric_method(metric_id: str, method: Method) -> str:
    """The one-line statement of how a figure was computed."""
    of_task = (all_metrics()[name] for name in method.task.metrics)
    metric = next((each for each in of_task if each.reported_id == metric_id), all_metrics()[metric_id])
    parts = [metric.clause]
    if metric.reading:
        parts.append(_(metric.reading, **{name: method.settings.option(name) for name in fields_of(metric.reading)}))
    if metric.needs == "bleu":
        parts.append(f"case:mixed|tok:{tokeniser_name(method.reference_language)}|smooth:exp")
    if metric.interval == "wilson":
        parts.append(_("Wilson interval"))
    elif metric.interval == "student":
        parts.append(_("Student's t interval"))
    elif metric.interval == "bootstrap":
        parts.append(_("bootstrap, {count} resamples, seed {seed}", count=RESAMPLES, seed=SEED))
    return "; ".join(parts)


def headline(result: Result | None) -> str:
    if not result or not result.complete:
        return UNKNOWN
    if not result.headline or (result.is_rated and "mos" not in result.metrics):
        return _("Awaiting rating")
    metric_id, figure = result.headline
    return f"{metric_name(metric_id)} {number(metric_id, figure.value)}"
