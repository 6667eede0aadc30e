"""How many calls a plan makes, and how long they take at a pace that was measured."""

import time
from collections.abc import Sequence
from statistics import median

from msgspec import Struct

from app.commissions.records import PlannedTask, Terms
from app.commissions.surveying import Survey, dry_store, orders_of
from app.record.workspace import Workspace
from app.testing.drafting import Drafted, Order, method_for, read_draw
from app.testing.records import Launch, Outcome, Test
from app.work.worker import Worker
from engines.datasets.sampling import shuffled
from engines.errors import InputError
from engines.evaluation.asking import ask
from engines.evidence import EvidenceStore
from engines.i18n import _
from engines.models import sources
from engines.models.interface import ModelSource

TRIAL_ITEMS = 8

Paces = dict[str, float]  # seconds an item, by `pace_key`


class Estimate(Struct, frozen=True):
    calls: int
    seconds: float  # of the tests whose pace is known
    timed: int
    untimed: int

    def __str__(self) -> str:
        calls = _("Calls to models: {count:,}.", count=self.calls)
        hours, minutes = divmod(max(1, round(self.seconds / 60)), 60)
        took = _("{hours} h {minutes} min", hours=hours, minutes=minutes) if hours else _("{count} min", count=minutes)
        if not self.timed:
            pace = _("The time is unknown until a trial has been timed.") if self.untimed else ""
        elif self.untimed:
            pace = _("Time: about {time}. Tests not yet timed: {count}.", time=took, count=self.untimed)
        else:
            pace = _("Time: about {time}.", time=took)
        return f"{calls} {pace}".strip()


def pace_key(model: ModelSource, task_id: str) -> str:
    return f"{model.name} {model.location} {task_id}"


def recorded_paces(workspace: Workspace) -> Paces:
    """From the tests that finished in one go."""
    seen: dict[str, list[float]] = {}
    for test in workspace.all(Test):
        launches, outcomes = workspace.all(Launch, test.id), workspace.all(Outcome, test.id)
        if len(launches) == 1 and outcomes and outcomes[0].value.result.complete:
            seconds = (outcomes[0].time - launches[0].time).total_seconds()
            key = pace_key(test.value.model.source, test.value.method.task_id)
            seen.setdefault(key, []).append(seconds / (test.value.item_count * test.value.runs))
    return {key: median(paces) for key, paces in seen.items()}


def _time_trial(order: Order, store: EvidenceStore) -> float:
    dataset, items = read_draw(order, store)
    method, _deviations = method_for(order, dataset, items)
    model, tried = sources.load(sources.identify(order.model)), shuffled(items, order.seed)[:TRIAL_ITEMS]
    start = time.perf_counter()
    for step in ask(model, tried, method, method.settings, order.seed):
        if fault := next((response.fault for _position, response in step if response.finish == "fault"), ""):
            raise InputError(_("The trial of {model} failed: {fault}", model=order.model.name, fault=fault))
    return (time.perf_counter() - start) / len(tried)


def trial_paces(workspace: Workspace | None, worker: Worker, terms: Terms, tasks: Sequence[PlannedTask]) -> Paces:
    """Asks each model a few items of each task. The replies are thrown away unread, so they cannot shape the plan."""
    orders = [order for planned in tasks for order in orders_of(workspace, terms, planned)]
    untimed = (sources.IMPORTED, sources.MANUAL)
    asked = sorted((each for each in orders if each.model.kind not in untimed), key=lambda each: each.model.name)
    return {pace_key(order.model, order.task): worker.call(_time_trial, order, dry_store(workspace)) for order in asked}


def estimate(surveys: Sequence[Survey], paces: Paces) -> Estimate:
    drafts = [survey for survey in surveys if isinstance(survey, Drafted)]
    tests = [test for drafted in drafts for test in drafted.tests if not test.outputs]
    tests = [test for test in tests if test.model.source.kind != sources.MANUAL]
    times = [
        paces[key] * test.item_count * test.runs
        for test in tests
        if (key := pace_key(test.model.source, test.method.task_id)) in paces
    ]
    return Estimate(sum(sum(drafted.calls) for drafted in drafts), sum(times), len(times), len(tests) - len(times))
