"""A model behind an OpenAI-compatible chat API."""

import asyncio
import base64
import io
import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import aiohttp
import msgspec

from engines.datasets.items import Media
from engines.datasets.media import open_image
from engines.errors import InputError
from engines.i18n import _
from engines.models.chat_stream import read_reply
from engines.models.http import Fault, Server, raise_for_status, read_body
from engines.models.interface import Finished, Message, ModelSource, Request, Response, Traits
from engines.settings import Settings

_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length"
    r"|longer than the (model's context|maximum model)|exceeds the (available|model's) context|Range of input length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content_filter|content_policy_violation|data_inspection_failed", re.IGNORECASE)


def _image_part(file: Media) -> dict[str, Any]:
    """Sent upright and without metadata, which could name the class."""
    image, encoded = open_image(file.path, file.name), io.BytesIO()
    image.info.clear()
    image.save(encoded, "PNG", compress_level=1)
    url = f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _turn(message: Message) -> dict[str, Any]:
    if not message.media:
        return {"role": message.role, "content": message.text}
    return {"role": message.role, "content": [*map(_image_part, message.media), {"type": "text", "text": message.text}]}


class ChatModel:
    def __init__(self, source: ModelSource) -> None:
        self._source = source
        self._server = Server(source)
        self.runtime = {"aiohttp": aiohttp.__version__}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        return self._server.respond(requests, settings, partial(self._attempt, settings))

    async def _attempt(self, settings: Settings, session: aiohttp.ClientSession, request: Request) -> Response:
        body = {
            "model": self._source.served_name,
            "messages": [_turn(message) for message in request.messages],
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            settings.token_limit_field: settings.max_new_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
            **({"seed": request.seed} if settings.temperature else {}),
        }
        started = time.perf_counter()
        try:
            async with session.post(
                f"{self._source.location}/chat/completions", json=body, allow_redirects=False
            ) as reply:
                await raise_for_status(reply)
                return await read_reply(reply, started)
        except Fault as fault:
            # These are the model's own limits, not faults of the test.
            if _OVERFLOW.search(str(fault)):
                return Response(finish="too_long")
            if not fault.retry and _FILTERED.search(str(fault)):
                return Response(finish="refused")
            raise


class _Listed(msgspec.Struct):
    id: str


class _Listing(msgspec.Struct):
    data: list[_Listed]


def served_names(source: ModelSource) -> list[str]:
    """The models that the server says it has."""
    server = Server(source)

    async def attempt() -> Response:
        async with (
            server.new_session() as session,
            session.get(f"{source.location}/models", allow_redirects=False) as reply,
        ):
            await raise_for_status(reply)
            return Response((await read_body(reply)).decode(errors="replace"))

    response = asyncio.run(server.with_retries(attempt, Settings(timeout=15, retries=1)))
    try:
        return [model.id for model in msgspec.json.decode(response.output or "", type=_Listing).data]
    except msgspec.DecodeError as error:
        message = _("{url} does not list its models ({cause}).", url=source.location, cause=response.fault or error)
        raise InputError(message) from None


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=("text", "image"))


def open_model(source: ModelSource) -> ChatModel:
    return ChatModel(source)
