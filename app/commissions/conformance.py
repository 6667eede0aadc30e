"""Checking a plan: the problems that stop it, and its shortfalls against the standard, which need reasons."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from app.commissions.records import PlannedTask, Shortfall, Terms
from app.commissions.surveying import Survey, is_tested
from app.testing.drafting import Drafted
from engines.answers.kind import as_scored
from engines.i18n import Bilingual, _
from engines.standards import model_types
from engines.standards.catalogue import Task, find_task
from engines.standards.decisions import Limit
from engines.standards.deviations import Deviation, concurrency_deviations


class Conformance(Struct, frozen=True):
    problems: list[str]
    shortfalls: list[Shortfall]

    @property
    def unexplained(self) -> list[Shortfall]:
        return [shortfall for shortfall in self.shortfalls if not shortfall.deviation.reason]

    @property
    def can_freeze(self) -> bool:
        return not self.problems and not self.unexplained

    @property
    def summary(self) -> str:
        if self.problems:
            return _("Problems to put right: {count}.", count=len(self.problems))
        if self.unexplained:
            return _("Deviations that still need a reason: {count}.", count=len(self.unexplained))
        return _("The plan can be frozen. Deviations: {count}.", count=len(self.shortfalls))


def metrics_of(planned: PlannedTask) -> list[str]:
    """The ids under which its results are reported, and on which limits can be set."""
    from engines.metrics.metric import all_metrics

    metrics = (all_metrics()[name] for name in as_scored(find_task(planned.task), planned.settings).metrics)
    return list(dict.fromkeys(metric.reported_id for metric in metrics))


def _limit_problems(limit: Limit, planned: PlannedTask, terms: Terms) -> Iterator[str]:
    from engines.metrics.metric import all_metrics

    if limit.metric not in (known := metrics_of(planned)):
        yield _("It has no metric “{name}”. Its metrics are: {known}.", name=limit.metric, known=", ".join(known))
        return
    metric = all_metrics()[limit.metric]
    if not limit.source.strip():
        yield _("The limit on {metric} needs its source.", metric=_(metric.name))
    if not math.isfinite(limit.value) or (metric.is_ratio and not -1 <= limit.value <= 1):
        yield _("The limit on {metric} is out of range. Write a percentage as 60% or 0.6.", metric=_(metric.name))
    if metric.needs == "vote" and not 1 <= limit.value <= 5:
        yield _("The limit on {metric} must be a score from 1 to 5.", metric=_(metric.name))
    if limit.band is not None and not 0 <= limit.band < (1 if metric.is_ratio else math.inf):
        yield _("The guard band on {metric} is out of range.", metric=_(metric.name))
    if terms.decision_rule == "guard_band" and limit.band is None and metric.interval == "none":
        yield _("{metric} has no interval, so its limit needs a guard band of its own.", metric=_(metric.name))
    if terms.decision_rule == "simple" and limit.band is not None:
        yield _("The limit on {metric} has a guard band, but the rule is simple acceptance.", metric=_(metric.name))


def _task_problems(planned: PlannedTask, terms: Terms, survey: Survey) -> Iterator[str]:
    task = find_task(planned.task)
    if isinstance(survey, str):
        yield survey
    if not is_tested(planned) and task.id not in model_types.required_tasks(terms.model_type):
        yield _("Choose its data, or remove it.")
    if not is_tested(planned) and planned.limits:
        yield _("It has a limit, but is not tested.")
    if unknown := sorted(set(planned.abilities) - {ability.letter for ability in task.abilities}):
        yield _("It has no ability “{name}”.", name=unknown[0])
    for limit in planned.limits:
        yield from _limit_problems(limit, planned, terms)


def _problems(terms: Terms, surveys: Sequence[Survey]) -> Iterator[str]:
    if not terms.models:
        yield _("The plan has no model.")
    for name, count in Counter(model.name for model in terms.models).items():
        if count > 1:
            yield _("Two models are named “{name}”.", name=name)
    if not any(map(is_tested, terms.tasks)):
        yield _("No task has data yet.")
    if terms.decision_rule == "none" and any(planned.limits for planned in terms.tasks):
        yield _("The plan has limits, so it needs a decision rule: simple acceptance or guard band.")
    for planned, survey in zip(terms.tasks, surveys, strict=True):
        yield from (f"{find_task(planned.task).label}: {each}" for each in _task_problems(planned, terms, survey))


def deviations_of(drafted: Drafted, model: int) -> list[Deviation]:
    """Those that one test's result carries."""
    duplicates = [Deviation("duplicate_items", {"count": drafted.duplicates})] if drafted.duplicates else []
    return [*drafted.tests[model].deviations, *duplicates]


def _left_out(task: Task) -> Shortfall:
    name = Bilingual(f"{task.clause} {task.name.zh}", f"{task.clause} {task.name.en}")
    return Shortfall(Deviation("task_left_out", {"task": to_builtins(name)}, model_types.TASKS_CLAUSE), task.id)


def _shortfalls(terms: Terms, surveys: Sequence[Survey]) -> Iterator[Shortfall]:
    tested = [find_task(planned.task) for planned in terms.tasks if is_tested(planned)]
    if not terms.model_type and any(task.standard.id == model_types.STANDARD for task in tested):
        yield Shortfall(Deviation("no_model_type", clause=model_types.TASKS_CLAUSE))
    levels = {model_types.level_of(task.id, terms.model_type) for task in tested}
    if "enhanced" in levels and "basic" not in levels:
        yield Shortfall(Deviation("enhanced_without_basic", clause=model_types.ORDER_CLAUSE))
    for position, (planned, survey) in enumerate(zip(terms.tasks, surveys, strict=True)):
        if isinstance(survey, Drafted):
            found = [each for model in range(len(survey.tests)) for each in deviations_of(survey, model)]
            found += concurrency_deviations(find_task(planned.task), planned.settings.concurrency)
            distinct = (each for index, each in enumerate(found) if each not in found[:index])
            yield from (Shortfall(deviation, planned.task, position) for deviation in distinct)
    required = map(find_task, model_types.required_tasks(terms.model_type, basic_only=terms.basic_only))
    yield from (_left_out(task) for task in required if task not in tested)


def explained(deviation: Deviation, task_id: str, terms: Terms) -> Deviation:
    """With the reason given for this task, else the one given for its kind."""
    reasons = (terms.reasons.get(key, "").strip() for key in (Shortfall(deviation, task_id).key, deviation.code))
    return replace(deviation, reason=next(filter(None, reasons), ""))


def conformance_of(terms: Terms, surveys: Sequence[Survey]) -> Conformance:
    """It reads no file, so the window calls it on every edit."""
    found = _shortfalls(terms, surveys)
    shortfalls = [replace(each, deviation=explained(each.deviation, each.task, terms)) for each in found]
    return Conformance(list(_problems(terms, surveys)), shortfalls)
