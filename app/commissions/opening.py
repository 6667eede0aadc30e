"""Opening and correcting a commission, and keeping the terms that are being edited."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime

from msgspec.structs import replace

from app.commissions.lookup import commission_by_id, commissions, current_plan
from app.commissions.operators import require_role
from app.commissions.records import Commission, Draft, PlannedTask, Terms
from app.record.records import Stored
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.i18n import _
from engines.standards.catalogue import find_task
from engines.standards.model_types import required_tasks

_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})\s*[日号]?|(\d{4})(\d\d)(\d\d)")


def today() -> date:
    return datetime.now(UTC).astimezone().date()


def parse_date(text: str) -> date | None:
    """The year comes first, since 01/02/2027 could be either of two days. Nothing is None."""
    if not (text := unicodedata.normalize("NFKC", text).strip()):
        return None
    if found := _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            return date(*(int(part) for part in found.groups() if part))
    raise InputError(_("“{text}” is not a date with the year first, such as 2027-01-31.", text=text[:60]))


def check_commission(commission: Commission) -> None:
    if not (commission.client.strip() and commission.item.strip()):
        raise InputError(_("A commission needs its client and the item under test."))
    if commission.received and commission.due and commission.due < commission.received:
        raise InputError(_("The due date is before the date of receipt."))


def proposed(task_id: str) -> PlannedTask:
    """With the draw and the runs that its standard asks for."""
    standard = find_task(task_id).standard
    return PlannedTask(task=task_id, sample=standard.min_items or None, by_ability=True, runs=standard.min_runs)


def with_model_type(terms: Terms, model_type: str, *, basic_only: bool) -> Terms:
    """Adds the tasks that the type requires. Of the others, those that have been given data stay."""
    required = required_tasks(model_type, basic_only=basic_only)
    kept = [planned for planned in terms.tasks if planned.data or planned.task in required]
    added = [proposed(task) for task in required if all(planned.task != task for planned in kept)]
    return replace(terms, model_type=model_type, basic_only=basic_only, tasks=(*kept, *added))


def with_standards_of(commission: Commission, terms: Terms) -> Commission:
    """A commission names every standard that its plan tests against."""
    used = (find_task(planned.task).standard.id for planned in terms.tasks)
    return replace(commission, standards=tuple(dict.fromkeys((*commission.standards, *used))))


def open_commission(workspace: Workspace, commission: Commission, terms: Terms | None = None) -> Stored[Commission]:
    """Without a number of the lab's own it gets the next, such as WT-2027-0001. `terms` become its first draft."""
    check_commission(commission)
    require_role(workspace, "tester")
    with workspace.change("open commission") as change:
        taken = {each.value.number.casefold() for each in commissions(workspace)}
        if commission.number.casefold() in taken:
            raise InputError(_("There is a commission “{number}” already.", number=commission.number))
        numbers = (f"WT-{today().year}-{count:04}" for count in range(1, len(taken) + 2))
        number = commission.number or next(number for number in numbers if number.casefold() not in taken)
        opened = change.add(replace(commission, number=number))
        if terms:
            change.add(Draft(terms=terms), opened.id)
        return opened


def correct_commission(workspace: Workspace, stored: Stored[Commission], details: Commission) -> Stored[Commission]:
    """Its number stays. So does its plan, since no detail here changes what is measured."""
    check_commission(details)
    details = replace(details, number=stored.value.number)
    if details != commission_by_id(workspace, stored.id).value:
        require_role(workspace, "tester")
        with workspace.change("correct commission") as change:
            change.add(details, stored.id)
    return commission_by_id(workspace, stored.id)


def working_terms(workspace: Workspace, commission: Stored[Commission]) -> Terms:
    """The latest draft, or the frozen terms if no draft has come since."""
    plan, draft = current_plan(workspace, commission), workspace.latest(Draft, commission.id)
    if draft and (not plan or draft.id > plan.id):
        return draft.value.terms
    return plan.value.terms if plan else Terms()


def save_draft(workspace: Workspace, commission: Stored[Commission], terms: Terms) -> None:
    require_role(workspace, "tester")
    with workspace.change("edit plan") as change:
        if terms != working_terms(workspace, commission):
            change.add(Draft(terms=terms), commission.id)


def same_commission(workspace: Workspace, details: Commission) -> Stored[Commission] | None:
    """The one that a plan file means: by its number or, if it gives none, by client, item and date of receipt."""

    def identity(each: Commission) -> object:
        return each.number.casefold() if details.number else (each.client, each.item, each.item_version, each.received)

    same = next((each for each in reversed(commissions(workspace)) if identity(each.value) == identity(details)), None)
    if same and (same.value.client, same.value.item) != (details.client, details.item):
        message = _(
            "Commission {number} is for another client or item. Give this one a number of its own.",
            number=same.value.number,
        )
        raise InputError(message)
    return same


def adopt(workspace: Workspace, details: Commission, terms: Terms | None = None) -> Stored[Commission]:
    """Opens a plan file's commission, or brings it up to date. `terms` become its draft."""
    if not (commission := same_commission(workspace, details)):
        return open_commission(workspace, details, terms)
    if terms:
        save_draft(workspace, commission, terms)
    return correct_commission(workspace, commission, details)
