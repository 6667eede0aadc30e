"""The commissions in a workspace."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.commands.evaluate import GoAheadOption
from app.cli.commands.plans import OutOption, write_plan
from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.errors import InputError
from engines.i18n import _

if TYPE_CHECKING:
    from app.commissions.records import Plan
    from app.record.records import Stored
    from app.record.workspace import Workspace

NumberArgument = Annotated[str, typer.Argument(help=_("The commission's number."))]


def _frozen_plan(workspace: "Workspace", number: str) -> "Stored[Plan]":
    from app.commissions.lookup import current_plan, find_commission

    if not (plan := current_plan(workspace, find_commission(workspace, number))):
        raise InputError(_("Commission {number} has no frozen plan yet.", number=number))
    return plan


def list_commissions(folder: WorkspaceOption = None) -> None:
    from msgspec.structs import asdict

    from app.commissions.lookup import commissions, current_plan

    with open_workspace(folder) as workspace:
        plans = [(each.value, current_plan(workspace, each)) for each in commissions(workspace)]
    found = [(commission, plan.value.version if plan else None) for commission, plan in plans]
    show(
        [{**asdict(commission), "version": version} for commission, version in found],
        lambda: columns(
            [
                [each.number, each.client, each.item, _("Version {number}", number=version) if version else _("Draft")]
                for each, version in found
            ]
        ),
    )


def show_one(number: NumberArgument, folder: WorkspaceOption = None) -> None:
    from app.cli.plans import show_plan

    with open_workspace(folder) as workspace:
        show_plan(workspace, _frozen_plan(workspace, number), stored=True)


def run(number: NumberArgument, folder: WorkspaceOption = None, go_ahead: GoAheadOption = "") -> None:
    from app.cli.plans import run_and_show
    from app.work.worker import Worker

    with open_workspace(folder) as workspace, Worker() as worker:
        run_and_show(workspace, worker, _frozen_plan(workspace, number), go_ahead)


def export(number: NumberArgument, out: OutOption, folder: WorkspaceOption = None) -> None:
    from app.commissions.lookup import find_commission
    from app.commissions.opening import working_terms
    from app.commissions.plan_export import plan_text

    with open_workspace(folder) as workspace:
        commission = find_commission(workspace, number)
        write_plan(out, plan_text(commission.value, working_terms(workspace, commission)))


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("The commissions in a workspace."))
    group.command("list", help=_("List the commissions."))(list_commissions)
    group.command("show", help=_("Show a commission's tests, verdicts and deviations."))(show_one)
    group.command(help=_("Run or resume a commission's frozen plan."))(run)
    group.command(help=_("Write a commission's plan as a file."))(export)
    program.add_typer(group, name="commissions")
