"""The image, audio and video files that a table's rows name."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from engines.datasets.columns import plain_name
from engines.datasets.items import Media, as_text, at_row
from engines.datasets.media import MEDIA_KINDS, find_media_file, media_kind_of
from engines.datasets.tables import Table
from engines.errors import InputError
from engines.i18n import _
from engines.standards.catalogue import Task

_FURTHER = re.compile("(?:image|audio|video|图片|音频|视频)([2-9])")
_PURPOSES = {"mask": "mask", "reference_image": "reference"}
_SEEN = {"image", "video"}  # Where the standards ask for one, they nearly always allow the other.


def media_columns(table: Table, roles: Mapping[str, str]) -> dict[str, str]:
    """Column to role, in the order in which a model is given their files."""
    further = sorted((match[1], name) for name in table.columns if (match := _FURTHER.fullmatch(plain_name(name))))
    columns = {roles[role]: role for role in (*MEDIA_KINDS, "file") if role in roles}
    columns |= {name: "file" for _number, name in further if name not in roles.values()}
    return columns | {roles[role]: role for role in _PURPOSES if role in roles}


def _named(cells: Mapping[str, Any], columns: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for column, role in columns.items():
        value = cells.get(column)
        for name in filter(None, (as_text(name).strip() for name in (value if isinstance(value, list) else [value]))):
            if role != "file" or media_kind_of(Path(name)):  # A column of files may hold others, such as a source's.
                yield role, name


def any_exists(table: Table, columns: Mapping[str, str]) -> bool:
    names = (name for _number, cells in table.rows for _role, name in _named(cells, columns))
    return any(os.path.isfile(table.path.parent / name.replace("\\", "/")) for name in names)  # noqa: PTH113


def media_of_row(
    table: Table, number: int, cells: Mapping[str, Any], columns: Mapping[str, str], task: Task
) -> tuple[Media, ...]:
    where, files = at_row(table.path, number), []
    for role, name in _named(cells, columns):
        path = find_media_file(table.path.parent, name, where)
        kind = "audio" if role == "audio" else media_kind_of(path) or role  # A video can stand for its sound.
        files.append(Media(kind, name, str(path), purpose=_PURPOSES.get(role, "")))
    kinds = {file.kind for file in files if not file.purpose}
    if absent := set(task.inputs) - {"text"} - kinds - (_SEEN if kinds & _SEEN else set()):
        raise InputError(_("{where}: the task needs a file in a column named “{kind}”.", where=where, kind=min(absent)))
    return tuple(files)
