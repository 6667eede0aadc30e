"""Noticing a clock that was set backwards. An air-gapped machine has no other time than its own."""

from datetime import UTC, datetime, timedelta
from typing import ClassVar

from app.record.records import Record
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.i18n import _
from engines.reporting.times import moment

TOLERANCE = timedelta(minutes=2)  # for putting right a clock that has drifted


class ClockNote(Record, frozen=True, kw_only=True):
    """Explains why the clock now reads earlier than it once did. Reports print it."""

    KIND: ClassVar[str] = "clock note"
    reason: str
    latest: datetime  # the time that it had reached


def unexplained_setback(workspace: Workspace, now: datetime | None = None) -> tuple[datetime, datetime] | None:
    """A time that the record had reached, and the earlier one that came after it."""
    note = workspace.latest(ClockNote)
    rows = workspace.query("SELECT time FROM audit WHERE id >= ? ORDER BY id", [note.entry if note else 0])
    times = [datetime.fromisoformat(time) for (time,) in rows] + ([now] if now else [])
    latest = datetime.min.replace(tzinfo=UTC)
    for time in times:
        if time + TOLERANCE < latest:
            return latest, time
        latest = max(latest, time)
    return None


def setback_message(setback: tuple[datetime, datetime]) -> str:
    return _("The clock was set back from {later} to {earlier}.", later=moment(setback[0]), earlier=moment(setback[1]))


def signing_time(workspace: Workspace) -> datetime:
    """The time for a signature. No user can give one."""
    now = datetime.now(UTC)
    if setback := unexplained_setback(workspace, now):
        advice = _("Put it right or, if it is right now, record an explanation.")
        raise InputError(f"{setback_message(setback)} {advice}")
    return now.astimezone().replace(microsecond=0)


def explain_setback(workspace: Workspace, reason: str) -> None:
    if not reason.strip():
        raise InputError(_("A reason is needed."))
    with workspace.change("explain the clock") as change:
        if not (setback := unexplained_setback(workspace, datetime.now(UTC))):
            raise InputError(_("The clock has not been set back."))
        change.add(ClockNote(reason=reason.strip(), latest=setback[0]))
