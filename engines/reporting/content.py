"""A document as the renderer takes it."""

from typing import Literal

from msgspec import Struct

from engines.findings import Finding
from engines.i18n import N_, Language
from engines.reporting.blocks import Block

Step = Literal["prepare", "review", "approve"]
STEPS: tuple[Step, ...] = ("prepare", "review", "approve")
STEP_LABELS: dict[Step, str] = {"prepare": N_("Prepared by"), "review": N_("Reviewed by"), "approve": N_("Approved by")}

# The names of the signature fields, by which a verifier knows who did what.
STEP_FIELDS: dict[Step, str] = {"prepare": "Prepared", "review": "Reviewed", "approve": "Approved"}
REGISTER_FIELD = "Exported"

RESULTS_FILE, REGISTER_FILE = "results.json", "register.json"


class Letterhead(Struct, frozen=True):
    """Pictures are PNG."""

    lab: str = ""
    logo: bytes = b""
    marks: tuple[bytes, ...] = ()


class Part(Struct, frozen=True):
    """Its headings are numbered from 1."""

    blocks: list[Block]
    bookmark: str = ""  # above its own, where a document has a part for each language


class Document(Struct, frozen=True, kw_only=True):
    number: str
    title: str
    languages: tuple[Language, ...]
    letterhead: Letterhead
    parts: list[Part]
    attachments: dict[str, bytes]  # JSON files
    fields: tuple[str, ...] = tuple(STEP_FIELDS.values())
    is_sample: bool = False
    is_one_page: bool = False


class Checked(Struct, frozen=True):
    """A document after verification."""

    findings: list[Finding]
    sha256: str  # of the file as far as it was signed
    attachments: dict[str, bytes] = {}  # as they were signed; none if the signed bytes have changed
