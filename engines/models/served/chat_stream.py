"""Reading an OpenAI-style chat reply, streamed or whole."""

import time
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from msgspec import Struct

from engines.models.interface import Finish, Response
from engines.models.media_parts import generated
from engines.models.served.http import Fault, check_size, decoded, read_body

_FINISHES: dict[str, Finish] = {
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "stop_sequence": "stop",
    "tool_calls": "stop",
    "length": "length",
    "repetition": "length",  # vLLM cut off a model that was going round in circles.
    "content_filter": "refused",
    "sensitive": "refused",
}


class _Audio(Struct):
    data: bytes = b""
    transcript: str | None = None


class _Delta(Struct):
    audio: _Audio | None = None
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None
    object: str | None = None


async def _payloads(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """The data of each server-sent event, or the one body of a server that does not stream."""
    if reply.content_type == "application/json":
        yield await read_body(reply)
        return
    pending = bytearray()
    async for chunk in reply.content.iter_any():
        pending += chunk
        check_size(len(pending))
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            for line in lines:
                if line.startswith(b"error:"):
                    raise Fault(line.decode(errors="replace"))
                if line.startswith(b"data:") and (data := bytes(line[5:].strip())) not in (b"", b"[DONE]"):
                    yield data


async def read_reply(reply: aiohttp.ClientResponse, started: float) -> Response:
    """Only a reply that ends with a known finish reason is accepted."""
    sound = _Audio()
    content: list[str] = []
    reasoning: list[str] = []
    reason, usage, first_token_seconds, is_refusal, size = None, _Usage(), None, False, 0
    async for payload in _payloads(reply):
        chunk = decoded(payload, _Chunk)
        if chunk.error or chunk.object == "error":
            raise Fault(payload.decode(errors="replace"))
        usage = chunk.usage or usage
        choices = chunk.choices or []
        # vLLM-Omni gives the words and the sound as two choices.
        sound = next((each.message.audio for each in choices if each.message and each.message.audio), sound)
        for choice in choices[:1]:
            delta = choice.delta or choice.message or _Delta()
            text, thought = (
                delta.content or delta.refusal or sound.transcript,
                delta.reasoning_content or delta.reasoning,
            )
            content += [text] if text else []
            reasoning += [thought] if thought else []
            if (text or thought) and choice.delta and first_token_seconds is None:
                first_token_seconds = time.perf_counter() - started
            is_refusal = is_refusal or bool(delta.refusal)
            reason = choice.finish_reason or reason
            size += len(text or "") + len(thought or "")
        check_size(size)
    if reason not in _FINISHES:
        raise Fault(f"The reply ended with the reason {reason!r}." if reason else "The reply was cut off.")
    return Response(
        output="".join(content) if content else None,
        finish="refused" if is_refusal else _FINISHES[reason],
        media=(file,) if (file := generated("audio", sound.data)) else (),
        reasoning="".join(reasoning),
        seconds=time.perf_counter() - started,
        first_token_seconds=first_token_seconds,
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )
