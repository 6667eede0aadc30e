"""Outputs that were made elsewhere, replayed as if they were a model."""

from collections.abc import Iterator, Sequence

from engines.datasets.predictions import Outputs
from engines.models.interface import Finished, Request, Response
from engines.settings import Settings

ABSENT = Response(finish="absent")
_AT_ONCE = 500


class ImportedOutputs:
    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs
        self.runtime: dict[str, str] = {}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        responses = [(place, self._outputs.get(request.item_id, ABSENT)) for place, request in enumerate(requests)]
        return (responses[start : start + _AT_ONCE] for start in range(0, len(responses), _AT_ONCE))
