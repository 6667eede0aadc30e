"""PAdES signatures."""

import io

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers

from engines.reporting.identities import Identity


def sign(pdf: bytes, identity: Identity) -> bytes:
    """A certifying signature that permits no later change."""
    metadata = signers.PdfSignatureMetadata(
        field_name="Issued",
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
        certify=True,
        docmdp_permissions=fields.MDPPerm.NO_CHANGES,
    )
    signer = signers.SimpleSigner.load_pkcs12_data(identity.pkcs12, other_certs=[])
    signed = signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), metadata, signer, output=io.BytesIO())
    return bytes(signed.getvalue())
