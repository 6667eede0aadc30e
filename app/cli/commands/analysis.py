"""Where a test's errors lie."""

from typing import Annotated

import typer

from app.cli.commands.tests import NumberArgument
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.i18n import _

LISTED_PAIRS = 20


def errors(
    number: NumberArgument,
    run: Annotated[int, typer.Option(help=_("Which of its runs."))] = 1,
    folder: WorkspaceOption = None,
) -> None:
    from app.testing.analysis import analyse, confused_pairs, errors_line
    from app.testing.outcomes import find_test

    with open_workspace(folder) as workspace:
        analysis = analyse(workspace, find_test(workspace, number), run)
    pairs = confused_pairs(analysis.confusion)[:LISTED_PAIRS] if analysis.confusion else []
    rows = [[true or _("(nothing)"), found or _("(nothing)"), str(count)] for true, found, count in pairs]
    table = columns([[_("True class"), _("Class given"), _("Count")], *rows]) if rows else []
    show(
        analysis, lambda: [*filter(None, [errors_line(analysis)]), *table] or [_("This test has no confused classes.")]
    )


def register(program: typer.Typer) -> None:
    program.command(help=_("Show a test's kinds of error and confused classes; as JSON, its curves too."))(errors)
