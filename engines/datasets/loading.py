"""Any file or folder that a user points at, as a data set."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from engines.datasets import plain_text
from engines.datasets.items import DataSet, Item, Media, as_text
from engines.datasets.media import media_kind_of
from engines.datasets.starters.suites import suite_named
from engines.datasets.table_items import chosen_columns, items_of_table
from engines.datasets.tables import TABLE_SUFFIXES, delimited_table, likeliest_delimiter, read_table
from engines.discovery import modules_of
from engines.errors import InputError
from engines.files import format_suffix, read_structured, read_text
from engines.i18n import _
from engines.settings import Settings
from engines.standards.catalogue import Task

# A reader returns None for a path that is not in its format.
Reader = Callable[[Path, Task, Settings], DataSet | None]

CLASS_LISTS = ("classes.txt", "class.txt")
_MAIN_NAMES = ("test", "labels", "items", "metadata", "reference", "ref")


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))


def _named(folder: Path, *stems: str) -> list[Path]:
    return [path for path in _visible(folder) if path.name.lower().partition(".")[0] in stems]


def _table_file(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if path.is_dir() or format_suffix(path) not in TABLE_SUFFIXES:
        return None
    table = read_table(path, list(chosen_columns(settings).values()))
    return DataSet(str(path), tuple(items_of_table(table, task, settings)))


def _text_file(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if path.is_dir():
        return None
    if format_suffix(path) in (".xls", ".et", ".ods", ".parquet"):
        raise InputError(_("{path}: this format is not read. Save the table as XLSX or CSV.", path=path))
    text, expected = read_text(path), list(chosen_columns(settings).values())
    lines = plain_text.split_lines(text)
    sources = _named(path.parent, "source", "src") if path in _named(path.parent, "reference", "ref") else []
    if len(sources) == 1:
        source_lines = plain_text.split_lines(read_text(sources[0]).rstrip("\n"))
        lines = plain_text.aligned_lines(path, text, len(source_lines), str(sources[0]))
        items = plain_text.parallel_items(lines, source_lines)
    elif likeliest_delimiter(text, expected)[0] > 1:
        items = items_of_table(delimited_table(path, text, expected), task, settings)
    elif plain_text.is_tab_pairs(lines):
        items = plain_text.tab_pair_items(path, lines)
    else:
        items = plain_text.parallel_items(lines, None)
    return DataSet(str(path), tuple(items))


def _main_part(path: Path, task: Task, settings: Settings) -> DataSet | None:
    """A published data set's folder: its test split, or its table of labels."""
    parts = next((found for name in _MAIN_NAMES if (found := _named(path, name))), [])
    return load_dataset(parts[0], task, settings) if len(parts) == 1 else None


def _folder_per_class(path: Path, task: Task, _settings: Settings) -> DataSet | None:
    items = []
    folders = [folder for folder in _visible(path) if folder.is_dir()]
    for folder in folders if len(folders) > 1 else []:
        for file in sorted(folder.rglob("[!.]*")):
            if (kind := media_kind_of(file)) and kind in task.inputs:
                name = file.relative_to(path).as_posix()
                items.append(Item(name, reference=folder.name, media=(Media(kind, name, str(file.absolute())),)))
    return DataSet(str(path), tuple(items)) if items else None


def _folder_of_tables(path: Path, task: Task, settings: Settings) -> DataSet | None:
    """One table a subject. Ids are prefixed with the table's name, which also becomes a tag."""
    tables = [file for file in _visible(path) if format_suffix(file) in TABLE_SUFFIXES]
    if len(tables) > 1 and any(file.suffix.lower() != ".json" for file in tables):
        tables = [file for file in tables if file.suffix.lower() != ".json"]  # Beside tables, JSON describes them.
    if len(tables) < 2:
        return load_dataset(tables[0], task, settings) if tables else None
    if len({file.stem for file in tables}) < len(tables):
        return None
    items = [
        replace(item, id=f"{file.stem}/{item.id}", tags={**item.tags, "table": file.stem})
        for file in tables
        for item in load_dataset(file, task, settings).items
    ]
    return DataSet(str(path), tuple(items))


READERS: tuple[Reader, ...] = (_table_file, _text_file, _main_part, _folder_per_class, _folder_of_tables)


def read_classes(path: Path) -> tuple[str, ...]:
    """Class names in the order of their numbers: one a line, a JSON list, or a JSON object keyed by number."""
    if format_suffix(path) != ".json":
        return tuple(line.strip() for line in read_text(path).split("\n") if line.strip())
    listed: Any = read_structured(path, object)
    if isinstance(listed, dict):
        by_number = listed.get("id2label", listed)
        listed = [by_number.get(str(number)) for number in range(len(by_number))]
    if not isinstance(listed, list) or not all(listed):
        raise InputError(_("{path}: the classes must be numbered from 0, with no gaps.", path=path))
    return tuple(as_text(name[-1] if isinstance(name, list) else name) for name in listed)


def _classes_for(path: Path, settings: Settings) -> tuple[str, ...]:
    if "," in settings.classes and not Path(settings.classes[:200]).is_file():
        return tuple(name.strip() for name in settings.classes.split(","))
    if settings.classes:
        return () if settings.classes == "model" else read_classes(Path(settings.classes))
    beside = [file for name in CLASS_LISTS if (file := (path if path.is_dir() else path.parent) / name).is_file()]
    return read_classes(beside[0]) if beside else ()


def load_dataset(path: Path, task: Task, settings: Settings) -> DataSet:
    if not task.answers:
        raise InputError(_("The task “{task}” cannot be run yet.", task=task.label))
    if not path.exists():
        if suite := suite_named(path.name):
            return suite.generate()
        raise InputError(_("{path}: there is no such file or folder.", path=path))
    native = [
        module.read_dataset for module in modules_of("engines.datasets.formats") if hasattr(module, "read_dataset")
    ]
    dataset: DataSet | None = next(
        (found for read in (*native, *READERS) if (found := read(path, task, settings))), None
    )
    if dataset is None or not dataset.items:
        raise InputError(_("{path}: no items for this task were found. Choose the file that holds them.", path=path))
    return replace(dataset, classes=dataset.classes or _classes_for(path, settings))
