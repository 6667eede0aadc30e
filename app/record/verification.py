"""Checking a workspace: its chain, the rows that the chain covers, and the evidence files."""

import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import Any

from app.record import chain
from app.record.clock import setback_message, unexplained_setback
from app.record.schema import CHAINED_TABLES
from app.record.workspace import DamagedRecord, Workspace
from engines.findings import Finding, some
from engines.i18n import _


class _RowsByEntry:
    """Walks a table once, beside the chain."""

    def __init__(self, connection: sqlite3.Connection, table: str) -> None:
        query = f"SELECT * FROM {table} WHERE entry IN (SELECT id FROM audit) ORDER BY entry, id"
        self._groups = groupby(connection.execute(query), key=lambda row: row[1])
        self._next = next(self._groups, None)

    def of(self, entry: int) -> Iterator[Any]:
        if self._next and self._next[0] == entry:
            yield from self._next[1]
            self._next = next(self._groups, None)


def _check_chain(connection: sqlite3.Connection) -> list[Finding]:
    tables = {table: _RowsByEntry(connection, table) for table in CHAINED_TABLES}
    broken, altered, previous, count = [], [], chain.FIRST_PREVIOUS, 0
    for number, time, operator, action, digest, link in connection.execute("SELECT * FROM audit ORDER BY id"):
        if link != chain.link(previous, number, time, operator, action, digest) or number != count + 1:
            broken.append(number)
        if digest != chain.digest_of((table, rows.of(number)) for table, rows in tables.items()):
            altered.append(number)
        previous, count = link, number
    for table in CHAINED_TABLES:
        strays = connection.execute(f"SELECT DISTINCT entry FROM {table} WHERE entry NOT IN (SELECT id FROM audit)")
        altered += [entry for (entry,) in strays]
    if broken or not count:
        whole = Finding("chain", False, _("The audit chain is broken at entry {entries}.", entries=some(broken or [1])))
    else:
        whole = Finding(
            "chain", True, _("The audit chain is whole. Entries: {count}; head: {head}", count=count, head=previous)
        )
    if altered:
        message = _("Rows were changed, added or removed at entry {entries}.", entries=some(sorted(set(altered))))
        return [whole, Finding("rows", False, message)]
    return [whole, Finding("rows", True, _("Every row matches its audit entry."))]


def _check_evidence(workspace: Workspace, hashes: list[str]) -> Finding:
    with ThreadPoolExecutor() as pool:
        intact = pool.map(workspace.evidence.is_intact, hashes)
        bad = [sha256 for sha256, is_intact in zip(hashes, intact, strict=True) if not is_intact]
    if bad:
        return Finding("evidence", False, _("Evidence files are changed or missing: {names}", names=some(bad)))
    return Finding("evidence", True, _("All evidence files match their hashes: {count}.", count=len(hashes)))


def _check_clock(workspace: Workspace) -> Finding:
    if setback := unexplained_setback(workspace):
        return Finding("clock", False, setback_message(setback))
    return Finding("clock", True, _("The clock was never set back without a recorded explanation."))


def require_sound_chain(workspace: Workspace) -> None:
    """A signature must not lend its weight to a record that has been tampered with."""
    with workspace.connection() as connection:
        connection.execute("BEGIN")
        if faults := [finding.message for finding in _check_chain(connection) if not finding.passed]:
            raise DamagedRecord(" ".join(faults))


def verify_workspace(folder: Path) -> list[Finding]:
    try:
        with Workspace(folder, operator="", create=False) as workspace, workspace.connection() as connection:
            connection.execute("BEGIN")  # One view, even while a run is writing.
            # Queries read through indexes, which the chain does not cover.
            if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            hashes = [sha256 for (sha256,) in connection.execute("SELECT sha256 FROM evidence")]
            findings = _check_chain(connection)
            is_sound = all(finding.passed for finding in findings)  # Else its times may not even be times.
            return [*findings, _check_evidence(workspace, hashes), *([_check_clock(workspace)] if is_sound else [])]
    except DamagedRecord as error:
        return [Finding("database", False, str(error))]
