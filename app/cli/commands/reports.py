"""Issuing and verifying reports."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.session import NEGATIVE_FINDING, WorkspaceOption, open_workspace, secret, show
from engines.errors import InputError
from engines.i18n import Language, _, current_language

PASSWORD_VARIABLE = "HENGJIAN_IDENTITY_PASSWORD"


def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help=_("Where to write the PDF."))],
    identity: Annotated[Path, typer.Option(metavar="FILE", help=_("The signer's PKCS#12 file."))],
    folder: WorkspaceOption = None,
    numbers: Annotated[
        list[int] | None, typer.Option("--test", help=_("A test to report; all if none is named."))
    ] = None,
    bilingual: Annotated[bool, typer.Option("--bilingual", help=_("In Chinese and English."))] = False,
) -> None:
    from app.reports.issuing import issue_report, save_report
    from app.testing.outcomes import find_test
    from app.testing.records import Test
    from app.work.worker import Worker
    from engines.reporting.identities import unlock_identity

    if out.exists():
        raise InputError(_("{path} exists already. Choose another name.", path=out))
    signer = unlock_identity(identity, secret(PASSWORD_VARIABLE, _("Password")))
    languages: list[Language] = ["zh", "en"] if bilingual else [current_language()]
    with open_workspace(folder) as workspace, Worker() as worker:
        tests = [find_test(workspace, number) for number in dict.fromkeys(numbers)] if numbers else workspace.all(Test)
        issued = issue_report(workspace, worker, tests, signer, languages).value
        save_report(workspace, issued, out)
    show(
        {"number": issued.number, "path": out, "sha256": issued.sha256},
        lambda: [_("Report {number}: {path}", number=issued.number, path=out)],
    )


def identity(
    lab: Annotated[str, typer.Option(help=_("The lab's name."))],
    name: Annotated[str, typer.Option(help=_("The signer's name."))],
    out: Annotated[Path, typer.Option(metavar="DIR", help=_("Where to write the files."))],
) -> None:
    from app.reports.identities import create_lab_identity

    identity_file, root = create_lab_identity(out, lab, name, secret(PASSWORD_VARIABLE, _("Password"), confirm=True))
    show(
        {"identity": identity_file, "root": root},
        lambda: [_("Keep {identity} private. Give {root} to those who verify.", identity=identity_file, root=root)],
    )


def verify(
    path: Annotated[Path, typer.Argument(help=_("A report or a workspace."))],
    trust: Annotated[
        list[Path] | None, typer.Option(metavar="ROOT.pem", help=_("A root certificate to trust."))
    ] = None,
) -> None:
    from app.reports import checking
    from engines.findings import all_passed, finding_lines

    findings = checking.verify(path, trust or [])
    is_verified = all_passed(findings)
    show({"ok": is_verified, "findings": findings}, lambda: finding_lines(findings))
    raise typer.Exit(0 if is_verified else NEGATIVE_FINDING)


def register(program: typer.Typer) -> None:
    program.command(help=_("Issue a signed report."))(report)
    program.command(help=_("Create a lab root and a signing identity."))(identity)
    program.command(help=_("Check a report, or a workspace's chain and evidence."))(verify)
