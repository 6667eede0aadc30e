"""A class of behaviour or event. Every class but the normal ones raises an alarm."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engines.answers import label
from engines.answers.decisions import alarm_tallies
from engines.answers.kind import Method, Tallies
from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation
from engines.vision.names import name_key, says_abnormal


def _chosen(method: Method) -> list[str]:
    return [name for name in re.split("[,，、;；]", method.settings.option("normal_class")) if name.strip()]


def _is_normal(name: str, method: Method) -> bool:
    if chosen := _chosen(method):
        return name_key(name) in map(name_key, chosen)
    # Among many numbered classes, 0 is only the first.
    return says_abnormal(name) is False and (len(method.classes) <= 2 or not name.isdecimal())


def compare(pairs: Sequence[tuple[Item, Any]], method: Method) -> list[Tallies]:
    rows = label.KIND.compare(pairs, method)
    if not any(_is_normal(name, method) for name in method.classes):
        return rows
    for row, (item, answer) in zip(rows, pairs, strict=True):
        alarm = None if answer is None else not _is_normal(label.KIND.brief(answer), method)
        row |= alarm_tallies(not _is_normal(label.key_of(item, method), method), alarm)
    return rows


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    method, deviations = label.prepare(method, dataset, items)
    if strange := [name for name in _chosen(method) if name_key(name) not in map(name_key, method.classes)]:
        where = "normal_class"
        raise InputError(_("{where}: the class “{name}” is not in the list of classes.", where=where, name=strange[0]))
    has_normal = any(_is_normal(label.key_of(item, method), method) for item in items)
    return method, deviations if has_normal else [*deviations, Deviation("no_normal_class", {}, "GB/T 45288.2 6.5")]


KIND = replace(label.KIND, compare=compare, prepare=prepare)
