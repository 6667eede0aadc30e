"""A distance, speed or count, judged by how far it is off (GB/T 45288.4 C.1.6)."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from engines.answers import number
from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Tallies, Unread
from engines.answers.text import stated, tidy
from engines.datasets.items import DataSet, Item, references_of
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation

# Each unit's dimension, and its size in metres or metres a second
_UNITS = {
    name: (dimension, Fraction(size))
    for dimension, size, names in (
        ("length", "1/1000", "mm 毫米 millimetres millimeters"),
        ("length", "1/100", "cm 厘米 公分 centimetres centimeters"),
        ("length", "1", "m 米 metre meter metres meters"),
        ("length", "1000", "km 千米 公里 kilometres kilometers"),
        ("length", "0.3048", "ft feet 英尺"),
        ("speed", "1/100", "cm/s 厘米/秒 厘米每秒"),
        ("speed", "1", "m/s 米/秒 米每秒"),
        ("speed", "5/18", "km/h kph 千米/小时 公里/小时 千米/时 公里/时 千米每小时 公里每小时"),
        ("speed", "0.44704", "mph"),
    )
    for name in names.split()
}
_WITH_UNIT = re.compile(rf"(?<=\d) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})(?![a-z/²³^])", re.IGNORECASE)
Quantity = tuple[Fraction, str]


def _quantity(reply: Reply, item: Item, method: Method) -> Quantity | Unread:
    """The unit is the one written after that number. Units are hidden meanwhile, or 千米 would read as thousands."""
    text = tidy(reply.text)
    found = number.read(replace(reply, text=_WITH_UNIT.sub(" ", text)), replace(item, input=""), method)
    if isinstance(found, Unread) or found.endswith("%") or len(found) > 40:
        return found if isinstance(found, Unread) else NO_ANSWER
    for unit in reversed(list(_WITH_UNIT.finditer(text))):
        digits = re.search(r"-?\d[\d,]*(?:\.\d+)?$", text[max(unit.start() - 40, 0) : unit.start()])
        if digits and Fraction(digits[0].replace(",", "")) == Fraction(found):
            return Fraction(found), unit[1].lower()
    return Fraction(found), ""


def _truth(item: Item, method: Method) -> Quantity | Unread:
    return _quantity(Reply(references_of(item)[0]), item, method)


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    found = _quantity(reply, item, method)
    return found if isinstance(found, Unread) else f"{float(found[0]):.12g} {found[1]}".strip()


def _converted(value: Fraction, unit: str, wanted: str) -> Fraction | None:
    """A number with no unit is in the other's."""
    if not unit or not wanted:
        return value
    return value * _UNITS[unit][1] / _UNITS[wanted][1] if _UNITS[unit][0] == _UNITS[wanted][0] else None


def _tally(item: Item, answer: Any, method: Method) -> Tallies:
    truth = _truth(item, method)
    assert not isinstance(truth, Unread)
    (true, unit), (digits, _space, found_unit) = truth, (answer or "").partition(" ")
    found = _converted(Fraction(digits), found_unit, unit) if answer else None
    error = Fraction(0) if found is None else abs(found - true)
    relative = {"relative_error": float(error / abs(true))} if true else {"true_zeros": 1}
    return {"measured": int(found is not None), "absolute_error": float(error), **relative}


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    """Absolute errors are averaged, so the references must share a unit."""
    units: set[str] = set()
    for item in items:
        if isinstance(truth := _truth(item, method), Unread):
            raise InputError(_("{where}: the reference is not one number.", where=dataset.locate(item)))
        units.add(truth[1])
        if len({_UNITS[unit] for unit in units if unit}) > 1:
            raise InputError(_("{where}: the references are not all in one unit.", where=dataset.locate(item)))
    return method, []


KIND = Kind(
    read=read,
    compare=lambda pairs, method: [_tally(item, answer, method) for item, answer in pairs],
    ideal_reply=lambda item, method: stated(references_of(item)[0], method),
    prepare=prepare,
)
