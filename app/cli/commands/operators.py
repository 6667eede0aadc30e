"""The lab's people and their roles."""

from typing import Annotated

import typer

from app.cli.session import WorkspaceOption, columns, open_workspace, show
from engines.errors import InputError
from engines.i18n import _

NameArgument = Annotated[str, typer.Argument(help=_("The operator's name."))]


def list_operators(folder: WorkspaceOption = None) -> None:
    from app.commissions.operators import operators, role_names

    with open_workspace(folder) as workspace:
        found = operators(workspace)
    show(found, lambda: columns([[operator.name, role_names(operator.roles)] for operator in found]))


def add(
    name: NameArgument,
    roles: Annotated[list[str], typer.Option("--role", help=_("tester, reviewer or approver; give it for each role."))],
    folder: WorkspaceOption = None,
) -> None:
    from app.commissions.operators import set_roles
    from app.commissions.records import ROLE_NAMES

    given = {role.strip().lower() for role in roles}
    if unknown := sorted(given - set(ROLE_NAMES)):
        raise InputError(_("A role is tester, reviewer or approver, not “{text}”.", text=unknown[0]))
    with open_workspace(folder, create=True) as workspace:
        set_roles(workspace, name, (role for role in ROLE_NAMES if role in given))
    list_operators(folder)


def remove(name: NameArgument, folder: WorkspaceOption = None) -> None:
    from app.commissions.operators import set_roles

    with open_workspace(folder) as workspace:
        set_roles(workspace, name, ())
    list_operators(folder)


def register(program: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help=_("The lab's operators and their roles."))
    group.command("list", help=_("List the operators."))(list_operators)
    group.command(help=_("Add an operator, or replace their roles."))(add)
    group.command(help=_("Take an operator off the list. What they did stays in the record."))(remove)
    program.add_typer(group, name="operators")
