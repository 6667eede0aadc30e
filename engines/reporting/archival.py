"""What turns drawn pages into PDF/A-3b: metadata, a colour profile, attachments and the signature fields."""

import io
from datetime import UTC, datetime

from PIL import ImageCms
from pyhanko.pdf_utils import embed, generic
from pyhanko.pdf_utils.generic import pdf_name
from pyhanko.pdf_utils.metadata.model import ExpandedName, XmpStructure, XmpValue
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import PdfFileWriter, copy_into_new_writer
from pyhanko.sign import fields

from engines.reporting.content import Document
from engines.reporting.furniture import Box, watermark_page
from engines.reporting.typesetting import printable

PDFA_NAMESPACE = "http://www.aiim.org/pdfa/ns/id/"
LOCK_ALL = fields.FieldMDPSpec(fields.FieldMDPAction.ALL)


def _bytes_of(writer: PdfFileWriter) -> bytes:
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def _copy(pdf: bytes) -> PdfFileWriter:
    return copy_into_new_writer(PdfFileReader(io.BytesIO(pdf)), {"stream_xrefs": False})


def _output_intent(writer: PdfFileWriter) -> generic.DictionaryObject:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    stream = generic.StreamObject({pdf_name("/N"): generic.NumberObject(3)}, stream_data=profile)
    return generic.DictionaryObject(
        {
            pdf_name("/Type"): pdf_name("/OutputIntent"),
            pdf_name("/S"): pdf_name("/GTS_PDFA1"),
            pdf_name("/OutputConditionIdentifier"): generic.TextStringObject("sRGB"),
            pdf_name("/DestOutputProfile"): writer.add_object(stream),
        }
    )


def _attach(writer: PdfFileWriter, name: str, content: bytes, now: datetime) -> None:
    parameters = embed.EmbeddedFileParams(modification_date=now)
    data = embed.EmbeddedFileObject.from_file_data(writer, content, params=parameters, mime_type="application/json")
    embed.embed_file(writer, embed.FileSpec(name, file_name=name, embedded_data=data))
    # pyHanko would add these two itself, but then declare PDF 2.0, which PDF/A-3 forbids.
    reference = writer.root["/Names"]["/EmbeddedFiles"]["/Names"].raw_get(-1)
    reference.get_object()["/AFRelationship"] = pdf_name("/Data")
    writer.root.setdefault(pdf_name("/AF"), generic.ArrayObject()).append(reference)


def archival(pdf: bytes, document: Document, page: int, boxes: list[Box]) -> bytes:
    writer, now = _copy(pdf), datetime.now(UTC).replace(microsecond=0)
    writer.output_version = (1, 7)
    writer.set_info(generic.DictionaryObject())  # All metadata is in XMP, so that no two copies can differ.
    meta = writer.document_meta
    meta.title, meta.author = (
        " ".join(printable(text).split()) for text in (f"{document.number} {document.title}", document.letterhead.lab)
    )
    meta.creator, meta.created = "Hengjian", now
    identification = {"part": "3", "conformance": "B"}
    meta.xmp_extra = [
        XmpStructure({ExpandedName(PDFA_NAMESPACE, name): XmpValue(value) for name, value in identification.items()})
    ]
    writer.root["/Lang"] = generic.TextStringObject(document.languages[0])
    writer.root["/OutputIntents"] = generic.ArrayObject([_output_intent(writer)])
    for name, content in sorted(document.attachments.items()):
        _attach(writer, name, content, now)
    for name, box in zip(document.fields, boxes, strict=True):
        locks = name == document.fields[-1]
        field = fields.SigFieldSpec(
            name,
            on_page=page - 1,
            box=(round(box[0]), round(box[1]), round(box[2]), round(box[3])),
            field_mdp_spec=LOCK_ALL if locks else None,
            doc_mdp_update_value=fields.MDPPerm.NO_CHANGES if locks else None,
        )
        fields.append_signature_field(writer, field)
    return _bytes_of(writer)


def watermarked(unsigned: bytes, text: str) -> bytes:
    """The very pages that are signed, each marked, in a file that has no fields to sign."""
    writer = _copy(unsigned)
    del writer.root["/AcroForm"]
    mark = writer.import_page_as_xobject(PdfFileReader(io.BytesIO(watermark_page(text))))
    names = generic.DictionaryObject({pdf_name("/Watermark"): mark})
    save, show = (writer.add_object(generic.StreamObject(stream_data=code)) for code in (b"q\n", b"\nQ /Watermark Do"))
    for reference in writer.root["/Pages"]["/Kids"]:
        page = reference.get_object()
        page["/Contents"] = generic.ArrayObject([save, page.raw_get("/Contents"), show])
        page["/Resources"].setdefault(pdf_name("/XObject"), generic.DictionaryObject()).update(names)
        links = [each for each in page.get("/Annots", []) if each.get_object()["/Subtype"] != "/Widget"]
        page["/Annots"] = generic.ArrayObject(links)
    return _bytes_of(writer)
