"""Recognising a speaker, a face or an object from embeddings: a pair by their cosine, a name by the nearest entry."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from engines.answers.kind import Method
from engines.answers.vectors import DIGITS, gallery_of, unit_vectors
from engines.datasets.formats.subjects import ENROLLED
from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import _
from engines.vision.shapes import Identity, to_json


def _is_pair(item: Item) -> bool:
    return "same" in item.reference


def _gallery(dataset: DataSet) -> tuple[Item, ...]:
    """The enrolled files or, where the data marks none, every named item: each is then sought among the others."""
    enrolled = tuple(
        Item(
            file.purpose + file.name,
            reference={"name": subject},
            media=(replace(file, is_reference=False, purpose=""),),
        )
        for item in dataset.items
        for file in item.media
        if (subject := file.purpose.removeprefix(ENROLLED)) != file.purpose
    )
    named = [item for item in dataset.items if item.reference.get("name")]
    gallery = enrolled or tuple(Item(item.id, reference=item.reference, media=item.media) for item in named)
    counts = Counter(entry.reference["name"] for entry in gallery)
    if alone := next((item for item in named if counts[item.reference["name"]] < (1 if enrolled else 2)), None):
        message = _(
            "{where}: no other sample of “{name}” is enrolled. Add one, or call this one unknown.",
            where=dataset.locate(alone),
            name=alone.reference["name"][:60],
        )
        raise InputError(message)
    if len(counts) < 2 or not all(entry.media for entry in gallery):
        raise InputError(_("{path}: identification needs the files of two subjects or more.", path=dataset.source))
    return gallery


def for_model(method: Method, dataset: DataSet, items: Sequence[Item], is_encoder: bool | None) -> Method:
    is_encoded = method.settings.option("identified_by") == "embeddings" if is_encoder is None else is_encoder
    options = method.settings.options | {"identified_by": "embeddings" if is_encoded else "answer"}
    method = replace(method, settings=replace(method.settings, options=options), is_encoded=is_encoded)
    if not is_encoded or all(map(_is_pair, items)):
        return method
    has_strangers = any(item.reference.get("name") == "" for item in dataset.items)
    return replace(method, examples=_gallery(dataset), forms={"set": "open" if has_strangers else "closed"})


def _verified(text: str) -> str:
    rows = unit_vectors(text)
    if rows is None or len(rows) != 2:
        return "{}"
    return to_json(Identity(similarity=round(float(rows[0] @ rows[1]), DIGITS)))


def from_vectors(pairs: Sequence[tuple[Item, str]], method: Method) -> list[str]:
    """The threshold turns a subject away only in an open set: in a closed one, the nearest is the answer."""
    nearest = gallery_of(method).nearest([pair for pair in pairs if not _is_pair(pair[0])], 2)

    def identified(item: Item) -> str:
        if not (others := [match for match in next(nearest) if match[0].id != item.id]):
            return "{}"
        entry, cosine = others[0]
        return to_json(
            Identity(name=entry.reference["name"], similarity=cosine if method.forms["set"] == "open" else None)
        )

    return [_verified(text) if _is_pair(item) else identified(item) for item, text in pairs]
