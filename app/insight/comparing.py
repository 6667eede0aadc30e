"""Choosing the tests to compare, and correcting for the number of comparisons."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import combinations

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.insight.differences import Difference, differences_of
from app.insight.sheets import Sheet, chosen_metric, computed, is_opinion, item_metrics, sheet_of
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.work.worker import Worker
from engines.errors import InputError
from engines.i18n import _
from engines.metrics.paired import holm
from engines.settings import DELIVERY, changed_settings

MOST_TESTS = 20  # on one set of items: 190 pairs
GROUPS_KEPT = 200


class Comparison(Struct, frozen=True):
    differences: list[Difference]
    cautions: list[str]


def on_same_items(standings: Iterable[Standing]) -> list[list[Standing]]:
    """The groups of tests that can be compared."""
    groups: dict[tuple[str, str, str], list[Standing]] = {}
    for standing in standings:
        if metrics := item_metrics(standing):
            test = standing.test.value
            groups.setdefault((test.method.task_id, test.items, metrics[0]), []).append(standing)
    return [group for group in groups.values() if len(group) > 1]


def latest_of_each_model(standings: Iterable[Standing]) -> list[Standing]:
    """On each task and set of items. One with a score is preferred."""
    latest = {
        (each.test.value.method.task_id, each.test.value.items, each.test.value.model.source.name): each
        for each in sorted(standings, key=lambda each: (each.state == "complete", each.test.id))
    }
    return sorted(latest.values(), key=lambda each: each.test.id)


def named_groups(standings: Sequence[Standing], names: Sequence[str]) -> list[list[Standing]]:
    """Test numbers are one group. Models' names give a group for each task and set of items that they share."""
    names = list(dict.fromkeys(name.strip().removeprefix("#") for name in names))
    if len(names) < 2:
        raise InputError(_("Name at least two tests, or two models."))
    numbered = {str(standing.test.value.number): standing for standing in standings}
    if all(name in numbered for name in names):
        return [[numbered[name] for name in names]]
    models = list(dict.fromkeys(standing.test.value.model.source.name for standing in standings))
    if unknown := [name for name in names if name not in models]:
        raise InputError(
            _(
                "“{name}” cannot be compared. Give only test numbers, or only names from: {known}.",
                name=next((name for name in unknown if name not in numbered), unknown[0]),
                known=", ".join(models),
            )
        )
    latest = latest_of_each_model(standings)
    named = [each for name in names for each in latest if each.test.value.model.source.name == name]
    if groups := on_same_items(named) or _by_task(named):  # The second lets `compare` say how the items differ.
        return groups
    raise InputError(_("These models have no complete tests of one task on the same items."))


def _by_task(standings: Iterable[Standing]) -> list[list[Standing]]:
    """Each model's last test with a figure, in the tasks that several models did."""
    tasks: dict[str, dict[str, Standing]] = {}
    for each in filter(item_metrics, standings):
        tasks.setdefault(each.test.value.method.task_id, {})[each.test.value.model.source.name] = each
    return [list(models.values()) for models in tasks.values() if len(models) > 1]


def passed_over(standings: Sequence[Standing], names: Sequence[str], comparison: Comparison) -> list[str]:
    """A caution for each task that the named models did, but not on the same items."""
    compared = {each.task for each in comparison.differences}
    groups = _by_task(each for each in standings if each.test.value.model.source.name in names)
    tasks = (group[0].test.value.method.task for group in groups)
    return [
        _("{task} is not compared, as the items differ.", task=task.label) for task in tasks if task.id not in compared
    ]


def _cautions(group: Sequence[Standing], metric_id: str, items: int) -> list[str]:
    tests, lines = [standing.test.value for standing in group], []
    numbers = ", ".join(str(test.number) for test in tests)
    settings = [changed_settings(test.method.settings) for test in tests if not test.outputs]
    options = [dict[str, object](test.method.settings.options) for test in tests]
    unlike = {
        name
        for each in (settings, options)
        for ours, theirs in combinations(each, 2)
        for name in (*ours, *theirs)
        if ours.get(name) != theirs.get(name) and name not in DELIVERY
    }
    if unlike:
        message = _(
            "Tests {numbers} also differ in these settings, which may explain a difference: {names}.",
            numbers=numbers,
            names=", ".join(sorted(unlike)),
        )
        lines.append(message)
    if is_opinion(metric_id) and len({each.opinion and each.opinion.value.panel for each in group}) > 1:
        lines.append(
            _("Tests {numbers} were rated by different panels, which may explain a difference.", numbers=numbers)
        )
    if items < tests[0].item_count:
        message = _(
            "Tests {numbers} are compared on the {count} of {total} items that have this figure in all of them.",
            numbers=numbers,
            count=items,
            total=tests[0].item_count,
        )
        lines.append(message)
    return lines


def _check(group: Sequence[Standing]) -> None:
    first = group[0].test.value
    if len(group) > MOST_TESTS:
        raise InputError(_("At most {count} tests can be compared at once.", count=MOST_TESTS))
    for other in (standing.test.value for standing in group):
        if other.method.task_id != first.method.task_id:
            raise InputError(
                _(
                    "Tests {first} and {second} are of different tasks: {ours}, and {theirs}.",
                    first=first.number,
                    second=other.number,
                    ours=first.method.task.label,
                    theirs=other.method.task.label,
                )
            )


_known: dict[bytes, list[Difference]] = {}


def _differences(workspace: Workspace, worker: Worker, sheets: list[Sheet]) -> list[Difference]:
    """Kept by the digest of all that they depend on: a report asks again for each language and each signature."""
    encoded = msgspec.json.encode(sheets)
    key = hashlib.sha256(encoded).digest()
    if (found := _known.get(key)) is None:
        if len(_known) >= GROUPS_KEPT:
            _known.clear()
        size = sum(len(sheet.answers) for sheet in sheets)
        found = _known[key] = computed(worker, size, differences_of, sheets, workspace.evidence)
    return found


def compare(workspace: Workspace, worker: Worker, groups: Sequence[Sequence[Standing]], metric: str = "") -> Comparison:
    """Every pair within each group, on one metric. Holm's correction covers all of them together."""
    found, cautions = [], []
    for group in groups:
        _check(group)
        metric_id = chosen_metric(group, metric)
        sheets = [sheet_of(workspace, standing, metric_id) for standing in group]
        found += _differences(workspace, worker, sheets)
        cautions += _cautions(group, metric_id, found[-1].items)
    adjusted = iter(holm([each.p for each in found if each.p is not None]))
    return Comparison(
        [each if each.p is None else replace(each, p_adjusted=next(adjusted)) for each in found], cautions
    )
