"""One entry of the register, for people to read."""

from dataclasses import dataclass

from app.record.workspace import Workspace
from app.reports.issuing import void_because
from app.reports.records import KIND_NAMES
from app.reports.register import Entry, status_line
from app.reports.results import Results, results_of
from app.reports.sections.front import conclusion
from app.testing.outcomes import find_test, standing_of
from engines.findings import some
from engines.i18n import _
from engines.reporting.content import STEP_LABELS
from engines.reporting.times import moment


@dataclass(frozen=True)
class Details:
    entry: Entry
    results: Results
    test_ids: dict[int, int]  # by number
    facts: list[tuple[str, str]]
    caution: str
    is_void: bool


def details_of(workspace: Workspace, entry: Entry) -> Details:
    results, request = results_of(workspace, entry.draft.value), entry.request
    standings = {test.test: standing_of(workspace, find_test(workspace, test.test)) for test in results.tests}
    caution = void = void_because(workspace, entry.draft.value) if entry.next_step else ""
    if void:
        caution = _("The signatures on {number} are void. {cause}", number=entry.number, cause=void)
    elif entry.returned:
        reason = entry.returned.value.reason or _("It was prepared again.")
        caution = _("Returned by {operator}: {reason}", operator=entry.returned.operator, reason=reason)
    elif entry.status == "valid" and (
        changed := [each.test for each in results.tests if standings[each.test].result not in (None, each.result)]
    ):
        caution = _(
            "These tests' results have changed since it was issued: {numbers}. It may need amending.",
            numbers=some(changed),
        )
    facts = [
        (_(KIND_NAMES[request.kind]), f"{entry.number} · {status_line(entry.status, entry.changed_by)}"),
        (_("Concerns"), f"{request.original} {request.reason}".strip()),
        (_("Client"), results.commission.client if results.commission else ""),
        (_("Conclusion"), conclusion(results) if results.tests and request.kind != "amendment" else ""),
        *((_(STEP_LABELS[each.step]), f"{each.person.name} · {moment(each.time)}") for each in entry.signings),
        (_("Sealed copies"), "\n".join(f"{copy.name} {copy.note}".strip() for copy in entry.copies)),
    ]
    return Details(
        entry, results, {number: each.test.id for number, each in standings.items()}, facts, caution, bool(void)
    )
