"""A table's rows as items."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from engines.answers.kind import kind_named
from engines.datasets.columns import assign_roles, missing_column, option_columns
from engines.datasets.items import Item, Media, as_text, at_row
from engines.datasets.media import MEDIA_KINDS, find_media_file, media_kind_of
from engines.datasets.tables import Table
from engines.errors import InputError
from engines.i18n import _
from engines.settings import Settings
from engines.standards.catalogue import Task

_ITEM_ROLES = ("id", "input", "context", "reference", "options", "ability", "file", *MEDIA_KINDS)
_INLINE_OPTION = re.compile(r"(?:^|(?<=\s))[(（]?([A-H])\s?[.．、:：)）]")


def chosen_columns(settings: Settings) -> dict[str, str]:
    return {role: getattr(settings, f"{role}_column") for role in ("id", "input", "reference", "ability")}


def options_in_text(text: str) -> tuple[str, dict[str, str]]:
    """Splits `question A. one B. two` into the question and its options."""
    marks: list[re.Match[str]] = []
    for mark in _INLINE_OPTION.finditer(text):
        if mark[1] == "A" and len(marks) < 3:
            marks = [mark]
        elif marks and ord(mark[1]) == ord(marks[-1][1]) + 1:
            marks.append(mark)
    if len(marks) < 2:
        return text, {}
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    options = {mark[1]: text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)}
    return text[: marks[0].start()].rstrip(), options


def _listed_options(value: Any) -> dict[str, str]:
    if isinstance(value, dict):
        value = value.get("text", [value[key] for key in sorted(value)])
    if isinstance(value, list):
        texts = dict(zip(ascii_uppercase, map(as_text, value), strict=False))
        lettered = options_in_text("\n".join(texts.values()))
        return lettered[1] if not lettered[0] and len(lettered[1]) == len(texts) else texts
    return options_in_text(as_text(value))[1]


def _media(table: Table, number: int, cells: dict[str, Any], roles: dict[str, str]) -> Iterator[Media]:
    for role in (*MEDIA_KINDS, "file"):
        value = cells.get(roles.get(role, ""))
        for name in filter(None, (as_text(name).strip() for name in (value if isinstance(value, list) else [value]))):
            if kind := media_kind_of(Path(name)) if role == "file" else role:
                yield Media(kind, name, str(find_media_file(table.path.parent, name, at_row(table.path, number))))


def _id_column(table: Table, roles: dict[str, str]) -> str | None:
    if "id" in roles:
        return roles["id"]
    unnamed = [as_text(cells.get("#1")).strip() for _number, cells in table.rows]  # as pandas writes its index
    return "#1" if all(unnamed) and len(set(unnamed)) == len(unnamed) else None


def items_of_table(table: Table, task: Task, settings: Settings) -> list[Item]:
    """Without an id column, an item's id is its media file's name, or else its place in the table, from 1."""
    roles = assign_roles(table.path, table.columns, chosen_columns(settings))
    if "input" not in roles and "text" in task.inputs:
        raise missing_column(table.path, "input", table.columns)
    if "reference" not in roles and not task.rubric:
        raise missing_column(table.path, "reference", table.columns)
    id_column, lettered = _id_column(table, roles), option_columns(table.columns)
    used = {id_column, *lettered.values(), *(roles[role] for role in _ITEM_ROLES if role in roles)}
    tag_columns = [name for name in table.columns if name not in used and name.partition(".")[0] not in used]
    has_media = any(role in roles for role in (*MEDIA_KINDS, "file"))
    files = [cells.get(roles.get("file", roles.get(task.inputs[0], ""))) for _number, cells in table.rows]
    files_are_ids = has_media and all(isinstance(name, str) for name in files) and len(set(files)) == len(files)

    needs_reference = kind_named(task.answers[-1]).needs_reference

    items: list[Item] = []
    first_rows: dict[str, int] = {}
    for place, (number, cells) in enumerate(table.rows, 1):
        text = {role: as_text(cells.get(roles.get(role, ""))) for role in ("input", "context", "ability")}
        item_id = as_text(cells.get(id_column) if id_column else files[place - 1] if files_are_ids else place).strip()
        if not item_id:
            raise InputError(_("{where}: the id is empty.", where=at_row(table.path, number)))
        if first_rows.setdefault(item_id, number) != number:
            where, first = at_row(table.path, number), first_rows[item_id]
            raise InputError(_("{where}: the id “{id}” is also on row {row}.", where=where, id=item_id, row=first))
        media = tuple(_media(table, number, cells, roles)) if has_media else ()
        present = {"text"} if text["input"].strip() else set()
        if absent := set(task.inputs) - present - {file.kind for file in media}:
            raise InputError(_missing_input(at_row(table.path, number), min(absent)))
        options = {letter: option for letter, name in lettered.items() if (option := as_text(cells.get(name))).strip()}
        reference = cells.get(roles.get("reference", ""))
        if not isinstance(reference, list | dict):
            reference = as_text(reference).strip()
        if not reference and needs_reference:
            raise InputError(_("{where}: the reference answer is empty.", where=at_row(table.path, number)))
        items.append(
            Item(
                id=item_id,
                input=f"{text['context']}\n\n{text['input']}" if text["context"].strip() else text["input"],
                reference=reference,
                options=options or _listed_options(cells.get(roles["options"])) if "options" in roles else options,
                media=media,
                ability=text["ability"].strip(),
                tags={name: tag for name in tag_columns if (tag := as_text(cells.get(name)))},
            )
        )
    return items


def _missing_input(where: str, kind: str) -> str:
    if kind == "text":
        return _("{where}: the input is empty.", where=where)
    return _("{where}: the task needs a file in a column named “{kind}”.", where=where, kind=kind)
