"""Workbooks laid out as Excel writes them, with shared strings. openpyxl is too slow for large ones."""

import zipfile
from string import ascii_uppercase
from xml.sax.saxutils import escape

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def _links(**targets):
    links = "".join(f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'
    )


def write_parts(path, rows_xml, strings_xml="", compression=zipfile.ZIP_STORED, formats=()):
    """`formats` are the built-in number formats of styles 1, 2, …"""
    kinds = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "sharedStrings": "sharedStrings"}
    types = "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{TYPES}.{kind}+xml"/>' for part, kind in kinds.items()
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, *formats))
    sheet = f'<sheet name="题库" sheetId="1" xmlns:r="{LINKS}" r:id="worksheet"/>'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">{types}</Types>',
        "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _links(
            worksheet="worksheets/sheet1.xml", sharedStrings="sharedStrings.xml", styles="styles.xml"
        ),
        "xl/workbook.xml": f"<workbook {MAIN}><sheets>{sheet}</sheets></workbook>",
        "xl/styles.xml": f"<styleSheet {MAIN}><cellXfs>{styles}</cellXfs></styleSheet>",
        "xl/worksheets/sheet1.xml": f"<worksheet {MAIN}><sheetData>{rows_xml}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst {MAIN}>{strings_xml}</sst>",
    }
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def write_workbook(path, rows, compression=zipfile.ZIP_STORED):
    strings = {}

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    def cells(number, row):
        return "".join(cell(f"{ascii_uppercase[index]}{number}", value) for index, value in enumerate(row))

    rows_xml = "".join(f'<row r="{number}">{cells(number, row)}</row>' for number, row in enumerate(rows, 1))
    return write_parts(path, rows_xml, "".join(f"<si><t>{escape(text)}</t></si>" for text in strings), compression)
