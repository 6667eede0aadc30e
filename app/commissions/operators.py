"""The lab's people and what each may do. A name is stated, not proven: only a report's signatures prove one."""

from collections.abc import Iterable

from app.commissions.records import ROLE_NAMES, Operator, Role
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.i18n import _


def operators(workspace: Workspace) -> list[Operator]:
    latest = {stored.value.name.casefold(): stored.value for stored in workspace.all(Operator)}
    return [operator for operator in latest.values() if operator.roles]


def roles_of(workspace: Workspace, name: str) -> tuple[Role, ...]:
    return next((each.roles for each in operators(workspace) if each.name.casefold() == name.casefold()), ())


def role_names(roles: Iterable[Role]) -> str:
    return ", ".join(_(ROLE_NAMES[role]) for role in roles)


def set_roles(workspace: Workspace, name: str, roles: Iterable[Role]) -> Operator:
    """With no roles, the person is taken off the list."""
    name, given = " ".join(name.split()), set(roles)
    if not name:
        raise InputError(_("An operator needs a name."))
    operator = Operator(name=name, roles=tuple(role for role in ROLE_NAMES if role in given))
    with workspace.change("set roles") as change:
        if not given and not roles_of(workspace, name):
            raise InputError(_("“{name}” is not a listed operator. A new one needs a role.", name=name))
        if operator not in operators(workspace):
            change.add(operator)
    return operator


def require_role(workspace: Workspace, role: Role, name: str = "") -> None:
    """Of the workspace's operator, unless another is named. Until the lab lists its people, anyone may act."""
    name = name or workspace.operator
    if operators(workspace) and role not in roles_of(workspace, name):
        message = _("{name} does not have the role “{role}” in this workspace.", name=name, role=_(ROLE_NAMES[role]))
        raise InputError(message)
