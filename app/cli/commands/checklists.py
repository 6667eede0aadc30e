"""A test's lettered requirements and the diversity of its items."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.commands.tests import NumberArgument
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.i18n import _

if TYPE_CHECKING:
    from app.checklists.lines import Line


def _as_json(line: "Line") -> dict[str, object]:
    judgements = [{"operator": each.operator, "time": each.time, "attestation": each.value} for each in line.history]
    fields = ("name", "level", "state", "found", "basis", "examples")
    return {"line": line.key, **{name: getattr(line, name) for name in fields}, "judgements": judgements}


def show_checklist(number: NumberArgument, folder: WorkspaceOption = None) -> None:
    from app.checklists.lines import LEVEL_NAMES, STATE_NAMES, checklist_of
    from app.testing.outcomes import find_test, standing_of

    with open_workspace(folder) as workspace:
        checklist = checklist_of(workspace, standing_of(workspace, find_test(workspace, number)))
    rows = [
        [line.title, _(LEVEL_NAMES[line.level]), _(STATE_NAMES[line.state]), " ".join(line.evidence.split())]
        for line in checklist.lines
    ]
    value = {
        "requirements": [*map(_as_json, checklist.requirements)],
        "diversity": [*map(_as_json, checklist.diversity)],
    }
    show(value, lambda: [*columns(rows), checklist.summary])


def judge(
    number: NumberArgument,
    line: Annotated[str, typer.Argument(help=_("A letter of the task, or a line such as 7.3a."))],
    judgement: Annotated[Literal["met", "unmet", "not-applicable"], typer.Argument()],
    note: Annotated[str, typer.Option(help=_("What was seen. Reports print it."))] = "",
    evidence: Annotated[Path | None, typer.Option(metavar="FILE", help=_("A file to keep in the record."))] = None,
    folder: WorkspaceOption = None,
) -> None:
    from app.checklists.attesting import attest
    from app.checklists.lines import STATE_NAMES
    from app.testing.outcomes import find_test, standing_of

    with open_workspace(folder) as workspace:
        made = attest(
            workspace, standing_of(workspace, find_test(workspace, number)), line, judgement, note, evidence
        ).value
    show(made, lambda: [f"{made.line}  {_(STATE_NAMES[made.judgement])}"])


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("A test's lettered requirements and the diversity of its items."))
    group.command("show", help=_("Show a test's checklist with its evidence."))(show_checklist)
    group.command("set", help=_("Record your judgement of one line."))(judge)
    program.add_typer(group, name="checklist")
