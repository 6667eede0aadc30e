"""What the record keeps about the lab, its signatories and its reports."""

from datetime import datetime
from typing import ClassVar, Literal

from msgspec import Struct

from app.record.records import Record
from engines.i18n import N_, Language, current_language
from engines.reporting.content import Step
from engines.reporting.identities import Person
from engines.standards.readings import is_within

Kind = Literal["report", "certificate", "amendment", "replacement", "withdrawal"]
KIND_NAMES: dict[Kind, str] = {
    "report": N_("Test report"),
    "certificate": N_("Certificate of results"),
    "amendment": N_("Amendment"),
    "replacement": N_("Replacement report"),
    "withdrawal": N_("Notice of withdrawal"),
}


class Lab(Record, frozen=True, kw_only=True):
    """What the lab puts on its documents. The latest stands. Pictures are evidence files."""

    KIND: ClassVar[str] = "lab"
    name: str = ""
    english_name: str = ""
    address: str = ""
    contact: str = ""
    accreditation: str = ""  # its certificates' numbers
    scope: tuple[str, ...] = ()  # the standards, clauses and tasks for which it is accredited
    prefix: str = "HJ"
    statement: str = ""  # added to the standing ones
    logo: str = ""
    marks: tuple[str, ...] = ()
    seal: str = ""

    @property
    def shown_name(self) -> str:
        return self.english_name if self.english_name and current_language() == "en" else self.name

    def covers(self, task_id: str) -> bool | None:
        """None for a lab that claims no accreditation."""
        if not (self.scope or self.marks or self.accreditation):
            return None
        return any(is_within(task_id, part) for part in self.scope)


class LabRoot(Record, frozen=True, kw_only=True):
    """The certificate that vouches for the lab's people. Its key is never in the workspace."""

    KIND: ClassVar[str] = "lab root"
    name: str
    pem: str
    file: str = ""  # where its key was saved, if the lab has it


class Signatory(Record, frozen=True, kw_only=True):
    """Someone who may sign, and where their key was last seen. The latest record of a key stands."""

    KIND: ClassVar[str] = "signatory"
    person: Person
    file: str  # a PKCS#12 file, or a token's PKCS#11 library
    token: str = ""
    key_label: str = ""
    is_retired: bool = False


class Request(Struct, frozen=True, kw_only=True):
    """What a document is to be."""

    kind: Kind = "report"
    tests: tuple[int, ...] = ()  # their records' ids
    languages: tuple[Language, ...] = ("zh",)
    original: str = ""  # the number of the report that it certifies, amends, replaces or withdraws
    reason: str = ""  # for amending, replacing or withdrawing
    remarks: str = ""
    despite_incomplete: str = ""  # the reason for reporting tests that have no full result
    is_sample: bool = False


class Basis(Struct, frozen=True, kw_only=True):
    """What a document takes from the moment of its preparation."""

    number: str
    operator: str
    chain_length: int
    chain_head: str
    validation: int | None


class Draft(Record, frozen=True, kw_only=True):
    """A prepared document. Its signings, its return and its issue are its children."""

    KIND: ClassVar[str] = "report draft"
    request: Request
    basis: Basis
    content: str  # the digest of all that it says
    results: str  # the evidence file that is attached to it
    manifest: str  # the evidence file that lists its evidence
    unsigned_length: int  # The signed file begins with the unsigned one.


class Signing(Record, frozen=True, kw_only=True):
    KIND: ClassVar[str] = "signing"
    step: Step
    person: Person
    time: datetime
    sha256: str  # of the file after this signature


class Returned(Record, frozen=True, kw_only=True):
    """Its parent draft will not be issued, and its number is free again."""

    KIND: ClassVar[str] = "report returned"
    reason: str


class SealedCopy(Record, frozen=True, kw_only=True):
    """A copy of its parent document that the lab's own system has sealed. Hengjian does not check that seal."""

    KIND: ClassVar[str] = "sealed copy"
    name: str
    sha256: str
    note: str


class ReadingCheck(Record, frozen=True, kw_only=True):
    """The lab's comparison of a reading with its own copy of the standard. The latest for a version stands."""

    KIND: ClassVar[str] = "reading check"
    reading: str
    version: int
    copy: str  # which copy of the standard
    difference: str = ""  # what that copy says instead; empty if it confirms the reading
