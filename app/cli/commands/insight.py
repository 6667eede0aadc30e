"""Comparisons, slices and the capability profile."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from app.cli.commands.tests import NumberArgument
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.i18n import _

if TYPE_CHECKING:
    from app.insight.differences import Difference
    from app.record.workspace import Workspace
    from app.testing.outcomes import Standing

MetricOption = Annotated[str, typer.Option(metavar="ID", help=_("A metric other than the task's first."))]


def _difference_json(workspace: "Workspace", tests: list["Standing"], each: "Difference") -> dict[str, Any]:
    from app.testing.searching import StoredItems

    first = next(standing.test.value for standing in tests if standing.test.value.number == each.first.test)
    items = StoredItems(workspace.evidence, first.items)
    differing = [
        {"id": items[position].id, "first": ours, "second": theirs}
        for position, ours, theirs in zip(each.differing.positions[0], *each.differing.values, strict=True)
    ]
    return {**msgspec.structs.asdict(each), "better": each.better and each.better.test, "differing": differing}


def compare(
    names: Annotated[list[str], typer.Argument(metavar="A B ...", help=_("Test numbers, or the names of models."))],
    metric: MetricOption = "",
    items: Annotated[int, typer.Option(min=0, help=_("List this many of the items on which they differ."))] = 0,
    folder: WorkspaceOption = None,
) -> None:
    from app.insight import comparing, wording
    from app.testing.outcomes import standings
    from app.work.worker import Worker
    from engines.evaluation.wording import number
    from engines.standards.catalogue import find_task

    with open_workspace(folder) as workspace, Worker() as worker:
        tests = standings(workspace)
        comparison = comparing.compare(workspace, worker, comparing.named_groups(tests, names), metric)
        comparison.cautions.extend(comparing.passed_over(tests, names, comparison))
        values = [_difference_json(workspace, tests, each) for each in comparison.differences]

    def lines() -> list[str]:
        found = []
        for task in dict.fromkeys(each.task for each in comparison.differences):
            own = [pair for pair in zip(comparison.differences, values, strict=True) if pair[0].task == task]
            found += [find_task(task).label, *columns([wording.titles(), *(wording.cells(each) for each, _v in own)])]
            for each, value in own:
                rows = [
                    [row["id"], number(each.metric, row["first"]), number(each.metric, row["second"])]
                    for row in value["differing"][:items]
                ]
                found.append(wording.sentence(each))
                found += columns([[_("Id"), each.first.title, each.second.title], *rows]) if rows else []
            found.append("")
        return [*found, *comparison.cautions, *wording.method_lines(comparison)]

    show({"differences": values, "cautions": comparison.cautions}, lines)


def slices(
    number: NumberArgument,
    by: Annotated[str, typer.Option(metavar="NAME", help=_("“ability”, or the name of a tag."))] = "",
    metric: MetricOption = "",
    folder: WorkspaceOption = None,
) -> None:
    from app.insight.slicing import grouping_name, require_slices, size_text, slices_note, slices_of
    from app.testing.outcomes import find_test, standing_of
    from app.work.worker import Worker
    from engines.evaluation import wording

    with open_workspace(folder) as workspace, Worker() as worker:
        found = slices_of(workspace, worker, standing_of(workspace, find_test(workspace, number)), by, metric)
    require_slices(found, by)
    titles = [grouping_name(found.by), "n", wording.metric_name(found.metric), _("95% interval")]
    rows = [
        [
            each.name,
            size_text(each),
            wording.number(found.metric, each.figure.value),
            wording.interval(found.metric, each.figure),
        ]
        for each in found.slices
    ]
    values = [{"name": each.name, "items": each.size, "figure": each.figure} for each in found.slices]
    show({**msgspec.structs.asdict(found), "slices": values}, lambda: [*columns([titles, *rows]), slices_note()])


def profile(
    commission: Annotated[
        str, typer.Argument(help=_("A commission's number. Without it, the tests outside any."))
    ] = "",
    folder: WorkspaceOption = None,
) -> None:
    from app.commissions.lookup import find_commission, tests_of
    from app.insight.comparing import latest_of_each_model
    from app.insight.profile import profile_note, profile_of
    from app.testing.outcomes import standing_of, standings
    from engines.errors import InputError
    from engines.evaluation import wording
    from engines.standards.catalogue import find_task

    with open_workspace(folder) as workspace:
        if commission:
            tests = [
                standing_of(workspace, test) for test in tests_of(workspace, find_commission(workspace, commission))
            ]
        else:
            tests = latest_of_each_model(each for each in standings(workspace) if not each.test.parent)
    if not tests:
        raise InputError(_("There are no such tests. For a commission's tests, give its number."))
    found, lines = profile_of(tests), []
    for title, entries in found.scales.items():
        rows = [
            [
                each.dimension,
                find_task(each.task).label,
                f"#{each.test} {each.model}",
                f"{wording.metric_name(each.metric)} {wording.number(each.metric, each.figure.value)}",
                wording.interval(each.metric, each.figure),
            ]
            for each in entries
        ]
        lines += [title, *columns(rows), ""]
    values = [entry for entries in found.scales.values() for entry in entries]
    show({"figures": values, "without_figure": found.without_figure}, lambda: [*lines, profile_note(found)])


def register(program: typer.Typer) -> None:
    program.command(help=_("Compare models on the same items, with paired intervals and tests."))(compare)
    program.command(help=_("Show a test's figure for each ability, or for each value of a tag."))(slices)
    program.command(help=_("Show each task's figure by the standards' dimensions."))(profile)
