"""The register: every document that was prepared, how far it has come, and whether it still stands."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar

from app.record.records import Record, Stored
from app.record.workspace import Workspace
from app.reports.records import Draft, Kind, Request, Returned, SealedCopy, Signing
from engines.errors import InputError
from engines.i18n import N_, _
from engines.reporting.content import STEPS, Step

Status = Literal["in_review", "in_approval", "returned", "valid", "amended", "superseded", "withdrawn"]
STATUS_NAMES: dict[Status, str] = {
    "in_review": N_("Awaiting review"),
    "in_approval": N_("Awaiting approval"),
    "returned": N_("Returned"),
    "valid": N_("In force"),
    "amended": N_("Amended"),
    "superseded": N_("Superseded"),
    "withdrawn": N_("Withdrawn"),
}
_EFFECTS: dict[Kind, Status] = {"withdrawal": "withdrawn", "replacement": "superseded", "amendment": "amended"}

R = TypeVar("R", bound=Record)


@dataclass
class Entry:
    draft: Stored[Draft]
    signings: list[Signing]
    returned: Stored[Returned] | None
    copies: list[SealedCopy]
    status: Status = "valid"
    changed_by: list[str] = field(default_factory=list)  # the documents that gave it its status

    @property
    def number(self) -> str:
        return self.draft.value.basis.number

    @property
    def request(self) -> Request:
        return self.draft.value.request

    @property
    def sha256(self) -> str:
        return self.signings[-1].sha256

    @property
    def issued(self) -> datetime | None:
        return self.signings[-1].time if len(self.signings) == len(STEPS) else None

    @property
    def can_be_withdrawn(self) -> bool:
        return self.status in ("valid", "amended") and self.request.kind != "withdrawal"

    @property
    def can_be_changed(self) -> bool:
        """By an amendment or a replacement."""
        return self.can_be_withdrawn and self.request.kind in ("report", "replacement")

    @property
    def next_step(self) -> Step | None:
        return None if self.issued or self.returned else STEPS[len(self.signings)]


def _by_parent(workspace: Workspace, shape: type[R]) -> dict[int | None, list[Stored[R]]]:
    found = defaultdict(list)
    for stored in workspace.all(shape):
        found[stored.parent].append(stored)
    return found


def entries(workspace: Workspace) -> list[Entry]:
    """Oldest first. Returned drafts are among them, and may share their number with a later one."""
    drafts = workspace.all(Draft)
    signings, returns, copies = (
        _by_parent(workspace, Signing),
        _by_parent(workspace, Returned),
        _by_parent(workspace, SealedCopy),
    )
    found = [
        Entry(
            draft,
            [each.value for each in signings[draft.id]],
            next(iter(returns[draft.id]), None),
            [each.value for each in copies[draft.id]],
        )
        for draft in drafts
    ]
    followers = defaultdict(list)
    withdrawn = {entry.request.original for entry in found if entry.issued and entry.request.kind == "withdrawal"}
    for entry in found:
        if entry.issued and not (entry.request.kind == "amendment" and entry.number in withdrawn):
            followers[entry.request.original].append(entry)
    for entry in found:
        if not entry.issued:
            entry.status = (
                "returned" if entry.returned else "in_review" if entry.next_step == "review" else "in_approval"
            )
            continue
        later = followers[entry.number]
        if entry.request.kind in ("certificate", "amendment"):  # These fall with their report.
            siblings = followers[entry.request.original]
            is_certificate = entry.request.kind == "certificate"
            later = later + [each for each in siblings if is_certificate or each.request.kind != "amendment"]
        for kind, status in _EFFECTS.items():
            if numbers := [each.number for each in later if each.request.kind == kind]:
                entry.status, entry.changed_by = status, numbers
                break
    return found


def find_entry(workspace: Workspace, number: str) -> Entry:
    wanted = number.strip().casefold()
    for entry in reversed(entries(workspace)):
        if entry.number.casefold() == wanted:
            return entry
    raise InputError(_("{path}: there is no report “{number}”.", path=workspace.folder, number=number))


def issued_entry(workspace: Workspace, number: str) -> Entry:
    entry = find_entry(workspace, number)
    if not entry.issued:
        raise InputError(_("{number} has not been issued.", number=entry.number))
    return entry


def free_number(taken: list[Entry], prefix: str, year: int) -> str:
    """The lowest that is free, so that a returned draft leaves no gap."""
    used = {entry.number.casefold() for entry in taken if not entry.returned}
    numbers = (f"{prefix}-{year}-{serial:04}" for serial in itertools.count(1))
    return next(number for number in numbers if number.casefold() not in used)


def status_line(status: Status, changed_by: list[str]) -> str:
    return f"{_(STATUS_NAMES[status])} ({', '.join(changed_by)})" if changed_by else _(STATUS_NAMES[status])
