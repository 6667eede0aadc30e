"""Systems with no API."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.commands.tests import NumberArgument
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.i18n import _


def add(
    name: Annotated[str, typer.Argument(help=_("The name to register it under."))],
    where: Annotated[str, typer.Option(help=_("Where the operator uses it: an app, a web page or a device."))],
    model_version: Annotated[str, typer.Option(help=_("The version that the client declares."))] = "",
) -> None:
    from app.models.registry import register as register_model
    from engines.models.sources import manual_source

    source = register_model(manual_source(name, where, model_version))
    show(source, lambda: [_("Registered “{name}”: {path}", name=source.name, path=source.location)])


def export(
    number: NumberArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help=_("Where to write the files."))],
    folder: WorkspaceOption = None,
) -> None:
    from app.manual.worksheet import export_worksheet
    from app.testing.outcomes import find_test
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        path = export_worksheet(workspace, worker, find_test(workspace, number), out)
    show({"worksheet": path}, lambda: [_("Saved: {path}", path=path)])


def import_filled(
    number: NumberArgument,
    worksheet: Annotated[Path, typer.Argument(help=_("A worksheet, or a folder of outputs named after their items."))],
    folder: WorkspaceOption = None,
) -> None:
    from app.cli.results import standing_json, standing_lines
    from app.manual.folders import import_folder
    from app.manual.worksheet import import_worksheet
    from app.testing.outcomes import find_test, standing_of
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        test = find_test(workspace, number)
        done = (import_folder if worksheet.is_dir() else import_worksheet)(workspace, worker, test, worksheet)
        standing = standing_of(workspace, test)
    show({**standing_json(standing), "replies": standing.replies}, lambda: [done, *standing_lines(standing)])


def entries(number: NumberArgument, folder: WorkspaceOption = None) -> None:
    from app.manual.checking import check_summary, entries_of
    from app.testing.outcomes import find_test

    with open_workspace(folder) as workspace:
        found = entries_of(workspace, find_test(workspace, number))
    rows = [
        [
            str(each.run),
            each.item.id,
            each.operator,
            each.checked_by,
            " ".join("; ".join([each.response.output or "", *map(": ".join, each.facts)]).split())[:300],
        ]
        for each in found
    ]
    header = [_("Run number"), _("Item"), _("Entered by"), _("Checked by"), _("Output")]
    show(found, lambda: [*columns([header, *rows]), check_summary(found)])


def check(
    number: NumberArgument,
    item: Annotated[list[str], typer.Option(help=_("An item's id. Repeat it for more."))],
    run: Annotated[int, typer.Option(help=_("The run that the entries are of."))] = 1,
    send_back: Annotated[str, typer.Option(metavar="REASON", help=_("Reopen the entries, and say why."))] = "",
    folder: WorkspaceOption = None,
) -> None:
    from app.manual import checking
    from app.testing.outcomes import find_test
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        test = find_test(workspace, number)
        chosen = checking.find_entries(workspace, test, item, run)
        if send_back:
            checking.send_back(workspace, worker, test, chosen, send_back)
        else:
            checking.confirm(workspace, test, chosen)
        summary = checking.check_summary(checking.entries_of(workspace, test))
    show({"summary": summary}, lambda: [summary])


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("Test a system that has no API."))
    group.command(help=_("Register a system that is operated by hand."))(add)
    group.command(help=_("Write a worksheet of what is still to be asked."))(export)
    group.command("import", help=_("Read a filled-in worksheet."))(import_filled)
    group.command(help=_("List a test's entries, and who checked them."))(entries)
    group.command(help=_("Confirm another operator's entries, or send entries back."))(check)
    program.add_typer(group, name="manual")
