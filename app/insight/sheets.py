"""A test's tallies, still encoded, so that a worker and not the window's process decodes them."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct

from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.testing.records import Test
from app.testing.searching import CURRENT_ANSWERS
from app.work.worker import Worker
from engines.answers.kind import Tallies
from engines.errors import InputError
from engines.evaluation.wording import metric_name
from engines.i18n import _
from engines.metrics.metric import Metric, all_metrics, share

T = TypeVar("T")
Columns = dict[int, list[Tallies]]  # by the item's position: its tallies in each run

BYTES_WORTH_A_WORKER = 100_000


class Sheet(Struct, frozen=True):
    test: Test
    metric_id: str
    answers: bytes = b"[]"
    votes: dict[int, tuple[float, float]] = {}  # for an opinion score: each item's mean and weight


class _Tallied(Struct, gc=False):
    tallies: Tallies = {}


def is_opinion(metric_id: str) -> bool:
    return all_metrics()[metric_id].needs == "vote"


def item_metrics(standing: Standing) -> list[str]:
    """The result's metrics that come from its items, the headline first."""
    result = standing.result
    figures = result.metrics if result and result.complete else {}
    return [name for name, figure in figures.items() if figure.value is not None and name != "response_time"]


def chosen_metric(standings: Sequence[Standing], wanted: str = "") -> str:
    """One that all the tests have: the wanted one, or else the first."""
    for standing in standings:
        if standing.state != "complete":
            raise InputError(_("Test {number} is not complete, so it has no score.", number=standing.test.value.number))
    shared = [name for name in item_metrics(standings[0]) if all(name in item_metrics(each) for each in standings)]
    if not shared:
        numbers = ", ".join(str(standing.test.value.number) for standing in standings)
        raise InputError(_("Test {numbers}: there is no figure to work with yet.", numbers=numbers))
    wanted = wanted.strip().casefold()
    found = next((name for name in shared if wanted in ("", name, metric_name(name).casefold())), None)
    if not found:
        raise InputError(
            _("There is no figure “{name}” here. Choose from: {known}.", name=wanted, known=", ".join(shared))
        )
    return found


def _votes(workspace: Workspace, standing: Standing, metric_id: str) -> dict[int, tuple[float, float]]:
    from app.rating.analysis import analyse_panel
    from app.rating.records import Panel
    from app.rating.seats import panel_standing

    assert standing.opinion
    panel = panel_standing(workspace, workspace.get(Panel, standing.opinion.value.panel))
    weights = panel.key.weights[standing.test.id]
    return {
        item: (score, weights[item])
        for rated in analyse_panel(workspace, panel).rated
        if rated.test.number == standing.test.value.number and rated.scale.metric == metric_id
        for item, score in rated.scores.items()
    }


def sheet_of(workspace: Workspace, standing: Standing, metric_id: str) -> Sheet:
    if is_opinion(metric_id):
        return Sheet(standing.test.value, metric_id, votes=_votes(workspace, standing, metric_id))
    row = "'[' || item || ',' || run || ',' || answers.body || ']'"
    query = f"SELECT CAST('[' || coalesce(group_concat({row}), '') || ']' AS BLOB) {CURRENT_ANSWERS} AND NOT failed"
    return Sheet(standing.test.value, metric_id, workspace.query(query, [standing.test.id])[0][0])


def computed(worker: Worker, size: int, function: Callable[..., T], *arguments: object) -> T:
    """Starting a worker takes longer than small work does."""
    return worker.call(function, *arguments) if size > BYTES_WORTH_A_WORKER else function(*arguments)


def read_sheet(sheet: Sheet) -> tuple[Metric, Columns]:
    """The metric as the result used it, and the items that fed it."""
    if is_opinion(sheet.metric_id):
        metric = dataclasses.replace(all_metrics()[sheet.metric_id], formula=share("weighted", "weight"))
        return metric, {
            item: [{"vote": score, "weighted": score * weight, "weight": weight}]
            for item, (score, weight) in sorted(sheet.votes.items())
        }
    test, missing = sheet.test, dict[str, object]()
    table = [[missing] * test.runs for _item in range(test.item_count)]
    for item, run, answer in msgspec.json.decode(sheet.answers, type=list[tuple[int, int, _Tallied]]):
        table[item][run - 1] = answer.tallies
    scored = {item: runs for item, runs in enumerate(table) if all(row is not missing for row in runs)}
    for metric in (all_metrics()[name] for name in test.method.task.metrics):
        is_shown = not metric.shown_if or any(metric.shown_if in row for runs in scored.values() for row in runs)
        if metric.reported_id == sheet.metric_id and is_shown:
            merge = metric.across_runs
            merged = {item: [merge(runs)] for item, runs in scored.items()} if merge else scored
            if fed := {item: runs for item, runs in merged.items() if all(metric.needs in row for row in runs)}:
                return dataclasses.replace(metric, shown_if="", across_runs=None), fed
    raise InputError(_("Test {numbers}: there is no figure to work with yet.", numbers=test.number))
