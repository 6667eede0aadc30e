"""The chat endpoint, with images, sound and video as parts of a message."""

import asyncio
import base64
import time
from typing import Any

import msgspec

from engines.datasets.items import Media
from engines.models.endpoints import server_options
from engines.models.interface import Message, ModelSource, Request, Response
from engines.models.media_parts import content_of, png_of, sampled_frames
from engines.models.served.chat_stream import read_reply
from engines.models.served.http import Session, raise_for_status
from engines.settings import Settings

AVOID = "avoid"  # A request's parameter: the fields that this server has refused.


def avoids(request: Request, field: str) -> bool:
    return field in request.parameters.get(AVOID, "").split()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _parts(file: Media, request: Request, source: ModelSource) -> list[dict[str, Any]]:
    if file.kind == "audio" and avoids(request, "input_audio"):  # SGLang's form
        return [{"type": "audio_url", "audio_url": {"url": f"data:audio/wav;base64,{_base64(content_of(file))}"}}]
    if file.kind == "audio":
        return [{"type": "input_audio", "input_audio": {"data": _base64(content_of(file)), "format": "wav"}}]
    options = server_options(source.options)
    if file.kind == "video" and options.video == "file":
        return [{"type": "video_url", "video_url": {"url": f"data:video/mp4;base64,{_base64(content_of(file))}"}}]
    pictures = map(png_of, sampled_frames(file, options.frames)) if file.kind == "video" else [content_of(file)]
    return [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{_base64(png)}"}} for png in pictures]


def _turn(message: Message, request: Request, source: ModelSource) -> dict[str, Any]:
    if not message.media or message.role != "user":
        return {"role": message.role, "content": message.text}
    parts = [part for file in message.media for part in _parts(file, request, source)]
    return {"role": message.role, "content": parts + [{"type": "text", "text": message.text}] * bool(message.text)}


async def turns_of(request: Request, source: ModelSource) -> list[dict[str, Any]]:
    """Media are encoded on another thread, so that the times of requests in flight stay true."""

    def turns() -> list[dict[str, Any]]:
        return [_turn(message, request, source) for message in request.messages]

    return await asyncio.to_thread(turns) if any(message.media for message in request.messages) else turns()


def voice_of(request: Request, source: ModelSource) -> str:
    return request.parameters.get("voice") or server_options(source.options).voice


async def chat(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    body: dict[str, Any] = {
        "model": source.served_name,
        "messages": await turns_of(request, source),
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        settings.token_limit_field: settings.max_new_tokens,
        **({"seed": request.seed} if settings.temperature else {}),
    }
    if schema := request.parameters.get("json_schema"):
        form = {"name": "reply", "strict": True, "schema": msgspec.json.decode(schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": form}
    if request.wants == "audio":  # Streamed sound has no container, and its rate is not stated.
        body |= {"modalities": ["text", "audio"], "audio": {"voice": voice_of(request, source), "format": "wav"}}
    else:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    started = time.perf_counter()
    async with session.post(f"{source.location}/chat/completions", json=body, allow_redirects=False) as reply:
        await raise_for_status(reply)
        return await read_reply(reply, started)
