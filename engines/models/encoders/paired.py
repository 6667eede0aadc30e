"""Encoders of text, pictures, video or sound that share one space, as described graphs in one folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from engines.errors import InputError
from engines.i18n import _
from engines.models.described.description import Embedding
from engines.models.hub_layout import description_kinds
from engines.models.interface import Finished, Model, ModelSource, Request, Response, Traits, faulted
from engines.models.sources import driver_of, local_source
from engines.settings import Settings
from engines.vision.shapes import Identity, to_json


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
        """Each of a request's files is encoded or, if it has none, its text."""
        shares: dict[str, list[tuple[int, int, Request]]] = {}
        found: dict[int, list[Response | None]] = {}
        for position, request in enumerate(requests):
            message = request.messages[-1]
            singles = [(file.kind, replace(message, media=(file,))) for file in message.media] or [("text", message)]
            if lacking := next((medium for medium, _single in singles if medium not in self._parts), None):
                yield [(position, faulted(_("The model has no encoder for {medium}.", medium=lacking)))]
                continue
            found[position] = [None] * len(singles)
            for place, (medium, single) in enumerate(singles):
                shares.setdefault(medium, []).append((position, place, replace(request, messages=(single,))))
        for medium, share in shares.items():
            for step in self._parts[medium].respond([request for _position, _place, request in share], settings):
                finished = []
                for index, response in step:
                    position, place, _request = share[index]
                    found[position][place] = response
                    if all(found[position]):
                        finished.append((position, _together([*filter(None, found.pop(position))])))
                yield finished


def _together(responses: Sequence[Response]) -> Response:
    if len(responses) == 1 or not all(each.output for each in responses):
        return next((each for each in responses if not each.output), responses[0])
    shapes = (msgspec.json.decode(each.output or "", type=Identity) for each in responses)
    output = to_json(Identity(embeddings=tuple(vector for shape in shapes for vector in shape.embeddings)))
    seconds = sum(each.seconds or 0 for each in responses)
    return Response(output, seconds=seconds, alone=all(each.alone for each in responses))


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=tuple(_parts(source)), answers=Embedding.ANSWERS)


def open_model(source: ModelSource) -> PairedEncoders:
    return PairedEncoders(source)
