"""Where the work in a workspace stands."""

import typer

from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.i18n import _


def status(folder: WorkspaceOption = None) -> None:
    from app.overview.stages import Work, overview

    def lines(work: Work) -> list[str]:
        rows = [["✓" if stage.is_done else "·", stage.name, stage.summary] for stage in work.stages]
        return [work.title, *columns(rows), *([f"→ {work.next_stage.advice}"] if work.next_stage else []), ""]

    with open_workspace(folder) as workspace:
        found = overview(workspace)
    show(
        [
            {
                "title": work.title,
                "stages": [{"name": each.name, "done": each.is_done, "summary": each.summary} for each in work.stages],
                "next": work.next_stage and work.next_stage.advice,
            }
            for work in found
        ],
        lambda: [line for work in found for line in lines(work)],
    )


def register(program: typer.Typer) -> None:
    program.command(help=_("Show what is done, and what to do next."))(status)
