"""The endpoints that make speech, images and video."""

import asyncio
import re
import time
from collections.abc import Sequence
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from msgspec import Struct

from engines.datasets.items import Media
from engines.datasets.media import open_image
from engines.models.interface import ModelSource, Request, Response
from engines.models.media_parts import MIME_TYPES, SUFFIXES, content_of, generated, png_of
from engines.models.served.chat import avoids, voice_of
from engines.models.served.http import MAX_MEDIA_BYTES, Fault, Session, decoded, fetch
from engines.settings import Settings

FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 0.1, 2.0


class _Image(Struct):
    b64_json: bytes | None = None
    url: str | None = None


class _Images(Struct):
    data: list[_Image]


class _Job(Struct):
    id: str
    status: str
    error: object = None


def media_response(kind: str, content: bytes, started: float) -> Response:
    seconds = time.perf_counter() - started
    if content and not (file := generated(kind, content)):
        raise Fault(f"The reply is no {kind} file: {content[:300].decode(errors='replace')}")
    return Response(media=(file,) if content and file else (), seconds=seconds)


def multipart(fields: dict[str, str], files: Sequence[tuple[str, str, bytes]]) -> aiohttp.FormData:
    """Each file is its field, its kind of media and its content."""
    form = aiohttp.FormData(fields, quote_fields=False, default_to_multipart=True)
    for field, kind, content in files:
        form.add_field(field, content, filename=f"input{SUFFIXES[kind]}", content_type=MIME_TYPES[kind])
    return form


def _fields(source: ModelSource, request: Request, *names: str) -> dict[str, str]:
    given = {name: request.parameters[name] for name in names if name in request.parameters}
    if "size" in given:
        given["size"] = re.sub(r"\s*[×*X]\s*", "x", given["size"])
    return {"model": source.served_name, "prompt": request.messages[-1].text, **given}


def _inputs(request: Request) -> list[Media]:
    """In a later turn, the thing to edit is what the model made last."""
    return next((list(message.media) for message in reversed(request.messages) if message.media), [])


async def speech(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    body = {
        "model": source.served_name,
        "input": request.messages[-1].text,
        "voice": voice_of(request, source),
        "response_format": "wav",
    }
    started = time.perf_counter()
    content = await fetch(session, "POST", f"{source.location}/audio/speech", MAX_MEDIA_BYTES, json=body)
    return media_response("audio", content, started)


def _as_alpha(mask: Media) -> bytes:
    """Data sets mark what is to be edited in white; the API wants it transparent."""
    from PIL import Image

    with Image.open(mask.path) as stored:
        if stored.has_transparency_data and (cut_out := stored.convert("RGBA")).getchannel("A").getextrema()[0] == 0:
            return png_of(cut_out)
    marked = open_image(mask.path, mask.name).convert("L")
    half = max(marked.tobytes()) / 2  # Some masks are 0 and 1.
    cut_out = Image.new("RGBA", marked.size)
    cut_out.putalpha(marked.point(lambda level: 0 if level > half else 255))
    return png_of(cut_out)


def _edit_files(files: list[Media]) -> list[tuple[str, str, bytes]]:
    pictures = [file for file in files if file.purpose != "mask"]
    field = "image[]" if len(pictures) > 1 else "image"
    masks = [("mask", "image", _as_alpha(file)) for file in files if file.purpose == "mask"]
    return [(field, file.kind, content_of(file)) for file in pictures] + masks


async def _download(session: Session, source: ModelSource, link: str) -> bytes:
    url = urljoin(f"{source.location}/", link)
    if urlsplit(url)[:2] != urlsplit(source.location)[:2]:
        raise Fault(f"The image is on another server, {urlsplit(url).hostname}, which is not asked.", retry=False)
    return await fetch(session, "GET", url, MAX_MEDIA_BYTES)


async def image(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    fields = _fields(source, request, "size", "negative_prompt")
    if not avoids(request, "response_format"):  # Servers that always give base64 may refuse to be asked for it.
        fields["response_format"] = "b64_json"
    files = await asyncio.to_thread(_edit_files, _inputs(request))
    path, body = ("edits", {"data": multipart(fields, files)}) if files else ("generations", {"json": fields})
    started = time.perf_counter()
    made = decoded(await fetch(session, "POST", f"{source.location}/images/{path}", MAX_MEDIA_BYTES, **body), _Images)
    first = next(iter(made.data), _Image())
    content = first.b64_json or (await _download(session, source, first.url) if first.url else b"")
    return media_response("image", content, started)


async def video(session: Session, source: ModelSource, request: Request, settings: Settings) -> Response:
    """A job: it is posted, polled and downloaded. The time includes up to one wait between polls."""
    fields = _fields(source, request, "size", "seconds", "negative_prompt")
    files = [("input_reference", file.kind, await asyncio.to_thread(content_of, file)) for file in _inputs(request)[:1]]
    started, wait = time.perf_counter(), FIRST_POLL_SECONDS
    job = decoded(await fetch(session, "POST", f"{source.location}/videos", data=multipart(fields, files)), _Job)
    url = f"{source.location}/videos/{quote(job.id, safe='')}"
    while job.status in ("queued", "in_progress"):
        await asyncio.sleep(wait)
        wait = min(wait * 1.5, LAST_POLL_SECONDS)
        job = decoded(await fetch(session, "GET", url), _Job)
    if job.status != "completed":
        raise Fault(f"The job ended as {job.status}: {job.error}", retry=False)
    return media_response("video", await fetch(session, "GET", f"{url}/content", MAX_MEDIA_BYTES), started)
