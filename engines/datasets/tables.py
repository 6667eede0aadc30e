"""Any table file as named columns and numbered rows. Cells stay as they were typed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from engines.datasets.columns import header_likeness
from engines.datasets.items import at_row
from engines.errors import InputError
from engines.files import MAX_FILE_BYTES, format_suffix, read_text
from engines.i18n import _

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
ROWS_ABOVE_HEADER = 20

Row = tuple[int, dict[str, Any]]  # the row's number in the file, and its cells
GridRow = tuple[int, list[str]]

csv.field_size_limit(MAX_FILE_BYTES)


class Table(Struct, frozen=True):
    path: Path
    columns: list[str]
    rows: list[Row]


def read_table(path: Path, expected: Sequence[str] = ()) -> Table:
    """`expected` names columns, beyond the usual ones, by which the header row can be told from a title."""
    suffix = format_suffix(path)
    if suffix == ".xlsx":
        from engines.datasets.spreadsheets import read_sheet

        table = _from_grid(path, read_sheet(path, expected), expected)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        table = _from_objects(path, _json_objects(path, read_text(path)))
    else:
        table = delimited_table(path, read_text(path), expected)
    if not table.rows:
        raise InputError(_("{path}: the file has no rows.", path=path))
    return table


def _limited(path: Path, rows: Iterable[Row]) -> list[Row]:
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise InputError(_("{path}: the table is over the limit of {limit} rows.", path=path, limit=MAX_ROWS))
    return kept


def _json_objects(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        if re.match(r"\s*(\[|\{\s*\n)", text):
            raise InputError(_("{path}: this is not valid JSON ({cause}).", path=path, cause=error)) from None
        return _json_lines(path, text) if text.strip() else iter(())
    if isinstance(document, dict):
        lists = [rows for rows in document.values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
        wraps_rows = len(lists) == 1 and header_likeness(list(lists[0][0]), ()) > header_likeness(list(document), ())
        document = lists[0] if wraps_rows else [document]
    return enumerate(document if isinstance(document, list) else [document], 1)


def _json_lines(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip().removeprefix("\ufeff"):
            try:
                yield number, msgspec.json.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                where = at_row(path, number)
                raise InputError(_("{path}: this is not valid JSON ({cause}).", path=where, cause=error)) from None


def _from_objects(path: Path, objects: Iterable[tuple[int, Any]]) -> Table:
    rows = _limited(path, objects)
    columns: dict[str, None] = {}
    for number, cells in rows:
        if not isinstance(cells, dict):
            raise InputError(_("{where}: a row must be a JSON object.", where=at_row(path, number)))
        # A nested object's fields can be chosen as columns, by a dotted name.
        nested = [(name, value) for name, value in cells.items() if isinstance(value, dict)]
        cells.update({f"{name}.{key}": inner for name, value in nested for key, inner in value.items()})
        columns.update(dict.fromkeys(cells))
    return Table(path, list(columns), [row for row in rows if row[1]])


def find_header(grid: Sequence[GridRow], expected: Sequence[str]) -> tuple[int, int]:
    """How like a header the likeliest of the top rows is, and its position."""
    likeness = [header_likeness(cells, expected) for _number, cells in grid[:ROWS_ABOVE_HEADER]] or [0]
    return max(likeness), likeness.index(max(likeness))


def _top_rows(text: str, delimiter: str) -> list[GridRow]:
    rows = csv.reader(io.StringIO(text[:200_000].replace("\0", "")), delimiter=delimiter, skipinitialspace=True)
    return list(islice(((0, cells) for cells in rows if any(cells)), ROWS_ABOVE_HEADER))


def likeliest_delimiter(text: str, expected: Sequence[str]) -> tuple[int, str]:
    """The delimiter under which the text has the best header, after how many known names that header has."""

    def merit(delimiter: str) -> tuple[int, int]:
        top = _top_rows(text, delimiter)
        return find_header(top, expected)[0], len(top[0][1]) if top else 0

    delimiter = max(",\t;|，", key=merit)
    return merit(delimiter)[0], delimiter


def _split_rows(text: str, delimiter: str, rows: list[GridRow], *, quoted: bool) -> None:
    # A space after each separator is only layout where the header has one too.
    padded = delimiter != "\t" and bool(re.match(rf"\s*([^\n{delimiter}]*[{delimiter}] )+[^\n{delimiter}]*\n", text))
    quote = '"' if quoted else None
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, quotechar=quote, skipinitialspace=padded)
    rows.extend(enumerate(islice(reader, 2 * MAX_ROWS), 1))


def delimited_table(path: Path, text: str, expected: Sequence[str]) -> Table:
    delimiter = likeliest_delimiter(text, expected)[1]
    rows: list[GridRow] = []
    try:
        _split_rows(text, delimiter, rows, quoted=True)
    except csv.Error:
        if delimiter != "\t":
            where = at_row(path, len(rows) + 1)
            raise InputError(_("{where}: a quotation mark is not closed, or not doubled.", where=where)) from None
        rows = []  # Tab-separated files are often written with no quoting at all.
        _split_rows(text, delimiter, rows, quoted=False)
    return _from_grid(path, rows, expected)


def _from_grid(path: Path, grid: Iterable[GridRow], expected: Sequence[str]) -> Table:
    filled = (row for row in grid if any(cell.strip() for cell in row[1]))
    top = list(islice(filled, ROWS_ABOVE_HEADER))
    if not top:
        return Table(path, [], [])
    position = find_header(top, expected)[1]
    header = [cell.strip() for cell in top[position][1]]
    if len(header) > MAX_COLUMNS:
        raise InputError(_("{path}: the table is over the limit of {limit} columns.", path=path, limit=MAX_COLUMNS))
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(_("{path}: two columns are named “{name}”.", path=path, name=twice[0][:40]))
    named = max(index for index, name in enumerate(header) if name) + 1
    columns = [name or f"#{index}" for index, name in enumerate(header[:named], 1)]

    def rows() -> Iterator[Row]:
        for number, cells in chain(top[position + 1 :], filled):
            if any(cell.strip() for cell in cells[named:]):
                message = _(
                    "{where}: the row has more cells than the header. Put text that holds a separator in quotes.",
                    where=at_row(path, number),
                )
                raise InputError(message)
            if cells != top[position][1]:  # Joined files repeat their header.
                yield number, dict(zip(columns, cells, strict=False))

    return Table(path, columns, _limited(path, rows()))
