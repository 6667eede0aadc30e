"""Speakers, faces or objects to be recognised: a folder for each, or a table that names the subject of each file."""

from itertools import cycle
from pathlib import Path

from msgspec.structs import replace

from engines.answers.tags import tag_of
from engines.datasets.columns import plain_name
from engines.datasets.folders import class_folder_items, main_part
from engines.datasets.formats.single_table import table_at
from engines.datasets.items import DataSet, Item, Media, as_text
from engines.datasets.layout import Layout, with_settings
from engines.datasets.sampling import shuffled
from engines.datasets.table_items import dataset_of_table
from engines.datasets.tables import read_table
from engines.errors import InputError
from engines.i18n import _
from engines.settings import Settings
from engines.standards.catalogue import Task

ENROLLED = "enrolled:"  # the purpose, before its subject's name, of a file that is enrolled and never a query
_SUBJECT_COLUMNS = ("speaker", "speakerid", "spk", "person", "subject", "identity", "说话人", "发音人", "姓名", "身份")
_ENROLLED_WORDS = ("enrol", "enroll", "enrolled", "enrolment", "enrollment", "gallery", "注册", "底库")


def _named_items(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if path.is_dir() and not main_part(path) and (items := class_folder_items(path, task)):
        return DataSet(str(path), tuple(items))
    if not (file := table_at(path)):
        return None
    layout = with_settings(Layout(), settings)
    table = read_table(file, [*_SUBJECT_COLUMNS, *layout.columns.values()], layout)
    names = {plain_name(column): column for column in table.columns}
    subject = next((names[name] for name in _SUBJECT_COLUMNS if name in names), None)
    has_pairs = any(name in names for name in ("audio2", "image2", "音频2", "图片2"))
    if has_pairs or not subject or plain_name(settings.reference_column) not in ("", plain_name(subject)):
        return None
    return dataset_of_table(table, task, replace(layout, columns=layout.columns | {"reference": subject}))


def with_enrolment(dataset: DataSet) -> DataSet:
    """Rows whose role is to be enrolled are no items. Their files go with their subject's first, hidden from models."""
    enrolled: dict[str, list[Media]] = {}
    queries = []
    for item in dataset.items:
        if (name := item.reference.get("name")) and plain_name(tag_of(item, "role", "用途")) in _ENROLLED_WORDS:
            hidden = (replace(file, is_reference=True, purpose=ENROLLED + name) for file in item.media)
            enrolled.setdefault(name, []).extend(hidden)
        else:
            queries.append(item)
    queries = [replace(item, media=(*item.media, *enrolled.pop(item.reference.get("name"), ()))) for item in queries]
    unasked = [file for files in enrolled.values() for file in files]
    return replace(
        dataset, items=(*(replace(item, media=(*item.media, *unasked)) for item in queries[:1]), *queries[1:])
    )


def _pairs(dataset: DataSet) -> list[Item]:
    """Each named file begins one pair, in turn with its own subject and with another. Partners are drawn by hash."""
    named = shuffled([item for item in dataset.items if item.reference.get("name")], 0)
    groups: dict[str, list[Item]] = {}
    for item in named:
        groups.setdefault(item.reference["name"], []).append(item)
    if len(groups) < 2 or all(len(group) < 2 for group in groups.values()):
        raise InputError(_("{path}: pairs need two subjects or more, and two samples of one.", path=dataset.source))
    subjects, pairs, turns = list(groups.values()), [], cycle((True, False))
    for number, group in enumerate(subjects):
        for place, item in enumerate(group):
            is_same = next(turns) and len(group) > 1
            others = group if is_same else subjects[(number + 1 + place // 2 % (len(subjects) - 1)) % len(subjects)]
            other = others[(place + 1) % len(others)]
            files = tuple(file for each in (item, other) for file in each.media if not file.is_reference)
            pairs.append(Item(f"{item.id} | {other.id}", reference={"same": is_same}, media=files, tags=item.tags))
    return pairs


def with_trials(dataset: DataSet, task: Task, settings: Settings) -> DataSet:
    """Named items as the setting `trials` wants them. Where a task's abilities are the two forms, each gets its own."""
    dataset, wanted = with_enrolment(dataset), settings.option("trials")
    items = [item for item in dataset.items if wanted != "verification" or "same" in item.reference]
    if wanted != "identification" and any("name" in item.reference for item in dataset.items):
        items += _pairs(dataset)
    letters = {each.name.en: each.letter for each in task.abilities}
    forms = {"same": letters.get("Verification", ""), "name": letters.get("Identification", "")}
    tagged = (
        replace(item, ability=item.ability or forms["same" if "same" in item.reference else "name"]) for item in items
    )
    return replace(dataset, items=tuple(tagged))


def read_dataset(path: Path, task: Task, settings: Settings) -> DataSet | None:
    if "identity" not in task.answers or not (dataset := _named_items(path, task, settings)):
        return None
    from engines.vision.names import is_stranger

    names = (as_text(item.reference) for item in dataset.items)
    items = (
        replace(item, reference={"name": "" if is_stranger(name) else name})
        for item, name in zip(dataset.items, names, strict=True)
    )
    return with_trials(replace(dataset, items=tuple(items)), task, settings)
