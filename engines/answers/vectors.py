"""Encode, then compare: embeddings in replies, and a run's gallery as one matrix."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from engines.answers.kind import Method
from engines.models.interface import Response

if TYPE_CHECKING:
    from engines.metrics.metric import Array

DIGITS = 9  # Similarities that differ only by a processor's order of summing must tie.
_SIMILARITIES_AT_ONCE = 4_000_000


class _Named(Struct):
    embeddings: list[list[float]] = []
    embedding: list[float] = []


_decode = msgspec.json.Decoder(_Named | list[Any]).decode
_decode_stored = msgspec.json.Decoder(tuple[int, Response]).decode_lines


def unit_vectors(text: str | None) -> "Array | None":
    """A row for each embedding in a reply. None if it holds none, or one that has no direction."""
    import numpy as np

    try:
        found = _decode(text or "")
        listed = found if isinstance(found, list) else found.embeddings or found.embedding
        rows = np.array(msgspec.convert(listed if isinstance(listed[0], list) else [listed], list[list[float]]))
    except (ValueError, IndexError, RecursionError):
        return None
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows / lengths if np.all((lengths > 0) & np.isfinite(lengths)) else None


def one_vector(text: str | None) -> "Array | None":
    """Several, such as those of a video's picture and sound, count equally."""
    if (rows := unit_vectors(text)) is None:
        return None
    total: Array = rows.sum(axis=0)
    length = float(total @ total) ** 0.5
    return total / length if length else None


class Gallery:
    """The embeddings that one run gave a method's gallery. An entry that the model refused is never found."""

    def __init__(self, method: Method) -> None:
        import numpy as np

        by_place = dict(pair for path in method.encoded for pair in _decode_stored(Path(path).read_bytes()))
        if len(by_place) < len(method.gallery):
            raise ValueError("The run's gallery has not been embedded.")
        self.responses = {method.gallery[place].id: response for place, response in by_place.items()}
        vectors = {place: one_vector(by_place[place].output) for place in sorted(by_place)}
        known = {place: vector for place, vector in vectors.items() if vector is not None}
        self.entries = [method.gallery[place] for place in known]
        self.places = {entry.id: place for place, entry in enumerate(self.entries)}
        self._matrix = np.array(list(known.values()))

    def similarities(self, queries: Sequence["Array | None"]) -> Iterator["Array | None"]:
        """Each query's cosine with every entry; None for one that is not of the gallery's length."""
        import numpy as np

        step = _SIMILARITIES_AT_ONCE // max(len(self.entries), 1) + 1
        for start in range(0, len(queries), step):
            group = queries[start : start + step]
            fits = [each is not None and each.shape == self._matrix.shape[1:] for each in group]
            usable = [each for each, is_usable in zip(group, fits, strict=True) if is_usable]
            rows = iter((np.array(usable) @ self._matrix.T).round(DIGITS) if usable else ())
            yield from (next(rows) if is_usable else None for is_usable in fits)


def gallery_of(method: Method) -> Gallery:
    cached: dict[str, Gallery] = method.__dict__
    if "encoded_gallery" not in cached:
        cached["encoded_gallery"] = Gallery(method)
    return cached["encoded_gallery"]
