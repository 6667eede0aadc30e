"""Deviations, the readings relied on, and the evidence."""

from collections import defaultdict

from app.record.clock import ClockNote
from app.reports.readings import check_line, checks_of
from app.reports.results import Results
from app.reports.sections.conditions import numbers
from app.reports.subject import Subject
from engines.i18n import _
from engines.reporting.blocks import Block, Facts, Grid, Heading, Text
from engines.reporting.content import RESULTS_FILE
from engines.reporting.times import moment
from engines.standards.deviations import Deviation
from engines.standards.readings import readings_behind


def _with_reason(deviation: Deviation) -> str:
    reason = [_("Reason: {reason}", reason=deviation.reason)] * bool(deviation.reason)
    return "\n".join([deviation.message, *reason])


def deviations(subject: Subject) -> list[Block]:
    tests: dict[tuple[str, str], list[int]] = defaultdict(list)
    for test in subject.results.tests:
        for deviation in test.result.deviations:
            tests[_with_reason(deviation), deviation.clause].append(test.test)
        if not test.is_finished:
            decision = _(
                "Reported without a full result. Decided by {operator}: {reason}",
                operator=subject.basis.operator,
                reason=subject.request.despite_incomplete,
            )
            tests[decision, ""].append(test.test)
    rows = [["—", _with_reason(each), each.clause or "—"] for each in subject.results.plan_deviations]
    rows += [[numbers(its_tests), message, clause or "—"] for (message, clause), its_tests in tests.items()]
    table = Grid([_("Tests"), _("Deviation"), _("Clause")], rows, [2.2, 10.8, 3.8])
    return [Heading(_("Deviations from the standard method")), table if rows else Text(_("None."))]


def readings(subject: Subject) -> list[Block]:
    checks = checks_of(subject.workspace)
    relied_on = readings_behind([(test.result.task, list(test.result.metrics)) for test in subject.results.tests])
    rows = [
        [reading.clause, str(reading.text), f"{name} v{reading.version}\n{check_line(checks.get(name))}"]
        for name, reading in relied_on.items()
    ]
    return (
        [
            Heading(_("Readings of the standards")),
            Text(
                _("Where a standard's text is open or could not be read in full, the results rest on these readings.")
            ),
            Grid([_("Clause"), _("How it is read"), _("Entry and its check")], rows, [3, 10, 3.8]),
        ]
        if rows
        else []
    )


def evidence_rows(results: Results) -> list[tuple[str, str]]:
    return [(_("Evidence SHA-256"), results.evidence.sha256), (_("Evidence SM3"), results.evidence.sm3)]


def evidence(subject: Subject) -> list[Block]:
    results = subject.results
    first_entry = min(standing.test.entry for standing in subject.standings)
    clock_notes = [
        _(
            "Set back from {later} to {earlier}: {reason}",
            later=moment(note.value.latest),
            earlier=moment(note.time),
            reason=note.value.reason,
        )
        for note in subject.workspace.all(ClockNote)
        if note.entry > first_entry
    ]
    rows = [
        *evidence_rows(results),
        (_("Chain entries"), str(results.chain_length)),
        (_("Chain head"), results.chain_head),
        (_("The lab's clock"), "\n".join(clock_notes)),
    ]
    text = _(
        "The figures are attached, unrounded, as {file}. The lab keeps every response under its test's number, in a "
        "tamper-evident record. Its evidence archive has the digests below, and recomputes every figure on another "
        "machine. The test items are not in this report.",
        file=RESULTS_FILE,
    )
    return [Heading(_("Evidence")), Text(text), Facts(rows)]
