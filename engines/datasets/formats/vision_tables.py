"""Ordinary tables whose references are shapes: written as JSON or a word, or naming an image file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from engines.datasets.formats.subjects import with_trials
from engines.datasets.items import DataSet, Item, Media, as_text
from engines.datasets.labels.common import MASK_KINDS, NUMBERING_TAG, Purpose, blaming
from engines.datasets.media import find_media_file, media_kind_of
from engines.errors import InputError
from engines.i18n import _
from engines.settings import Settings
from engines.standards.catalogue import Task
from engines.vision.shapes import SHAPES, Anomaly, Identity, as_shape, as_value


def _is_json(reference: Any) -> bool:
    return isinstance(reference, dict | list) or as_text(reference).startswith(("{", "["))


def _file_of(item: Item, dataset: DataSet) -> Path | None:
    if _is_json(item.reference) or media_kind_of(Path(name := as_text(item.reference))) != "image":
        return None
    return find_media_file(Path(dataset.source).parent, name, dataset.locate(item))


def _from_json(reference: Any, kinds: Sequence[str], box_format: str) -> Any:
    """In a task that has kinds of text as well, what is no shape stays as it is."""
    from engines.vision import reading

    text = as_text(reference)
    shaped = [kind for kind in kinds if kind in SHAPES]
    kind = "intervals" if "intervals" in shaped and ('"start"' in text or '"events"' in text) else shaped[0]
    if len(shaped) < len(kinds) and "{" not in text and text != "[]":
        return reference
    if kind == "intervals":
        return as_value(reading.timeline_from(reference))
    if kind == "trajectory":
        return as_value(reading.trajectory_from(reference))
    if kind == "identity":
        identity = as_shape(reading.json_in(text), Identity)
        if identity.same is None and identity.name is None:
            raise ValueError(_("an object has no “{field}”", field="same"))
        return as_value(identity)
    if kind == "anomaly":
        anomaly = reading.anomaly_from(reference, None, box_format)
        if anomaly.anomalous is None:
            raise ValueError(_("an object has no “{field}”", field="anomalous"))
        return as_value(anomaly)
    scene = reading.scene_from(reference, kind, None, box_format)
    if kind in MASK_KINDS and not scene.size:
        raise ValueError(_("an object has no “{field}”", field="size"))
    return as_value(scene)


def _from_words(dataset: DataSet, kind: str, words: set[str]) -> dict[str, Any]:
    """A word that is not known names a kind of anomaly, but only beside one that is known to mean normal."""
    from engines.vision.names import is_stranger, says_abnormal, says_same

    if kind == "identity":
        if all(says_same(word) is not None for word in words):
            return {word: as_value(Identity(says_same(word))) for word in words}
        return {word: as_value(Identity(name="" if is_stranger(word) else word)) for word in words}
    verdicts = {word: says_abnormal(word) for word in words}
    if None in verdicts.values() and False not in verdicts.values():
        message = _(
            "{path}: it is not known whether “{name}” means normal. Write normal and anomalous, or 0 and 1.",
            path=dataset.source,
            name=min(word for word, verdict in verdicts.items() if verdict is None)[:60],
        )
        raise InputError(message)
    return {word: as_value(Anomaly(verdict is not False)) for word, verdict in verdicts.items()}


def _from_files(
    dataset: DataSet, kind: str, settings: Settings, files: list[Path]
) -> tuple[list[Any], tuple[str, ...]]:
    from engines.datasets.formats.anomalies import marked_in
    from engines.datasets.labels.palette import mask_scenes
    from engines.vision.reading import completed

    if kind == "anomaly":
        return [as_value(marked_in(file)) for file in files], ()
    scenes, classes = mask_scenes(files, Path(dataset.source), Purpose(kind, settings))
    return [as_value(completed(scene, kind)) for scene in scenes], classes


def _shaped(dataset: DataSet, task: Task, settings: Settings) -> DataSet:
    kind, classes = task.answers[-1], dataset.classes
    files = {
        item.id: file
        for item in dataset.items
        if kind in (*MASK_KINDS, "anomaly") and (file := _file_of(item, dataset))
    }
    shapes: dict[str, Any] = {}
    if files:
        values, classes = _from_files(dataset, kind, settings, list(files.values()))
        shapes = dict(zip(files, values, strict=True))
    plain = [item for item in dataset.items if item.id not in files and not _is_json(item.reference)]
    if kind in ("anomaly", "identity"):
        pairs = {
            item.id for item in plain if kind == "identity" and len(item.media) > 1
        }  # A table may hold both forms.
        for group in ([item for item in plain if (item.id in pairs) == is_pair] for is_pair in (True, False)):
            by_word = _from_words(dataset, kind, {item.reference for item in group})
            shapes |= {item.id: by_word[item.reference] for item in group}
    for item in dataset.items:
        if item.id not in shapes and (kind in SHAPES or (_is_json(item.reference) and not item.options)):
            with blaming(dataset.locate(item)):
                shapes[item.id] = _from_json(item.reference, task.answers, settings.option("box_format"))
    tags = {NUMBERING_TAG: "palette"} if files and classes else {}
    items = (
        replace(item, reference=shapes.get(item.id, item.reference), tags=item.tags | tags) for item in dataset.items
    )
    return replace(dataset, items=tuple(items), classes=classes)


def _with_true_image(item: Item, dataset: DataSet) -> Item:
    file = _file_of(item, dataset)
    return (
        replace(item, media=(*item.media, Media("image", item.reference, str(file), is_reference=True)))
        if file
        else item
    )


def with_shapes(dataset: DataSet, task: Task, settings: Settings) -> DataSet:
    """A table's items, with their references in the form that the task's kinds of answer take."""
    if "identity" in task.answers:
        return with_trials(_shaped(dataset, task, settings), task, settings)
    if any(kind in SHAPES for kind in task.answers):
        return _shaped(dataset, task, settings)
    if "likeness" in task.answers:
        return replace(dataset, items=tuple(_with_true_image(item, dataset) for item in dataset.items))
    return dataset
