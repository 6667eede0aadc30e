"""Whether two images or recordings are of one subject, or which subject one is of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from engines.answers import enrolment
from engines.answers.decisions import (
    alarm_tallies,
    bare_number,
    decision_tallies,
    recognition_tallies,
    verdict_in,
)
from engines.answers.kind import Method, Tallies
from engines.answers.shaped import shaped_kind
from engines.answers.text import sounds_like_refusal, statements, tidy
from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation
from engines.vision.names import is_stranger, name_key, says_same
from engines.vision.reading import json_in
from engines.vision.shapes import Identity, as_shape

NAMES = ("different", "same")


def _cosine(embeddings: Sequence[Sequence[float]]) -> float:
    one, other = np.array(embeddings)
    if not (length := np.linalg.norm(one) * np.linalg.norm(other)):
        raise ValueError
    return float(one @ other / length)


def _comparison(text: str, threshold: float) -> Identity:
    if (number := bare_number(text)) is not None:
        return Identity(number >= threshold, number)
    if (verdict := verdict_in(text, says_same)) is not None:
        return Identity(verdict)
    found = as_shape(json_in(text), Identity)
    if found.same is not None:
        return Identity(found.same, found.similarity)
    similarity = _cosine(found.embeddings) if found.similarity is None else found.similarity
    return Identity(similarity >= threshold, similarity)


def _naming(text: str, threshold: float) -> Identity:
    if text.startswith(("{", "```")):
        found = as_shape(json_in(text), Identity)
    else:
        found = Identity(name=next((statement.text for statement in statements(tidy(text))), tidy(text)))
    if found.name is None or sounds_like_refusal(found.name):
        raise ValueError
    is_rejected = is_stranger(found.name) or (found.similarity is not None and found.similarity < threshold)
    return Identity(name="" if is_rejected else found.name, similarity=found.similarity)


def parse(text: str, item: Item, method: Method) -> Identity:
    """The item's form, not its answer, tells which question was asked."""
    return (_comparison if "same" in item.reference else _naming)(text, method.settings.option("threshold"))


def _counts(form: str, *, is_positive: bool, is_right: bool, is_claim: bool) -> Tallies:
    """A wrong name for an enrolled subject is both a false claim and a miss."""
    return {
        form: int(is_right),
        "tp": int(is_positive and is_right),
        "fp": int(is_claim and not is_right),
        "fn": int(is_positive and not is_right),
    }


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    true, found = as_shape(item.reference, Identity), as_shape(answer or {}, Identity)
    has_counts = "f1" in method.task.metrics
    if true.same is not None:
        counts = _counts(
            "verification", is_positive=true.same, is_right=found.same == true.same, is_claim=bool(found.same)
        )
        return decision_tallies(true.same, found.same, found.similarity, NAMES) | (counts if has_counts else {})
    is_right = found.name is not None and name_key(found.name) == name_key(true.name or "")
    is_accepted = None if found.name is None else is_right if true.name else bool(found.name)
    counts = (
        _counts("identification", is_positive=bool(true.name), is_right=is_right, is_claim=bool(found.name))
        if has_counts
        else {}
    )
    return recognition_tallies(is_right, bool(found.name)) | alarm_tallies(bool(true.name), is_accepted) | counts


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    forms, wanted = {"same" in item.reference for item in items}, method.settings.option("trials")
    if wanted != "identification" and (True not in forms or (wanted == "verification" and False in forms)):
        message = _(
            "{path}: pairs are made when the data is read. Import it with the setting trials.", path=dataset.source
        )
        raise InputError(message)
    return replace(method, classes=tuple(sorted({item.reference.get("name", "") for item in items} - {""}))), []


KIND = shaped_kind(parse, tally, prepare=prepare, for_model=enrolment.for_model, from_vectors=enrolment.from_vectors)
