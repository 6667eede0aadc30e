"""The lab's checks of the readings against its own copies of the standards."""

from app.record.records import Stored
from app.record.workspace import Workspace
from app.reports.records import ReadingCheck
from engines.errors import InputError
from engines.i18n import _
from engines.reporting.times import day
from engines.standards.readings import all_readings


def checks_of(workspace: Workspace) -> dict[str, Stored[ReadingCheck]]:
    """A check lapses when its reading gets a new version."""
    versions = {name: reading.version for name, reading in all_readings().items()}
    checks = workspace.all(ReadingCheck)
    return {each.value.reading: each for each in checks if versions.get(each.value.reading) == each.value.version}


def check_line(check: Stored[ReadingCheck] | None) -> str:
    if not check:
        return _("Not checked by the lab")
    facts = {"operator": check.operator, "date": day(check.time), "copy": check.value.copy}
    if check.value.difference:
        return _(
            "{operator} found on {date} that {copy} differs: {difference}", difference=check.value.difference, **facts
        )
    return _("Confirmed by {operator} on {date} against {copy}", **facts)


def check_reading(workspace: Workspace, name: str, copy: str, difference: str = "") -> Stored[ReadingCheck]:
    name = name.strip().upper()
    if name not in all_readings():
        raise InputError(_("There is no reading “{name}”. `hengjian readings` lists them.", name=name))
    if not copy.strip():
        raise InputError(_("Say which copy of the standard you compared it with."))
    check = ReadingCheck(
        reading=name, version=all_readings()[name].version, copy=copy.strip(), difference=difference.strip()
    )
    with workspace.change("check reading") as change:
        return change.add(check)
