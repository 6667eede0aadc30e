"""A vendor's own HTTP API, from a file with a template for the request and paths into the reply."""

import asyncio
import base64
import binascii
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp
from msgspec.structs import replace

from engines.datasets.items import Media, as_text
from engines.errors import InputError
from engines.files import read_structured
from engines.i18n import _
from engines.models.endpoints import checked_url
from engines.models.interface import MAX_REPLY_BYTES, Finished, ModelSource, Request, Response, Traits
from engines.models.media_parts import SUFFIXES, content_of
from engines.models.served.generating import media_response, multipart
from engines.models.served.http import MAX_MEDIA_BYTES, Fault, Server, Session, decoded, fetch
from engines.models.vendor_files import VendorApi
from engines.settings import Settings

_FIELD = re.compile(r"\{(\w+)\}")
_MEDIA_FIELDS = {"image": "image", "mask": "image", "reference": "image", "audio": "audio", "video": "video"}
_PARAMETERS = ("negative_prompt", "size", "seconds", "voice", "language")
_TEXT_FIELDS = ("prompt", "messages", "max_new_tokens", "temperature", "top_p", "seed", "key", *_PARAMETERS)
_MISSING = object()


def _fields_in(template: Any) -> set[str]:
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return {name for part in parts for name in _fields_in(part)}
    return set(_FIELD.findall(template)) if isinstance(template, str) else set()


def _filled(template: Any, value_of: Callable[[str], Any]) -> Any:
    """Values go into the parsed structure, so an item's text cannot change it. A lone field keeps its type."""
    if isinstance(template, dict):
        filled = {name: _filled(part, value_of) for name, part in template.items()}
        return {name: value for name, value in filled.items() if value is not None}
    if isinstance(template, list):
        return [_filled(part, value_of) for part in template]
    if isinstance(template, str) and (lone := _FIELD.fullmatch(template)):
        return value_of(lone[1])
    return _FIELD.sub(lambda field: as_text(value_of(field[1])), template) if isinstance(template, str) else template


def _at(value: Any, path: str) -> Any:
    for step in re.findall(r"[^.\[\]]+", path):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and step in value:
            value = value[step]
        else:
            return _MISSING
    return value


def read_api(path: Path) -> VendorApi:
    api = read_structured(path, VendorApi)
    unknown = _fields_in(api.body) - {*_TEXT_FIELDS, *_MEDIA_FIELDS} | _fields_in([api.headers, api.query]) - {"key"}
    if unknown:
        raise InputError(
            _("{path}: the field {field} cannot be used there.", path=path, field="{" + min(unknown) + "}")
        )
    used = _fields_in(api.body)
    if unsent := [kind for kind in api.inputs if not used & ({"prompt", "messages"} if kind == "text" else {kind})]:
        raise InputError(
            _("{path}: “{name}” is among the inputs, but the body does not send it.", path=path, name=unsent[0])
        )
    return replace(api, url=checked_url(api.url))


class TemplatedModel:
    def __init__(self, source: ModelSource) -> None:
        self._api = read_api(Path(source.location))
        sends_key_itself = "key" in _fields_in([self._api.body, self._api.query])
        headers = {} if self._api.headers is None and sends_key_itself else self._api.headers
        self._server = Server(replace(source, location=self._api.url), headers)
        self.runtime = {"aiohttp": aiohttp.__version__, "url": self._api.url}

    def respond(self, requests: Sequence[Request], settings: Settings) -> Iterator[Finished]:
        if "messages" not in _fields_in(self._api.body) and any(len(request.messages) > 1 for request in requests):
            raise InputError(_("Dialogues, examples and system prompts need {field} in the body.", field="{messages}"))
        return self._server.respond(requests, settings, partial(self._attempt, settings))

    def _body(self, request: Request, settings: Settings) -> dict[str, Any]:
        values = {
            "prompt": request.messages[-1].text,
            "messages": [{"role": message.role, "content": message.text} for message in request.messages],
            "max_new_tokens": settings.max_new_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "seed": request.seed,
            "key": self._server.key,
        } | request.parameters
        files: dict[str, Media] = {}
        for file in request.messages[-1].media:
            if files.setdefault(file.purpose or file.kind, file) is not file:
                raise InputError(_("An item has several files of one kind, and the template can send only one."))

        def value_of(name: str) -> Any:
            if name not in files:
                return values.get(name)
            content = content_of(files[name])
            return (files[name].kind, content) if self._api.encoding == "form" else base64.b64encode(content).decode()

        body = _filled(self._api.body, value_of)
        if self._api.encoding == "json":
            return {"json": body}
        uploads = [(name, *value) for name, value in body.items() if isinstance(value, tuple)]
        texts = {name: as_text(value) for name, value in body.items() if not isinstance(value, tuple)}
        return {"data": multipart(texts, uploads)}

    async def _attempt(self, settings: Settings, session: Session, request: Request) -> Response:
        body = await asyncio.to_thread(self._body, request, settings)
        query = _filled(self._api.query, lambda _name: self._server.key)
        is_media, paths = request.wants in SUFFIXES, self._api.reply
        started = time.perf_counter()
        content = await fetch(
            session, "POST", self._api.url, MAX_MEDIA_BYTES if is_media else MAX_REPLY_BYTES, params=query, **body
        )
        if not paths.output:
            text = Response(content.decode(errors="replace"), seconds=time.perf_counter() - started)
            return media_response(request.wants, content, started) if is_media else text
        reply = decoded(content, object)
        error, output = _at(reply, paths.error) if paths.error else None, _at(reply, paths.output)
        if output is _MISSING or (error and error is not _MISSING and error != paths.no_error):
            raise Fault(
                f"The reply has an error, or nothing at {paths.output}: {content[:4000].decode(errors='replace')}"
            )
        if is_media:
            try:
                return media_response(
                    request.wants, base64.b64decode(as_text(output).rpartition("base64,")[2]), started
                )
            except (binascii.Error, ValueError):
                raise Fault(f"What is at {paths.output} is not base64.", retry=False) from None
        if request.wants == "embedding":
            output = {"embeddings": [output]}
        is_cut = bool(paths.finish) and _at(reply, paths.finish) in paths.cut_off
        return Response(
            None if output is None else as_text(output),
            "length" if is_cut else "stop",
            seconds=time.perf_counter() - started,
        )


def traits(source: ModelSource) -> Traits:
    return Traits(inputs=read_api(Path(source.location)).inputs)


def open_model(source: ModelSource) -> TemplatedModel:
    return TemplatedModel(source)
