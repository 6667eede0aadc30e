"""The audit chain's hashes. docs/record.md states them for anyone who checks a workspace with other tools."""

import hashlib
from collections.abc import Iterable, Sequence

import msgspec

FIRST_PREVIOUS = "0" * 64


def digest_of(tables: Iterable[tuple[str, Iterable[Sequence[object]]]]) -> str:
    """Of the rows that one entry added."""
    digest = hashlib.sha256()
    for table, rows in tables:
        for row in rows:
            digest.update(msgspec.json.encode([table, *row]))
    return digest.hexdigest()


def link(previous: str, number: int, time: str, operator: str, action: str, digest: str) -> str:
    return hashlib.sha256(msgspec.json.encode([previous, number, time, operator, action, digest])).hexdigest()
