"""For retrieval: files with the texts that match them, as a table of pairs or as COCO captions."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from engines.datasets.columns import plain_name
from engines.datasets.formats import captions
from engines.datasets.formats.single_table import table_at
from engines.datasets.items import DataSet, Item, references_of
from engines.datasets.layout import NO_COLUMN, Layout, with_settings
from engines.datasets.table_items import dataset_of_table, roles_of
from engines.datasets.tables import read_table
from engines.errors import InputError
from engines.i18n import _
from engines.settings import Settings
from engines.standards.catalogue import Task

_TEXT_COLUMNS = ("caption", "captions", "description", "描述", "图片描述", "文本描述")

Pair = tuple[str, Item, str]  # a file's name, the row that has it, and a text


def _table_pairs(path: Path, task: Task, settings: Settings) -> list[Pair]:
    """The text is read as a caption would be: one, or a list of them."""
    table = read_table(path, [*_TEXT_COLUMNS, settings.input_column], Layout())
    chosen = with_settings(Layout(), settings).columns
    roles = roles_of(table, task, chosen)
    named = next((name for name in table.columns if plain_name(name) in _TEXT_COLUMNS), None)
    if not (text := (roles["input"] if "input" in chosen else named or roles.get("input") or roles.get("reference"))):
        text = "caption"
    layout = Layout(
        columns=chosen | dict.fromkeys(("id", "input", "options", "context"), NO_COLUMN) | {"reference": text}
    )
    rows = dataset_of_table(table, replace(task, inputs=task.inputs[:1]), layout)
    column = next((rows.columns[role] for role in (task.inputs[0], "file") if role in rows.columns), "")
    pairs = []
    for row, (_number, cells) in zip(rows.items, table.rows, strict=True):
        if not isinstance(name := cells.get(column), str) or not name.strip():
            where = rows.locate(row)
            raise InputError(
                _("{where}: the task needs a file in a column named “{kind}”.", where=where, kind=task.inputs[0])
            )
        pairs += [(name.strip().replace("\\", "/"), row, each) for each in references_of(row)]
    return pairs


def _queries(pairs: Iterable[Pair], task: Task) -> tuple[Item, ...]:
    """Each text and each file is one query, whose reference lists its matches on the other side."""
    by_text: dict[str, dict[str, Item]] = {}
    by_file: dict[str, dict[str, Item]] = {}
    for name, row, words in pairs:
        if text := " ".join(words.split()):
            by_text.setdefault(text, {})[name] = by_file.setdefault(name, {})[text] = row
    # Where a task has two abilities, they are its two directions.
    letters = [each.letter for each in task.abilities] if len(task.abilities) == 2 else ["", ""]

    def query(name: str, matches: dict[str, Item], *, is_text: bool) -> Item:
        row = next(iter(matches.values()))
        ability = row.ability or letters[not is_text]
        return Item(name, name if is_text else "", list(matches), {}, () if is_text else row.media, ability, row.tags)

    return (
        *(query(text, files, is_text=True) for text, files in by_text.items()),
        *(query(name, texts, is_text=False) for name, texts in by_file.items()),
    )


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if "ranking" not in task.answers:
        return None
    if "audio" not in task.inputs and (
        found := captions.read_dataset(path, replace(task, answers=("caption",)), settings)
    ):
        source = found.source
        pairs = [
            (row.tags.get("file", row.id), replace(row, tags={}), text) for row in found.items for text in row.reference
        ]
    elif table := table_at(path):
        source, pairs = str(table), _table_pairs(table, task, settings)
    else:
        raise InputError(_("{path}: no items for this task were found. Choose the file that holds them.", path=path))
    items = _queries(pairs, task)
    if len({item.id for item in items}) < len(items):
        raise InputError(
            _("{path}: a text is the name of a file. Choose the texts' column with input_column.", path=source)
        )
    return DataSet(source, items)
