"""The self-check, backups and the clock."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.reporting import OutOption, new_file, show_findings
from app.cli.session import WorkspaceOption, open_workspace, session, show
from engines.i18n import _


def selfcheck(folder: WorkspaceOption = None) -> None:
    from app.validation.checking import record_self_check, self_check
    from app.work.worker import Worker

    with Worker() as worker:
        if folder or session.workspace:
            with open_workspace(folder, create=True) as workspace:
                validation = record_self_check(workspace, worker).value
        else:
            validation = self_check(worker)
    facts = {"build": validation.build, "environment": validation.environment, "metrics": validation.metrics}
    show_findings(validation.findings, _("Build {digest}", digest=validation.build), **facts)


def backup(out: OutOption, folder: WorkspaceOption = None) -> None:
    from app.record.backup import back_up

    with open_workspace(folder) as workspace:
        findings = back_up(workspace, new_file(out))
    show_findings(findings, _("Saved: {path}. It holds the secret test items.", path=out), path=out)


def restore(
    file: Annotated[Path, typer.Argument(help=_("A backup"))],
    folder: Annotated[Path, typer.Option("--workspace", metavar="DIR", help=_("A new or empty folder"))],
) -> None:
    from app.record import backup as backups

    show_findings(backups.restore(file, folder), _("Restored to {path}.", path=folder), path=folder)


def clock(
    reason: Annotated[str, typer.Option(help=_("Why the clock was set back"))], folder: WorkspaceOption = None
) -> None:
    from app.record.clock import explain_setback

    with open_workspace(folder) as workspace:
        explain_setback(workspace, reason)
    show({"reason": reason}, lambda: [_("The explanation is recorded, and reports will print it.")])


def register(program: typer.Typer) -> None:
    program.command(help=_("Validate this installation against known answers."))(selfcheck)
    program.command(help=_("Copy a workspace into one file."))(backup)
    program.command(help=_("Make a workspace from a backup, and verify it."))(restore)
    program.command(help=_("Explain a clock that was set back, so that signing can go on."))(clock)
