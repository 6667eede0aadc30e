"""Checking a signed document, offline."""

import hashlib
import io
import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from typing import Any

from asn1crypto.x509 import Certificate
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko.sign.validation.status import SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from engines.files import read_bytes
from engines.findings import Finding, either
from engines.i18n import _
from engines.reporting.content import REGISTER_FIELD, STEP_FIELDS, STEP_LABELS, Checked
from engines.reporting.envelope import is_untouched
from engines.reporting.identities import Person, person_of, read_certificates
from engines.reporting.times import moment

for _library in ("pyhanko", "pyhanko_certvalidator"):  # They log a traceback for each negative finding.
    logging.getLogger(_library).setLevel(logging.CRITICAL)


MAY_SIGN = KeyUsageConstraints(key_usage={"non_repudiation", "digital_signature"})  # either will do


def _is_envelope_untouched(pdf: bytes, signature: Any) -> bool:
    _start, gap_start, gap_end, _length = signature.sig_object["/ByteRange"]
    return is_untouched(pdf[gap_start:gap_end], signature.sig_object["/Prop_Build"]["/App"]["/REx"])


def _attachments(reader: PdfFileReader) -> dict[str, bytes]:
    names = reader.root["/Names"]["/EmbeddedFiles"]["/Names"] if "/Names" in reader.root else []
    return {str(names[place]): names[place + 1]["/EF"]["/F"].data for place in range(0, len(names), 2)}


def attachments_of(pdf: bytes) -> dict[str, bytes]:
    """Unverified."""
    return _attachments(PdfFileReader(io.BytesIO(pdf)))


def _page_contents(reader: PdfFileReader) -> list[Any]:
    pages = [page.get_object() for page in reader.root["/Pages"]["/Kids"]]
    streams = [page["/Contents"] if isinstance(page["/Contents"], list) else [page["/Contents"]] for page in pages]
    return [
        ([each.get_object().data for each in its_streams], len(page["/Annots"]) if "/Annots" in page else 0)
        for page, its_streams in zip(pages, streams, strict=True)
    ]


def _what_was_added(signed: PdfFileReader, now: PdfFileReader) -> str:
    parts = [_("Something was added after signing.")]
    try:
        before, after = _page_contents(signed), _page_contents(now)
        pages = [
            str(page)
            for page in range(1, max(len(before), len(after)) + 1)
            if before[page - 1 : page] != after[page - 1 : page]
        ]
        parts += [_("Pages that were edited: {pages}.", pages=", ".join(pages))] * bool(pages)
        files = sorted({name for name, _content in _attachments(signed).items() ^ _attachments(now).items()})
        parts += [_("Attachments that were swapped: {names}.", names=", ".join(files))] * bool(files)
    except Exception:  # What was added need not be well formed.
        pass
    return " ".join(parts)


def _sign_off(signers: dict[str, Person], times: list[datetime], expected: list[str]) -> Finding:
    if list(signers) != expected:
        missing = [_(STEP_LABELS[step]) for step, field in STEP_FIELDS.items() if field not in signers]
        if missing and len(expected) > 1:
            return Finding("signatures", False, _("Signatures are missing: {steps}.", steps=", ".join(missing)))
        return Finding("signatures", False, _("The signatures are not those that this kind of document must have."))
    if any(one.is_same_as(other) for one, other in combinations(signers.values(), 2)):
        return Finding("signatures", False, _("One person has signed more than once."))
    if times != sorted(times):
        return Finding("signatures", False, _("A later signature states an earlier time: a clock was set backwards."))
    if len(expected) == 1:
        return Finding("signatures", True, _("This is a signed export of a register."))
    return Finding("signatures", True, _("Three different people prepared, reviewed and approved it."))


def _signer_findings(person: Person, time: datetime, is_trusted: bool, has_roots: bool) -> Iterator[Finding]:
    if is_trusted:
        yield Finding("trusted", True, _("The signer, {name}, is trusted.", name=person.name))
    elif has_roots:
        message = _("The signer, {name}, is not trusted: the given root does not vouch for them.", name=person.name)
        yield Finding("trusted", False, message)
    else:
        message = _("The signer, {name}, is not trusted: no root certificate was given.", name=person.name)
        yield Finding("trusted", False, message)
    facts = {
        "name": person.name,
        "time": moment(time),
        "start": person.valid_from.date(),
        "end": person.valid_until.date(),
    }
    valid = _("The certificate of {name} ({start} to {end}) was valid at the stated time of signing, {time}.", **facts)
    if person.valid_until < datetime.now(UTC):
        valid = valid + " " + _("It has expired since.")
    invalid = _("The certificate of {name} ({start} to {end}) was not valid at the stated time, {time}.", **facts)
    yield either("certificate", person.is_valid_at(time), valid, invalid)


def _changed(pdf: bytes) -> Checked:
    return Checked([Finding("intact", False, _("The file has been changed."))], hashlib.sha256(pdf).hexdigest())


def _check(pdf: bytes, roots: list[Any]) -> Checked:
    reader = PdfFileReader(io.BytesIO(pdf))
    signatures = reader.embedded_regular_signatures
    if not signatures:
        return Checked([Finding("signed", False, _("The file is not signed."))], hashlib.sha256(pdf).hexdigest())
    # Later signatures cover the envelopes of earlier ones. One that another program added is itself an addition.
    ours = [each for each in signatures if each.field_name in (*STEP_FIELDS.values(), REGISTER_FIELD)] or signatures
    if "/Prop_Build" in ours[-1].sig_object and not _is_envelope_untouched(pdf, ours[-1]):
        return _changed(pdf)
    statuses = []
    for signature in reversed(ours):  # The last covers the most, so a change is found soonest there.
        # An empty list, unlike None, keeps the operating system's roots out.
        context = ValidationContext(roots, moment=signature.self_reported_timestamp, allow_fetching=False)
        statuses.append(validate_pdf_signature(signature, context, key_usage_settings=MAY_SIGN))
        if not (statuses[-1].intact and statuses[-1].valid):
            return _changed(pdf)
    statuses.reverse()
    _start, _gap_start, gap_end, length = ours[-1].sig_object["/ByteRange"]
    signed = pdf[: gap_end + length]
    as_signed = reader if signed == pdf else PdfFileReader(io.BytesIO(signed))
    if signed != pdf:
        final = Finding("final", False, _what_was_added(as_signed, reader))
    else:
        is_final = statuses[-1].coverage == SignatureCoverageLevel.ENTIRE_FILE and all(
            each.docmdp_ok for each in statuses
        )
        final = either("final", is_final, _("Nothing was added after signing."), _("It was edited between signatures."))
    people = {each.field_name: person_of(each.signer_cert.dump()) for each in ours}
    times = [each.self_reported_timestamp for each in ours]
    expected = [REGISTER_FIELD] if REGISTER_FIELD in people else list(STEP_FIELDS.values())
    of_signers = [
        finding
        for person, time, status in zip(people.values(), times, statuses, strict=True)
        for finding in _signer_findings(person, time, status.trusted, bool(roots))
    ]
    findings = [
        Finding("intact", True, _("The signed bytes are intact.")),
        final,
        _sign_off(people, times, expected),
        *sorted(of_signers, key=lambda finding: finding.check != "trusted"),
    ]
    return Checked(findings, hashlib.sha256(signed).hexdigest(), _attachments(as_signed))


def check_document(pdf: bytes, trusted_roots: Sequence[Path]) -> Checked:
    roots = [Certificate.load(der) for path in trusted_roots for der in read_certificates(read_bytes(path), path)]
    try:
        return _check(pdf, roots)
    except Exception:  # A changed byte can break the parser anywhere.
        return _changed(pdf)
