"""PAdES signatures, one field at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from pyhanko.pdf_utils.content import PdfContent
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.layout import AxisAlignment as Axis
from pyhanko.pdf_utils.layout import BoxConstraints, Margins, SimpleBoxLayoutRule
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko.sign.signers.pdf_byterange import BuildProps
from pyhanko.stamp import StaticStampStyle

from engines.reporting.envelope import digest_of_certificates
from engines.reporting.furniture import signature_picture
from engines.reporting.identities import Identity, Person, person_of
from engines.reporting.tokens import Token, token_signer

Key = Identity | Token


@contextmanager
def _signer(key: Key) -> Iterator[Any]:
    if isinstance(key, Token):
        with token_signer(key) as signer:
            yield signer
    else:
        yield signers.SimpleSigner.load_pkcs12_data(key.pkcs12, other_certs=[])


def holder_of(key: Key) -> Person:
    if isinstance(key, Identity):
        return key.person
    with token_signer(key) as signer:
        return person_of(signer.signing_cert.dump())


class _Picture(PdfContent):
    def __init__(self, page: bytes, size: tuple[float, float]) -> None:
        super().__init__(box=BoxConstraints(*size))
        self._page = page

    def render(self) -> bytes:
        self.resources.xobject["/Picture"] = self._ensure_writer.import_page_as_xobject(
            PdfFileReader(io.BytesIO(self._page))
        )
        return b"/Picture Do"


def sign(pdf: bytes, field: str, key: Key, time: datetime, notes: list[str], seal: bytes = b"") -> bytes:
    """The first signature certifies the file and allows only the others; the last field's lock then allows nothing."""
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    found = {name: (value, reference.get_object()) for name, value, reference in fields.enumerate_sig_fields(writer)}
    left, bottom, right, top = map(float, found[field][1]["/Rect"])
    size = (right - left, top - bottom)
    with _signer(key) as signer:
        name = person_of(signer.signing_cert.dump()).name
        certificates = [each.dump() for each in (signer.signing_cert, *signer.cert_registry)]
        metadata = signers.PdfSignatureMetadata(
            field_name=field,
            md_algorithm="sha256",
            subfilter=fields.SigSeedSubFilter.PADES,
            certify=all(value is None for value, _field in found.values()),
            docmdp_permissions=fields.MDPPerm.NO_CHANGES if "/Lock" in found[field][1] else fields.MDPPerm.FILL_FORMS,
            app_build_props=BuildProps("Hengjian", digest_of_certificates(certificates)),
        )
        style = StaticStampStyle(
            border_width=0,
            background=_Picture(signature_picture(size, name, notes, seal), size),
            background_layout=SimpleBoxLayoutRule(Axis.ALIGN_MID, Axis.ALIGN_MID, Margins()),
        )
        pdf_signer = _TimedSigner(metadata, signer, stamp_style=style)
        pdf_signer.time = time
        # Stating the room spares a trial signature, which on a token may cost a key press.
        room = 2 * (sum(map(len, certificates)) + 3000)
        signed = pdf_signer.sign_pdf(writer, existing_fields_only=True, bytes_reserved=room, output=io.BytesIO())
    return bytes(signed.getvalue())


class _TimedSigner(signers.PdfSigner):
    """The signature, its picture and the register then state one and the same time."""

    time: datetime

    def init_signing_session(self, *arguments: Any, **options: Any) -> Any:
        session = super().init_signing_session(*arguments, **options)
        session.system_time = self.time
        return session
