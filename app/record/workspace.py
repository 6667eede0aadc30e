"""A workspace: one folder with the database and the evidence files."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import msgspec

from app.record import schema
from app.record.change import Change
from app.record.records import R, Stored
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import _

DATABASE = "record.sqlite"
BUSY_SECONDS = 60


class DamagedRecord(InputError):
    """The database cannot be read or written."""


class Workspace:
    """Any thread may read. Changes pass one at a time through `change`, also between processes."""

    def __init__(self, folder: Path, operator: str, *, create: bool = True) -> None:
        self.folder, self.operator = folder.absolute(), operator
        self.evidence = EvidenceStore(self.folder / "evidence")
        self._idle: list[sqlite3.Connection] = []
        self._writing = threading.Lock()
        if not (self.folder / DATABASE).exists():
            if not create:
                raise InputError(_("{path}: this is not a workspace.", path=folder))
            self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._check_format(create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _check_format(self, create: bool) -> None:
        if create and not self.query("SELECT 1 FROM sqlite_schema"):
            self.query("PRAGMA journal_mode = WAL")
            with self._transaction() as connection:
                if not connection.execute("SELECT 1 FROM sqlite_schema").fetchall():  # Another process may have won.
                    for statement in schema.STATEMENTS:
                        connection.execute(statement)
                    Change(connection, self.operator, "create workspace").seal()
        if self.query("PRAGMA application_id") != [(schema.APPLICATION_ID,)]:
            raise InputError(_("{path}: this is not a workspace.", path=self.folder))
        if self.query("PRAGMA user_version")[0][0] > schema.VERSION:
            raise InputError(_("{path}: a newer Hengjian made this workspace. Upgrade to open it.", path=self.folder))

    def _connect(self) -> sqlite3.Connection:
        path = self.folder / DATABASE
        # On read-only media SQLite cannot make its side files, and needs to be told that nothing will change.
        is_frozen = not os.access(self.folder, os.W_OK) and not path.with_name(f"{DATABASE}-wal").exists()
        uri = path.as_uri() + "?immutable=1" * is_frozen
        connection = sqlite3.connect(uri, BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF"
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            message = _("{path}: the record cannot be read or written ({cause}).", path=self.folder, cause=error)
            raise DamagedRecord(message) from error

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def change(self, action: str) -> Iterator[Change]:
        """The only way to write. When the block ends, all of it is on disk with its audit entry, or none of it is.

        No one else can write meanwhile, so what is read inside the block stays true.
        """
        with self._transaction() as connection:
            change = Change(connection, self.operator, action)
            yield change
            change.seal()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def _records(self, shape: type[R], condition: str, *parameters: object) -> list[Stored[R]]:
        rows = self.query(
            "SELECT records.id, parent, entry, time, operator, body FROM records JOIN audit ON audit.id = entry "
            f"WHERE kind = ? {condition}",
            (shape.KIND, *parameters),
        )
        return [
            Stored(
                record_id, parent, entry, datetime.fromisoformat(time), operator, msgspec.json.decode(body, type=shape)
            )
            for record_id, parent, entry, time, operator, body in rows
        ]

    def all(self, shape: type[R], parent: int | None = None) -> list[Stored[R]]:
        """Oldest first; with a parent, only its own."""
        if parent is None:
            return self._records(shape, "ORDER BY records.id")
        return self._records(shape, "AND parent = ? ORDER BY records.id", parent)

    def latest(self, shape: type[R], parent: int | None = None) -> Stored[R] | None:
        return next(iter(self._records(shape, "AND parent IS ? ORDER BY records.id DESC LIMIT 1", parent)), None)

    def get(self, shape: type[R], record_id: int) -> Stored[R]:
        (stored,) = self._records(shape, "AND records.id = ?", record_id)
        return stored

    def chain_head(self) -> tuple[int, str]:
        number, head = self.query("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1")[0]
        return number, head
