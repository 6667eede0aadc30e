"""Encoders of text, pictures, video or sound that share one space, as described graphs in one folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from engines.errors import InputError
from engines.i18n import _
from engines.models.described.description import Embedding
from engines.models.hub_layout import description_kinds
from engines.models.interface import Finished, Model, ModelSource, Request, Traits, faulted
from engines.models.sources import driver_of, local_source
from engines.settings import Settings


def _parts(source: ModelSource) -> dict[str, ModelSource]:
    """By the medium that each takes."""
    parts: dict[str, ModelSource] = {}
    for graph, kind in description_kinds(Path(source.location)).items():
        part, medium = replace(local_source(graph), options=source.options), "video" if kind == "clip" else kind
        if medium in parts or driver_of(part).traits(part).answers != Embedding.ANSWERS:
            message = _(
                "{path}: paired encoders must each give an embedding, of an input of its own. Or choose one file.",
                path=source.location,
            )
            raise InputError(message)
        parts[medium] = part
    return parts


class PairedEncoders:
    def __init__(self, source: ModelSource) -> None:
        self._parts: dict[str, Model] = {
            name: driver_of(part).open_model(part) for name, part in _parts(source).items()
        }
        self.runtime = {name: value for part in self._parts.values() for name, value in part.runtime.items()}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        """A request's files are encoded or, if it has none, its text."""
        by_medium: dict[str, list[int]] = {}
        for position, request in enumerate(requests):
            media = sorted({file.kind for file in request.messages[-1].media})
            by_medium.setdefault(" + ".join(media) or "text", []).append(position)
        for medium, positions in by_medium.items():
            if medium not in self._parts:
                fault = faulted(_("The model has no one encoder for {medium}.", medium=medium))
                yield [(position, fault) for position in positions]
                continue
            for step in self._parts[medium].respond([requests[position] for position in positions], settings):
                yield [(positions[index], response) for index, response in step]


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=tuple(_parts(source)), answers=Embedding.ANSWERS)


def open_model(source: ModelSource) -> PairedEncoders:
    return PairedEncoders(source)
