"""The first pages: cover, statements and the signed summary."""

from app.reports.records import KIND_NAMES
from app.reports.results import Conclusion, Results
from app.reports.subject import Subject
from engines.evaluation.description import Facts as Rows
from engines.i18n import _
from engines.reporting.blocks import Block, Contents, Cover, Facts, Text, Title
from engines.reporting.times import day
from engines.standards.catalogue import find_task
from engines.standards.decisions import DECISION_NAMES, RULE_NAMES

TASKS_NAMED = 12


def title(subject: Subject) -> str:
    return _(KIND_NAMES["report" if subject.request.kind == "replacement" else subject.request.kind])


def sample_notice(subject: Subject) -> str:
    is_sample = subject.request.is_sample
    return _("Sample report, signed by throwaway identities. It is evidence of nothing.") if is_sample else ""


def _models(results: Results) -> str:
    return ", ".join(dict.fromkeys(test.model for test in results.tests))


def item_name(results: Results) -> str:
    commission = results.commission
    return f"{commission.item} {commission.item_version}".strip() if commission else _models(results)


def standards(results: Results, *, titled: bool) -> str:
    found = {each.id: each for each in (find_task(test.result.task).standard for test in results.tests)}.values()
    if titled:
        return "\n".join(f"{each.designation} {each.title}" for each in found)
    return ", ".join(each.designation for each in found)


def _test_dates(subject: Subject) -> str:
    times = [launch.time for launches in subject.launches.values() for launch in launches]
    for standing in subject.standings:
        times += [stored.time for stored in (standing.outcome, standing.opinion) if stored]
    return " – ".join(dict.fromkeys([day(min(times)), day(max(times))])) if times else ""


def cover(subject: Subject) -> Cover:
    results, lab = subject.results, subject.lab
    rows = [
        (_("Item under test"), item_name(results)),
        (_("Client"), results.commission.client if results.commission else ""),
        (_("Test basis"), standards(results, titled=False)),
        (_("Dates of testing"), _test_dates(subject)),
    ]
    if subject.request.kind == "replacement":
        rows.append((_("Replaces"), results.original))
    foot = "\n".join(filter(None, (lab.address, lab.contact)))
    return Cover(title(subject), rows, foot, sample_notice(subject))


def statements(subject: Subject) -> list[Block]:
    lines = [
        _("The results apply only to the item that this report identifies, on the data and by the methods it states."),
        _("The report is the PDF file with its three digital signatures. A changed file, or a draft, is not a report."),
        _("No part of it may be reproduced without the rest, unless the lab agrees in writing."),
        _("The client answers for what the client supplied, which can affect the validity of the results."),
        _(
            "Times are those of the lab's own clock, with no trusted timestamp. A picture of a seal is not an "
            "electronic seal."
        ),
        _("To check the file offline, with the lab's root certificate: hengjian verify FILE --trust ROOT.pem"),
        *filter(None, map(str.strip, subject.lab.statement.splitlines())),
    ]
    lab = subject.lab
    details = [
        (_("Lab"), lab.shown_name),
        (_("Address"), lab.address),
        (_("Contact details"), lab.contact),
        (_("Accreditation"), lab.accreditation),
    ]
    numbered = [Text(f"{number}. {line}") for number, line in enumerate(lines, 1)]
    return [Title(_("Statements")), *numbered, Facts(details), Title(_("Contents"), opens_page=False), Contents()]


def _conclusion_line(conclusion: Conclusion) -> str:
    total = sum(conclusion.counts.values())
    if conclusion.decision == "pass":
        return _("{model} conforms: it meets every agreed limit ({count}).", model=conclusion.model, count=total)
    counts = " · ".join(
        f"{_(name)} {conclusion.counts[each]}" for each, name in DECISION_NAMES.items() if each in conclusion.counts
    )
    if conclusion.decision == "fail":
        return _("{model} fails the agreed limits ({counts}).", model=conclusion.model, counts=counts)
    return _("For {model}, no conclusion can be drawn ({counts}).", model=conclusion.model, counts=counts)


def conclusion(results: Results) -> str:
    lines = [*map(_conclusion_line, results.conclusions)] or [
        _("The results are as stated. No limit was agreed and the standards set none, so no verdict is given.")
    ]
    if results.has_deviations:
        lines.append(_("There are deviations from the standard method, which the report lists."))
    if count := sum(not test.is_finished for test in results.tests):
        lines.append(_("Tests with no full result: {count}.", count=count))
    return "\n".join(lines)


def flag_notes(results: Results) -> list[str]:
    meanings = {
        "*": _("Outside the lab's accredited scope."),
        "†": _("The client supplied the data."),
        "‡": _("The data is synthetic."),
    }
    return [f"{flag} {text}" for flag, text in meanings.items() if any(flag in test.flags for test in results.tests)]


def client_rows(results: Results) -> Rows:
    commission = results.commission
    if not commission:
        return [(_("Client"), _("None: the lab's own tests"))] if results.tests else []
    return [
        (_("Client"), "\n".join(filter(None, (commission.client, commission.contact)))),
        (_("Commission no."), commission.number),
    ]


def original_rows(subject: Subject) -> Rows:
    original, kind = subject.original, subject.request.kind
    if not (original and original.issued):
        return []
    names = {"replacement": _("Replaces"), "amendment": _("Amends"), "withdrawal": _("Withdraws")}
    line = _("{number}, issued {date}", number=original.number, date=day(original.issued))
    return [
        (names.get(kind, _("Full report")), f"{line}\nSHA-256 {original.sha256}"),
        (_("Reason"), subject.request.reason),
    ]


def summary(subject: Subject) -> list[Block]:
    results, commission = subject.results, subject.results.commission
    tasks = list(dict.fromkeys(f"{find_task(test.result.task).name}{test.flags}" for test in results.tests))
    more = [_("and {count} more", count=len(tasks) - TASKS_NAMED)] * (len(tasks) > TASKS_NAMED)
    rows = [
        *original_rows(subject),
        *client_rows(results),
        (_("Item under test"), item_name(results)),
        (_("Models tested"), _models(results) if commission else ""),
        (_("Date received"), str(commission.received or "") if commission else ""),
        (_("Dates of testing"), _test_dates(subject)),
        (_("Place of testing"), (commission.place if commission else "") or subject.lab.address),
        (_("Test basis"), standards(results, titled=True)),
        (_("Tasks tested"), _("; ").join([*tasks[:TASKS_NAMED], *more])),
        (_("Decision rule"), _(RULE_NAMES[results.decision_rule]) if results.conclusions else ""),
        (_("Conclusion"), conclusion(results)),
        (
            _("Remarks"),
            "\n".join(filter(None, (sample_notice(subject), subject.request.remarks, *flag_notes(results)))),
        ),
    ]
    return [Title(_("Summary of the test")), Facts(rows, strong=len(rows) - 2)]
