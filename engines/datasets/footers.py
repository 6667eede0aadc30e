"""Telling a table's totals and closing notes from its rows."""

import re
from collections.abc import Sequence
from math import fsum, isclose
from pathlib import Path
from typing import Any

from engines.datasets.columns import USUAL_NAMES, plain_name
from engines.datasets.items import at_row
from engines.errors import InputError
from engines.i18n import _

Row = tuple[int, dict[str, Any]]  # the row's number in the file, and its cells

_COUNT = r"共?([0-9]+)(?:[题条个项道张]|items?|rows?|questions?)?"
_TOTAL = re.compile(
    rf"(?:(?:grand|sub)?totals?|sum|average|mean|[合总小共]计|总数|汇总|平均[值分]?)(?:{_COUNT})?|共[0-9]+[题条项道张]"
)
_SUBTOTAL = re.compile(r"\s*(?:sub-?total|小\s*计)", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:备?注|说明|[制填]表[人日期]*|审核人?|编制人?|(?:数据)?来源|notes?|source)\s*[:：]", re.IGNORECASE
)
_AMOUNT = re.compile(r"共?\s*(-?[0-9][0-9,]{0,20}(?:\.[0-9]{1,20})?)\s*(?:[%题条个项道张分]|items?|rows?)?")


def _filled(row: Row) -> list[tuple[str, str]]:
    return [(column, text) for column, cell in row[1].items() if (text := cell.strip())]


def _amount(cell: str) -> float | None:
    match = _AMOUNT.fullmatch(cell.strip())
    return float(match[1].replace(",", "")) if match else None


def _looks_like_total(row: Row) -> bool:
    """The word, then nothing but numbers: “Total” beside “合计” is an item to translate."""
    (_column, first), *rest = _filled(row)
    amounts = (_amount(text) is not None or not text.strip("-—/") for _column, text in rest)
    return len(first) < 30 and bool(_TOTAL.fullmatch(plain_name(first))) and all(amounts)


def _sums_up(row: Row, rows: Sequence[Row]) -> bool:
    """Its word is in a column of numbers or files, or each of its numbers is the count, sum or mean of those above."""

    def above(column: str) -> list[float]:
        return [amount for _number, cells in rows if (amount := _amount(cells.get(column, ""))) is not None]

    def follows(column: str, text: str) -> bool:
        amount, total = _amount(text), fsum(values := above(column))
        rounding = 0.5 / 10 ** len(text.rstrip("%").partition(".")[2]) if "." in text else 0
        known = (len(rows), total, total / max(len(values), 1))
        return amount is None or any(isclose(amount, each, abs_tol=rounding) for each in known)

    (first_column, _word), *rest = _filled(row)
    names_files = any(plain_name(first_column) in USUAL_NAMES[role] for role in ("file", "image", "audio", "video"))
    return names_files or len(above(first_column)) == len(rows) or all(follows(*cell) for cell in rest)


def _is_note(row: Row) -> bool:
    return all(_NOTE.match(text) for _column, text in _filled(row))


def without_footers(path: Path, rows: list[Row]) -> list[Row]:
    """In a table of one column, any row may be an item."""
    if not rows or len(_filled(rows[0])) < 2:
        return rows
    kept: list[Row] = []
    end = len(rows)
    while end > 1 and (_is_note(rows[end - 1]) or _looks_like_total(rows[end - 1])):
        end -= 1
    group_start = 0
    for place, row in enumerate(rows):
        is_subtotal = _SUBTOTAL.match("".join(row[1].values())) and _looks_like_total(row)
        if place < end and not is_subtotal:
            kept.append(row)
        elif _is_note(row) or _sums_up(row, kept[group_start:] if is_subtotal else kept):
            group_start = len(kept)
        else:
            message = _(
                "{where}: this looks like a row of totals. Delete it or, if it is an item, give it an id.",
                where=at_row(path, row[0]),
            )
            raise InputError(message)
    return kept
