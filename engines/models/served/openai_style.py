"""A model behind an OpenAI-compatible API. What a request wants chooses the endpoint."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial

import aiohttp
from msgspec import Struct
from msgspec.structs import replace

from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Finished, ModelSource, Request, Response, Traits
from engines.models.served import generating, perceiving
from engines.models.served.chat import AVOID, avoids, chat
from engines.models.served.http import Fault, Server, Session, decoded, fetch
from engines.settings import Settings

Endpoint = Callable[[Session, ModelSource, Request, Settings], Awaitable[Response]]

_ENDPOINTS: dict[str, Endpoint] = {
    "text": chat,
    "transcript": perceiving.transcript,
    "embedding": perceiving.embeddings,
    "audio": generating.speech,
    "image": generating.image,
    "video": generating.video,
}
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length"
    r"|longer than the (model's context|maximum model)|exceeds the (available|model's) context|Range of input length",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content_filter|content_policy_violation|data_inspection_failed|moderation_blocked", re.IGNORECASE
)


def _endpoint_for(request: Request, source: ModelSource) -> Endpoint:
    is_speech_to_speech = request.wants == "audio" and request.messages[-1].media
    hears_in_chat = request.wants == "transcript" and source.options.get("transcription") == "chat"
    return chat if is_speech_to_speech or hears_in_chat else _ENDPOINTS[request.wants]


def _avoiding(request: Request, fields: set[str]) -> Request:
    kept = {name: text for name, text in request.parameters.items() if name not in fields}
    return replace(request, parameters=kept | {AVOID: " ".join(fields)})


def _unwelcome_fields(request: Request, fault: Fault) -> list[str]:
    """What servers differ on, and this refusal may be about. Each can be left out or put another way."""
    suspects = {
        "response_format": request.wants == "image" and "response_format" in str(fault),
        "input_audio": "audio_url" in str(fault),
        "json_schema": "json_schema" in request.parameters,
    }
    return [field for field, is_suspect in suspects.items() if is_suspect and not avoids(request, field)]


class ServedModel:
    def __init__(self, source: ModelSource) -> None:
        self._source = source
        self._server = Server(source)
        self._avoided: set[str] = set()
        self.runtime = {"aiohttp": aiohttp.__version__}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        return self._server.respond(requests, settings, partial(self._attempt, settings))

    async def _attempt(self, settings: Settings, session: Session, request: Request, *tried: str) -> Response:
        request = _avoiding(request, {*self._avoided, *tried})
        try:
            return await _endpoint_for(request, self._source)(session, self._source, request, settings)
        except Fault as fault:
            # These are the model's own limits, not faults of the test.
            if _OVERFLOW.search(str(fault)):
                return Response(finish="too_long")
            if not fault.retry and _FILTERED.search(str(fault)):
                return Response(finish="refused")
            if not fault.retry and (fields := _unwelcome_fields(request, fault)):
                response = await self._attempt(settings, session, request, *tried, fields[0])
                self._avoided.add(fields[0])
                return response
            raise


class _Listed(Struct):
    id: str


class _Listing(Struct):
    data: list[_Listed]


def served_names(source: ModelSource) -> list[str]:
    """The models that the server says it has."""
    server = Server(source)

    async def attempt() -> _Listing:
        async with server.new_session() as session:
            return decoded(await fetch(session, "GET", f"{source.location}/models"), _Listing)

    listing = asyncio.run(server.retrying(attempt, Settings(timeout=15, retries=1)))[0]
    if isinstance(listing, Fault):
        raise InputError(_("{url} does not list its models ({cause}).", url=source.location, cause=str(listing)[:400]))
    return [model.id for model in listing.data]


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=("text", "image", "audio", "video"))


def open_model(source: ModelSource) -> ServedModel:
    return ServedModel(source)
