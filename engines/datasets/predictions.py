"""Outputs made elsewhere, joined to their items."""

from collections import Counter
from pathlib import Path, PureWindowsPath

from engines.datasets import plain_text
from engines.datasets.columns import assign_roles, missing_column
from engines.datasets.delimited import likeliest_delimiter
from engines.datasets.items import DataSet, Media, as_text, at_row
from engines.datasets.media import find_media_file, media_kind_of
from engines.datasets.tables import TABLE_SUFFIXES, Table, delimited_table, read_table
from engines.discovery import modules_of
from engines.errors import InputError
from engines.files import format_suffix, read_text
from engines.i18n import _
from engines.models.interface import Response
from engines.settings import Settings
from engines.standards.catalogue import Task

Outputs = dict[str, Response]  # by item id


def load_predictions(path: Path, dataset: DataSet, task: Task, settings: Settings) -> list[Outputs]:
    """The outputs of each run. An item may be absent; an output that belongs to no item is an error."""
    for module in modules_of("engines.datasets.formats"):
        if hasattr(module, "read_predictions") and (native := module.read_predictions(path, dataset, task, settings)):
            return list(native)
    expected = [settings.output_column, settings.id_column]
    if format_suffix(path) in TABLE_SUFFIXES:
        return _join(read_table(path, expected), dataset, task, settings)
    text = read_text(path)
    if likeliest_delimiter(text, expected)[0] > 1:
        return _join(delimited_table(path, text, expected), dataset, task, settings)
    lines = plain_text.aligned_lines(path, text, len(dataset.items), dataset.source)
    return [{item.id: Response(line) for item, line in zip(dataset.items, lines, strict=True)}]


def _unambiguous(pairs: list[tuple[str, str]]) -> dict[str, str]:
    counts = Counter(key for key, _id in pairs)
    return {key: item_id for key, item_id in pairs if counts[key] == 1}


def _by_file(dataset: DataSet) -> dict[str, str]:
    """`images/a.jpg` is also `a.jpg` and `a`, unless another item is too."""
    named = [(item.media[0].name if item.media else item.id, item.id) for item in dataset.items]
    files = [
        (name, PureWindowsPath(name), item_id) for name, item_id in named if "." in name and media_kind_of(Path(name))
    ]
    short = _unambiguous([(key, item_id) for _name, file, item_id in files for key in (file.name, file.stem)])
    return short | _unambiguous([(name, item_id) for name, _file, item_id in files])


def _key_column(table: Table, roles: dict[str, str], dataset: DataSet) -> tuple[str, dict[str, str]]:
    """The column that says which item a row is for, and the item id for each value that it may hold."""
    if "id" in roles:
        return roles["id"], _by_file(dataset) | {item.id: item.id for item in dataset.items}
    for role in ("file", "image", "audio", "video"):
        if role in roles:
            return roles[role], _by_file(dataset)
    if "input" in roles:
        return roles["input"], _unambiguous([(item.input.strip(), item.id) for item in dataset.items])
    raise missing_column(table.path, "id", table.columns)


def _join(table: Table, dataset: DataSet, task: Task, settings: Settings) -> list[Outputs]:
    id_column = settings.id_column if settings.id_column in table.columns else ""
    roles = assign_roles(table.path, table.columns, {"output": settings.output_column, "id": id_column})
    if "output" not in roles:
        raise missing_column(table.path, "output", table.columns)
    key_column, ids = _key_column(table, roles, dataset)
    runs: dict[str, Outputs] = {}
    for number, cells in table.rows:
        key = as_text(cells.get(key_column)).strip()
        if key not in ids:
            message = _(
                "{where}: “{id}” is not one item of {data}, whose ids look like “{example}”.",
                where=at_row(table.path, number),
                id=key[:60],
                data=dataset.source,
                example=dataset.items[0].id,
            )
            raise InputError(message)
        outputs = runs.setdefault(as_text(cells.get(roles.get("run", ""))).strip(), {})
        if ids[key] in outputs:
            raise InputError(_("{where}: a second output for “{id}”.", where=at_row(table.path, number), id=key[:60]))
        output = as_text(cells.get(roles["output"]))
        if task.output != "text" and (name := output.strip()):
            file = find_media_file(table.path.parent, name, at_row(table.path, number))
            outputs[ids[key]] = Response(media=(Media(task.output, name, str(file)),))
        else:
            outputs[ids[key]] = Response(output)
    return [runs[run] for run in sorted(runs, key=lambda run: (len(run), run))]
