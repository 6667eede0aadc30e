"""Each task's headline figure, by dimension. Figures on different scales stay apart, and none are added up."""

from collections.abc import Sequence

from msgspec import Struct

from app.insight.comparing import latest_of_each_model
from app.testing.outcomes import Standing
from engines.evaluation import wording
from engines.evaluation.result import Figure
from engines.i18n import _
from engines.metrics.metric import all_metrics
from engines.standards.catalogue import all_tasks
from engines.standards.dimensions import dimension_name


class Entry(Struct, frozen=True):
    dimension: str
    task: str
    test: int  # its number
    model: str
    metric: str
    figure: Figure


class Profile(Struct, frozen=True):
    scales: dict[str, list[Entry]]  # by title; in the standards' order
    without_figure: list[int]  # tests that are unfinished or await rating


def _scale_title(metric_id: str) -> str:
    metric = all_metrics()[metric_id]
    name = _("Percentages") if metric.is_ratio else wording.metric_name(metric_id)
    if metric.higher_is_better:
        return _("{scale}: higher is better", scale=name)
    return _("{scale}: lower is better", scale=name)


def tested_with(standings: Sequence[Standing], chosen: Standing) -> list[Standing]:
    """The tests of its plan or, outside any plan, each model's latest."""
    alike = [standing for standing in standings if standing.test.parent == chosen.test.parent]
    return alike if chosen.test.parent else latest_of_each_model(alike)


def profile_of(standings: Sequence[Standing]) -> Profile:
    order, profile = {task.id: place for place, task in enumerate(all_tasks())}, Profile({}, [])
    for standing in sorted(standings, key=lambda each: order[each.test.value.method.task_id]):
        test, result = standing.test.value, standing.result
        headline = result.headline if result and result.complete else None
        if not result or not headline or headline[1].value is None or (result.is_rated and headline[0] != "mos"):
            profile.without_figure.append(test.number)
            continue
        task = test.method.task
        entry = Entry(dimension_name(task), task.id, test.number, test.model.source.name, *headline)
        profile.scales.setdefault(_scale_title(entry.metric), []).append(entry)
    return profile


def profile_note(profile: Profile) -> str:
    note = _("The standards define no overall score, so none is given. Compare models only within a task.")
    numbers = ", ".join(map(str, sorted(profile.without_figure)[:20])) + ", …" * (len(profile.without_figure) > 20)
    return " ".join((note, _("Tests with no figure yet: {numbers}.", numbers=numbers))) if numbers else note
