"""The results: at a glance, then clause by clause."""

from itertools import groupby

from app.commissions.verdicts import Verdict, limit_text
from app.reports.results import ReportedTest, Results
from app.reports.sections.front import flag_notes
from app.reports.subject import Subject
from engines.evaluation import wording
from engines.evaluation.result import Figure
from engines.i18n import _
from engines.metrics.metric import all_metrics
from engines.reporting.blocks import Bars, Block, Grid, Heading, Text
from engines.reporting.times import moment
from engines.standards.catalogue import find_task
from engines.standards.decisions import DECISION_NAMES, RULE_MEANINGS

Line = tuple[str, Figure, Verdict | None]  # a metric, with one of its limits if it has any


def lines_of(test: ReportedTest) -> list[Line]:
    """The headline comes first, even if it has no figure yet."""
    awaited = ["mos"] * test.is_awaiting_rating
    names = [*awaited, *test.result.metrics, *(verdict.limit.metric for verdict in test.verdicts)]
    return [
        (name, test.result.metrics.get(name, Figure()), verdict)
        for name in dict.fromkeys(names or find_task(test.result.task).metrics[:1])
        for verdict in [each for each in test.verdicts if each.limit.metric == name] or [None]  # type: ignore[list-item]
    ]


def items_behind(test: ReportedTest, figure: Figure) -> int | None:
    """A rate over negatives, or one direction of retrieval, has fewer items than its test."""
    if figure.value is None:
        return None
    return round(test.scored_items * figure.coverage) if figure.items is None else figure.items


def value_text(metric: str, figure: Figure, verdict: Verdict | None) -> str:
    """With more digits where rounding would hide which side of the limit it lies on."""
    text, value = wording.number(metric, figure.value), figure.value
    if value is None or not verdict or text != wording.number(metric, verdict.limit.value):
        return text
    scale, unit = (100, "%") if all_metrics()[metric].is_ratio else (1, "")
    digits = (each for each in range(2, 10) if round(value * scale, each) != round(verdict.limit.value * scale, each))
    return next((f"{value * scale:.{each}f}{unit}" for each in digits), text)


def _judgement(verdict: Verdict | None) -> list[str]:
    return [limit_text(verdict.limit), _(DECISION_NAMES[verdict.decision])] if verdict else [wording.UNKNOWN] * 2


def at_a_glance(results: Results, *, headlines: bool = True) -> Grid:
    """Each test's headline, and every figure that has a limit."""
    rows = []
    for test in results.tests:
        task = find_task(test.result.task)
        for place, (metric, figure, verdict) in enumerate(lines_of(test)):
            if verdict or (headlines and not place):
                about = [
                    f"{task.clause} {task.name}{test.flags}",
                    f"#{test.test} {test.model}",
                    wording.metric_name(metric),
                ]
                value = [value_text(metric, figure, verdict), wording.interval(metric, figure)]
                rows.append([*about, *value, *_judgement(verdict)])
    header = [_("Task"), _("Model"), _("Metric"), _("Result"), _("95% interval"), _("Agreed limit"), _("Verdict")]
    columns = 7 if any(test.verdicts for test in results.tests) else 5
    shares = [3.5, 2.95, 2.35, 1.55, 2.7, 1.6, 2.5]
    return Grid(header[:columns], [row[:columns] for row in rows], shares[:columns], strong=3, grouped=2)


def _test(subject: Subject, test: ReportedTest) -> list[Block]:
    header = [_("Metric"), "n", _("Each run"), _("Mean"), _("95% interval"), _("Agreed limit"), _("Verdict")]
    rows = [
        [
            wording.metric_name(metric),
            str(items_behind(test, figure) or wording.UNKNOWN),
            wording.run_values(metric, figure) or wording.UNKNOWN,
            value_text(metric, figure, verdict),
            wording.interval(metric, figure),
            *_judgement(verdict),
        ]
        for metric, figure, verdict in lines_of(test)
    ]
    columns, result, launches = 7 if test.verdicts else 5, test.result, subject.launches[test.test]
    notes = [
        f"{_('Responses')}: {wording.counts_line(result.counts)}",
        *wording.totals_lines(result),
        *wording.warnings_of(result),
    ]
    notes += [_("Awaiting rating")] * test.is_awaiting_rating
    if result.latency:
        notes.append(f"{_('Latency')}: {wording.latency_line(result.latency)}")
    if launches:
        operators = ", ".join(dict.fromkeys(launch.operator for launch in launches))
        notes.append(_("Begun {time} by {operators}", time=moment(launches[0].time), operators=operators))
    return [
        Heading(_("Test #{number}: {model}", number=test.test, model=test.model), 3),
        Grid(
            header[:columns], [row[:columns] for row in rows], [3.3, 1.2, 4.0, 1.6, 2.8, 1.7, 2.5][:columns], strong=3
        ),
        Text("\n".join(notes), is_note=True),
    ]


def _chart(tests: list[ReportedTest]) -> Bars:
    """The headline and the figures with limits, as far as they share its scale."""
    headline = lines_of(tests[0])[0][0]
    is_ratio = all_metrics()[headline].is_ratio
    bars: list[tuple[str, Figure, str]] = []
    limits = {}
    for test in tests:
        for metric, figure, verdict in lines_of(test):
            is_shown = metric == headline or (verdict and is_ratio and all_metrics()[metric].is_ratio)
            if is_shown and figure.value is not None:
                if verdict:
                    limits[len(bars)] = verdict.limit.value
                label = f"#{test.test} {test.model} · {wording.metric_name(metric)}"
                bars.append((label, figure, value_text(metric, figure, verdict)))
    top = 5 if headline == "mos" else max((abs(figure.value or 0) for _label, figure, _text in bars), default=0) or 1
    return Bars(bars, None if is_ratio else top, limits)


def results_by_clause(subject: Subject) -> list[Block]:
    results = subject.results
    notes = [
        _(
            "Each result is the mean of its runs. Its 95% interval, a whisker in the charts, shows the uncertainty "
            "from the choice of items. n is the number of items scored; responses are counted over all runs."
        ),
        *([_(RULE_MEANINGS[results.decision_rule]) + " " + _("▼ marks a limit.")] if results.conclusions else []),
        *flag_notes(results),
    ]
    blocks: list[Block] = [
        Heading(_("Test results")),
        Heading(_("At a glance"), 2),
        at_a_glance(results),
        Text("\n".join(notes), is_note=True),
    ]
    for task_id, group in groupby(results.tests, lambda test: test.result.task):
        task, tests = find_task(task_id), list(group)
        flags = "".join(dict.fromkeys("".join(test.flags for test in tests)))
        blocks.append(Heading(f"{task.standard.designation} {task.clause} {task.name}{flags}", 2))
        blocks += [block for test in tests for block in _test(subject, test)]
        blocks.append(_chart(tests))
    return blocks
