"""The cells of an XLSX workbook, as the person who typed them saw them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from engines.datasets.items import at_row
from engines.datasets.tables import MAX_COLUMNS, MAX_ROWS, ROWS_ABOVE_HEADER, GridRow, find_header
from engines.errors import InputError
from engines.files import MAX_FILE_BYTES, read_bytes
from engines.i18n import _


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("_x000D_", "").replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    # A format may add to a number (007, 2.50, 15%); it is never allowed to round it.
    pattern = re.fullmatch(r"(0+)(?:\.(0+))?(%?)", cell.number_format or "")
    digits, decimals, percent = pattern.groups("") if pattern else ("", "", "")
    text = f"{value * 100 if percent else value:.15g}"
    whole, _point, fraction = text.partition(".")
    fraction = "" if "e" in text and not fraction else fraction.ljust(len(decimals), "0")
    return whole.zfill(len(digits)) + (f".{fraction}" if fraction else "") + percent


def _rows(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # Some writers store a wrong size.
    for number, cells in enumerate(islice(sheet.iter_rows(), MAX_ROWS + 1), 1):
        yield number, [_shown(cell) for cell in cells[: MAX_COLUMNS + 1]]


def _open(content: bytes, *, formulas: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not formulas)


def _refuse_uncalculated(path: Path, content: bytes, title: str, grid: list[GridRow]) -> None:
    """A formula that no spreadsheet program has calculated would read as an empty cell."""
    for (number, values), (_number, typed) in zip(grid, _rows(_open(content, formulas=True)[title]), strict=False):
        if any(text.startswith("=") and not value for value, text in zip(values, typed, strict=False)):
            message = _(
                "{where}: a formula has no value. Open and save the workbook, or store the cell as text.",
                where=at_row(path, number),
            )
            raise InputError(message)


def _read_table_sheet(path: Path, content: bytes, expected: Sequence[str]) -> list[GridRow]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
        raise InputError(_("{path}: the file is over the limit of {size} MB.", path=path, size=MAX_FILE_BYTES >> 20))
    sheets = [sheet for sheet in _open(content, formulas=False).worksheets if sheet.sheet_state == "visible"]
    likeness = [find_header(list(islice(_rows(sheet), ROWS_ABOVE_HEADER)), expected)[0] for sheet in sheets]
    tables = [sheet for sheet, names in zip(sheets, likeness, strict=True) if names >= max(*likeness, 2)]
    if len(tables) > 1:
        names = ", ".join(sheet.title for sheet in tables)
        raise InputError(_("{path}: several sheets hold a table ({names}). Save each apart.", path=path, names=names))
    sheet = sheets[likeness.index(max(likeness))]
    grid = list(_rows(sheet))
    worksheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    if any(re.search(rb"</f>(<v ?/>|<v></v>)?</c>", archive.read(name)) for name in worksheets):
        _refuse_uncalculated(path, content, sheet.title, grid)
    return grid


def read_sheet(path: Path, expected: Sequence[str]) -> list[GridRow]:
    """The rows of the one sheet that holds a table."""
    content = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles that openpyxl skips
            return _read_table_sheet(path, content, expected)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can fail anywhere inside openpyxl.
        raise InputError(_("{path}: this is not a valid XLSX workbook ({cause}).", path=path, cause=error)) from None
