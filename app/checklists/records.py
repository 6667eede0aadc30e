"""What the record keeps about checklists. What a run shows is recomputed from its answers."""

from typing import ClassVar, Literal

from app.record.records import Record

Judgement = Literal["met", "unmet", "not-applicable"]


class Attestation(Record, frozen=True, kw_only=True):
    """An operator's judgement of one line of its parent test's checklist. The latest for a line stands."""

    KIND: ClassVar[str] = "attestation"
    line: str  # clause and letter: 6.1.4c
    judgement: Judgement
    note: str = ""
    file_name: str = ""
    file_sha256: str = ""
