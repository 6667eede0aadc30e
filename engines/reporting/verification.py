"""Checking a signed report, offline."""

import io
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asn1crypto import cms
from cryptography import x509
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko.sign.validation.status import SignatureCoverageLevel
from pyhanko_certvalidator import ValidationContext

from engines.errors import InputError
from engines.files import read_bytes
from engines.findings import Finding
from engines.i18n import _

for _library in ("pyhanko", "pyhanko_certvalidator"):  # They log a traceback for each negative finding.
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def _read_roots(paths: Sequence[Path]) -> list[Any]:
    roots = []
    for path in paths:
        try:
            found = list(load_certs_from_pemder_data(read_bytes(path)))
            roots += [root for root in found if root.native]
        except (ValueError, TypeError):
            found = []
        if not found:
            raise InputError(_("{path}: this is not a certificate.", path=path))
    return roots


def _is_envelope_untouched(pdf: bytes, signature: Any) -> bool:
    """A signature cannot cover the bytes that hold it, so each of those is checked for what it must be."""
    _start, gap_start, gap_end, _length = signature.sig_object["/ByteRange"]
    content = cms.ContentInfo.load(signature.pkcs7_content)
    signed, signer = content["content"], signature.signer_info
    spelled = f"<{content.dump(force=True).hex().upper().ljust(gap_end - gap_start - 2, '0')}>"
    certificates = [x509.load_der_x509_certificate(each.dump()) for each in signed["certificates"]]
    for certificate in certificates:
        issuers = [other for other in certificates if other.subject == certificate.issuer]
        if issuers:
            certificate.verify_directly_issued_by(issuers[0])
    issued = {certificate.issuer for certificate in certificates}
    unrelated = [
        each
        for each in certificates
        if each.subject not in issued and each.serial_number != signature.signer_cert.serial_number
    ]
    return bool(
        pdf[gap_start:gap_end] == spelled.encode()
        and not unrelated
        and sum(each.issuer not in {other.subject for other in certificates} for each in certificates) <= 1
        and (content["content_type"].native, signed["version"].native, signer["version"].native)
        == ("signed_data", "v1", "v1")
        and [each.dump() for each in signed["digest_algorithms"]] == [signer["digest_algorithm"].dump()]
        and signer["sid"].chosen["issuer"].dump() == signature.signer_cert.issuer.dump()
        and signer["signature_algorithm"]["parameters"].native is None
        and signer["signature_algorithm"].hash_algo == signature.md_algorithm
    )


def _findings(pdf: bytes, roots: list[Any]) -> list[Finding]:
    signatures = PdfFileReader(io.BytesIO(pdf)).embedded_regular_signatures
    if not signatures:
        return [Finding("signed", False, _("The file is not signed."))]
    statuses = [
        # An empty list, unlike None, keeps the operating system's roots out.
        validate_pdf_signature(
            each, ValidationContext(roots, moment=each.self_reported_timestamp, allow_fetching=False)
        )
        for each in signatures
    ]
    is_intact = all(status.intact and status.valid for status in statuses)
    is_intact = is_intact and all(_is_envelope_untouched(pdf, signature) for signature in signatures)
    is_final = statuses[-1].coverage == SignatureCoverageLevel.ENTIRE_FILE and all(each.docmdp_ok for each in statuses)
    findings = [
        Finding(
            "intact", is_intact, _("The signed bytes are intact.") if is_intact else _("The file has been changed.")
        ),
        Finding(
            "final",
            is_final,
            _("Nothing was added after signing.") if is_final else _("Something was added after signing."),
        ),
    ]
    for status in statuses if is_intact else []:
        name = status.signing_cert.subject.native.get("common_name", status.signing_cert.subject.human_friendly)
        if status.trusted:
            message = _("The signer, {name}, is trusted.", name=name)
        elif roots:
            message = _("The signer, {name}, is not trusted: the given root does not vouch for them.", name=name)
        else:
            message = _("The signer, {name}, is not trusted: no root certificate was given.", name=name)
        findings.append(Finding("trusted", status.trusted, message))
    return findings


def verify_report(path: Path, trusted_roots: Sequence[Path]) -> list[Finding]:
    pdf, roots = read_bytes(path), _read_roots(trusted_roots)
    if b"%PDF" not in pdf[:1024] and b"%%EOF" not in pdf[-1024:]:
        raise InputError(_("{path}: this is neither a PDF nor a workspace.", path=path))
    try:
        return _findings(pdf, roots)
    except Exception:  # A changed byte can break the parser anywhere.
        return [Finding("intact", False, _("The file has been changed."))]
