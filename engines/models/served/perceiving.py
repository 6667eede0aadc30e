"""The endpoints that transcribe speech and embed."""

import asyncio
import time

from msgspec import Struct
from msgspec.structs import replace

from engines.models.interface import Message, ModelSource, Request, Response
from engines.models.media_parts import content_of
from engines.models.served.chat import turns_of
from engines.models.served.generating import multipart
from engines.models.served.http import Fault, Session, decoded, fetch
from engines.settings import Settings
from engines.vision.shapes import Identity, to_json


class _Transcript(Struct):
    text: str


class _Embedding(Struct):
    embedding: tuple[float, ...]


class _Embeddings(Struct):
    data: list[_Embedding]


async def transcript(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    fields = {"model": source.served_name, "response_format": "json", "temperature": f"{settings.temperature:g}"}
    fields |= {"language": language} if (language := request.parameters.get("language")) else {}
    sound = await asyncio.to_thread(content_of, request.messages[-1].media[0])
    started = time.perf_counter()
    form = multipart(fields, [("file", "audio", sound)])
    heard = decoded(await fetch(session, "POST", f"{source.location}/audio/transcriptions", data=form), _Transcript)
    return Response(heard.text, seconds=time.perf_counter() - started)


async def embeddings(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    """One call for each vector, so that their order cannot be mistaken. Media go as chat parts, as vLLM takes them."""
    last = request.messages[-1]
    alone = (replace(request, messages=(Message("user", "", (file,)),)) for file in last.media)
    inputs: list[dict[str, object]] = [{"messages": await turns_of(each, source)} for each in alone]
    started, vectors = time.perf_counter(), []
    for given in inputs or [{"input": last.text}]:
        body = {"model": source.served_name, "encoding_format": "float", **given}
        found = decoded(await fetch(session, "POST", f"{source.location}/embeddings", json=body), _Embeddings).data
        if len(found) != 1 or not found[0].embedding:
            raise Fault(f"One vector was asked for, and {len(found)} came.")
        vectors.append(found[0].embedding)
    return Response(to_json(Identity(embeddings=tuple(vectors))), seconds=time.perf_counter() - started)
