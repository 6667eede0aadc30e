"""The record that a build of the software gave the known answers (ISO/IEC 17025 7.11.2)."""

from typing import ClassVar

from app.record.records import Record
from engines.environment import Environment
from engines.findings import Finding


class Validation(Record, frozen=True, kw_only=True):
    KIND: ClassVar[str] = "validation"
    build: str  # the digest of the program's files and of its libraries' versions
    environment: Environment
    vectors: tuple[str, ...]
    metrics: tuple[str, ...]  # those that the vectors cover
    findings: list[Finding]
