"""The tests in a workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.commands.evaluate import AnswersOption
from app.cli.session import NEGATIVE_FINDING, WorkspaceOption, columns, open_workspace, show, tell
from engines.i18n import _

if TYPE_CHECKING:
    from app.record.records import Stored
    from app.record.workspace import Workspace
    from app.testing.records import Test

NumberArgument = Annotated[int, typer.Argument(help=_("The test's number."))]


def show_test(workspace: "Workspace", test: "Stored[Test]", answers: Path | None, *, stored: bool) -> None:
    """Prints the result, and exits with 1 if it is incomplete."""
    from app.cli.results import standing_json, standing_lines
    from app.testing.exporting import export_answers
    from app.testing.outcomes import standing_of

    standing = standing_of(workspace, test)
    if answers:
        export_answers(workspace, test, answers)
    show({**standing_json(standing), "stored": stored}, lambda: standing_lines(standing))
    if standing.state != "complete":
        if standing.fault:
            tell(_("The last fault: {fault}", fault=standing.fault))
        tell(_("The test is incomplete. Run it again to ask what is missing."))
        raise typer.Exit(NEGATIVE_FINDING)


def list_tests(folder: WorkspaceOption = None) -> None:
    from app.cli.results import standing_json
    from app.testing.outcomes import STATE_NAMES, standings
    from engines.evaluation.wording import headline

    with open_workspace(folder) as workspace:
        found = standings(workspace)
    rows = [
        [
            f"#{each.test.value.number}",
            each.test.value.method.task.label,
            each.test.value.model.source.name,
            _(STATE_NAMES[each.state]),
            headline(each.result),
        ]
        for each in found
    ]
    show([*map(standing_json, found)], lambda: columns(rows))


def show_one(number: NumberArgument, folder: WorkspaceOption = None, answers: AnswersOption = None) -> None:
    from app.testing.outcomes import find_test

    with open_workspace(folder) as workspace:
        show_test(workspace, find_test(workspace, number), answers, stored=True)


def resume(number: NumberArgument, folder: WorkspaceOption = None) -> None:
    from app.cli.results import progress_display
    from app.testing.outcomes import find_test
    from app.testing.running import run_test
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        test = find_test(workspace, number)
        with progress_display() as report:
            run_test(workspace, worker, test, report)
        show_test(workspace, test, None, stored=False)


def leave_out(
    number: NumberArgument,
    reason: Annotated[str, typer.Option(help=_("Why. Reports print it."))],
    folder: WorkspaceOption = None,
) -> None:
    from app.testing.outcomes import find_test, leave_out_failed
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        test = find_test(workspace, number)
        leave_out_failed(workspace, worker, test, reason)
        show_test(workspace, test, None, stored=False)


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("The tests in a workspace."))
    group.command("list", help=_("List the tests."))(list_tests)
    group.command("show", help=_("Show a test's stored result."))(show_one)
    group.command(help=_("Ask what a test still lacks."))(resume)
    group.command("leave-out-failed", help=_("Score a test without the items that keep failing."))(leave_out)
    program.add_typer(group, name="tests")
