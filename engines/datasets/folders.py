"""The ways in which a data set is spread over the files of a folder."""

import re
from pathlib import Path

from engines.datasets.items import Item, Media
from engines.datasets.media import media_kind_of
from engines.datasets.tables import TABLE_SUFFIXES
from engines.errors import InputError
from engines.files import format_suffix, read_text
from engines.i18n import _
from engines.standards.catalogue import Task

_SOURCES, _REFERENCES = ("source", "src", "原文"), ("reference", "ref", "target", "tgt", "译文", "参考译文")
_MAIN_NAMES = ("test", "测试集", "labels", "items", "metadata", *_REFERENCES)
SPLITS = {"train", "training", "dev", "val", "valid", "validation", "test", "testing", "训练集", "验证集", "测试集"}
_LANGUAGE_SUFFIX = re.compile(r"\.(zh|en|ja|ko|de|fr|ru|es|pt|it|ar|vi|th)")


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _is_visible(path.name))


def _with_part(path: Path, names: tuple[str, ...], others: tuple[str, ...]) -> list[Path]:
    """The files beside `path` that have one of `others` where its name has one of `names`: test.src for test.tgt."""
    parts = path.name.lower().split(".")
    place = next((place for place, part in enumerate(parts) if part in names), None)
    if place is None:
        return []
    beside = ((file, file.name.lower().split(".")) for file in _visible(path.parent) if file.is_file())
    return [file for file, own in beside if own[:place] == parts[:place] and "".join(own[place : place + 1]) in others]


def parallel_files(path: Path) -> tuple[Path, Path] | None:
    """The source and the reference, if `path` is either. Of test.en and test.zh, the one chosen is the reference."""
    if len(sources := _with_part(path, _REFERENCES, _SOURCES)) == 1:
        return sources[0], path
    if references := _with_part(path, _SOURCES, _REFERENCES):
        if len(references) > 1:
            names = ", ".join(file.name for file in references)
            raise InputError(_("{path}: choose one of these in its place: {names}.", path=path, names=names))
        return path, references[0]
    if _LANGUAGE_SUFFIX.fullmatch(path.suffix):
        others = [file for file in _visible(path.parent) if file.stem == path.stem and file != path]
        if len(others := [file for file in others if _LANGUAGE_SUFFIX.fullmatch(file.suffix)]) == 1:
            return others[0], path
    return None


def main_part(folder: Path) -> Path | None:
    """Of a published data set's folder: its test split, or its table of labels."""
    visible = _visible(folder)
    named = ([path for path in visible if path.name.lower().partition(".")[0] == name] for name in _MAIN_NAMES)
    parts = next(filter(None, named), [])
    splits = [path.name for path in visible if re.split(r"[._\-]", path.name.lower())[0] in SPLITS]
    if (
        len(parts) != 1 and len(splits) > 1 and len({name[:3].lower() for name in splits}) > 1
    ):  # Training items must not slip into a test, nor a split pass for a class.
        raise InputError(_("{path}: choose one of these in its place: {names}.", path=folder, names=", ".join(splits)))
    return parts[0] if len(parts) == 1 else None


def class_folder_items(folder: Path, task: Task) -> list[Item]:
    """A folder for each class, holding media files or, for a task that labels text, text files."""
    classes, items = [path for path in _visible(folder) if path.is_dir()], []
    takes_text = task.inputs == ("text",) and "label" in task.answers
    for class_folder in classes if len(classes) > 1 else []:
        for file in sorted(class_folder.rglob("*")):
            relative = file.relative_to(folder)
            name = relative.as_posix()
            if not all(map(_is_visible, relative.parts)):
                continue
            if (kind := media_kind_of(file)) and kind in task.inputs:
                items.append(Item(name, reference=class_folder.name, media=(Media(kind, name, str(file.absolute())),)))
            elif takes_text and file.suffix.lower() == ".txt":
                if not (text := read_text(file).strip()):
                    raise InputError(_("{where}: the input is empty.", where=file))
                items.append(Item(name, text, class_folder.name))
    return items


def table_name(file: Path) -> str:
    return file.name.removesuffix(".gz").rpartition(".")[0]


def tables_in(folder: Path) -> list[Path]:
    """One table a subject."""
    tables = [file for file in _visible(folder) if format_suffix(file) in TABLE_SUFFIXES]
    tables = [
        file for file in tables if file.suffix.lower() != ".json"
    ] or tables  # Beside tables, JSON describes them.
    if len(set(map(table_name, tables))) < len(tables):
        names = ", ".join(file.name for file in tables)
        raise InputError(_("{path}: choose one of these in its place: {names}.", path=folder, names=names))
    return tables
