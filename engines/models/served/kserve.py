"""A tensor model on a KServe v2 server, such as Triton, used in place of an ONNX Runtime session."""

import asyncio
import math
import threading
import weakref
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engines.errors import InputError
from engines.i18n import _
from engines.models.endpoints import base_url
from engines.models.interface import ModelSource
from engines.models.served.http import (
    MAX_MEDIA_BYTES,
    Fault,
    Server,
    Session,
    decoded,
    fetch,
    raise_for_status,
    read_body,
)
from engines.settings import Settings

T = TypeVar("T")

_HEADER_LENGTH = "Inference-Header-Content-Length"
_TYPES = {"BOOL": "bool", "FP16": "float16", "FP32": "float32", "FP64": "float64"}
_TYPES |= {f"{sign}INT{bits}": f"{sign}int{bits}".lower() for sign in ("", "U") for bits in (8, 16, 32, 64)}
_DATATYPES = {element: datatype for datatype, element in _TYPES.items()}


class RemoteFault(Exception):
    """One inference failed, after retries."""


class Port(Struct):
    """An input or an output, with the attributes that ONNX Runtime gives its own."""

    name: str
    datatype: str
    dimensions: list[int] = msgspec.field(name="shape")

    @property
    def shape(self) -> list[int | None]:
        return [None if size < 0 else size for size in self.dimensions]

    @property
    def type(self) -> str:
        element = _TYPES.get(self.datatype, self.datatype)
        return f"tensor({ {'float32': 'float', 'float64': 'double'}.get(element, element) })"


class _Metadata(Struct):
    platform: str = ""
    inputs: list[Port] = []
    outputs: list[Port] = []


class _ServerMetadata(Struct):
    extensions: list[str] = []


class _Tensor(Struct):
    name: str
    datatype: str
    shape: list[int]
    data: list[Any] | None = None
    parameters: dict[str, Any] | None = None


class _Inference(Struct):
    outputs: list[_Tensor]


def _encoded(feeds: Mapping[str, NDArray[Any]], is_binary: bool) -> tuple[bytes, dict[str, str]]:
    """With the binary extension, the tensors' bytes follow the JSON."""
    inputs = [
        {"name": name, "shape": feed.shape, "datatype": _DATATYPES[feed.dtype.name]}
        | ({"parameters": {"binary_data_size": feed.nbytes}} if is_binary else {"data": feed.ravel().tolist()})
        for name, feed in feeds.items()
    ]
    if not is_binary:
        return msgspec.json.encode({"inputs": inputs}), {"Content-Type": "application/json"}
    header = msgspec.json.encode({"inputs": inputs, "parameters": {"binary_data_output": True}})
    body = b"".join([header, *(feed.tobytes() for feed in feeds.values())])
    return body, {"Content-Type": "application/octet-stream", _HEADER_LENGTH: str(len(header))}


def _tensors(body: bytes, header_length: str | None) -> dict[str, NDArray[Any]]:
    tensors = {}
    try:
        position = int(header_length or len(body))
        for output in decoded(body[:position], _Inference).outputs:
            element = np.dtype(_TYPES[output.datatype])
            if size := (output.parameters or {}).get("binary_data_size"):
                values = np.frombuffer(body, element, math.prod(output.shape), position)
                position += size
            else:
                values = np.array(output.data or [], element)
            tensors[output.name] = values.reshape(output.shape)
    except (KeyError, ValueError, TypeError, OverflowError) as error:
        raise Fault(f"The reply's tensors cannot be read ({error!r}).", retry=False) from None
    return tensors


def _serve(loop: asyncio.AbstractEventLoop, session: Session) -> None:
    """Until the loop is stopped, which the garbage collector may ask for from any thread and inside any other loop."""
    loop.run_forever()
    loop.run_until_complete(session.close())
    loop.close()


class RemoteSession:
    """`url` ends in /v2/models/NAME, or in /v2/models/NAME/versions/N. Set `settings` for the time-out and retries."""

    def __init__(self, url: str, source: ModelSource) -> None:
        self._url = base_url(url).removesuffix("/infer")
        root, models, _name = self._url.partition("/v2/models/")
        if not models:
            raise InputError(_("A KServe model's address must look like http://host:port/v2/models/NAME."))
        self._server = Server(msgspec.structs.replace(source, location=self._url))
        self.settings = Settings(timeout=15, retries=1)
        self._loop = asyncio.new_event_loop()
        self._session = self._loop.run_until_complete(self._connect())
        threading.Thread(target=_serve, args=(self._loop, self._session), daemon=True).start()
        self.close = weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)
        try:
            self._metadata = self._call(lambda: self._get(self._url, _Metadata))
            extensions = self._call(lambda: self._get(f"{root}/v2", _ServerMetadata)).extensions
        except InputError:
            self.close()
            raise
        except RemoteFault as fault:
            self.close()
            raise InputError(_("{url} does not describe its model ({cause}).", url=self._url, cause=fault)) from None
        if not self._metadata.inputs:
            self.close()
            raise InputError(_("{url} does not describe its model ({cause}).", url=self._url, cause="inputs: []"))
        # FP16 cannot go as JSON.
        self._is_binary = "binary_tensor_data" in extensions or any(p.datatype == "FP16" for p in self._metadata.inputs)
        self.settings = Settings()

    async def _connect(self) -> Session:
        return self._server.new_session()

    async def _get(self, url: str, shape: type[T]) -> T:
        return decoded(await fetch(self._session, "GET", url), shape)

    def _call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        outcome = asyncio.run_coroutine_threadsafe(self._server.retrying(attempt, self.settings), self._loop).result()[
            0
        ]
        if isinstance(outcome, Fault):
            raise RemoteFault(str(outcome)[:2000])
        return outcome

    def get_inputs(self) -> list[Port]:
        return self._metadata.inputs

    def get_outputs(self) -> list[Port]:
        return self._metadata.outputs

    def get_providers(self) -> list[str]:
        return [f"KServe v2 {self._metadata.platform} {self._url}"]

    def run(self, names: Sequence[str] | None, feeds: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        body, headers = _encoded(feeds, self._is_binary)

        async def infer() -> list[NDArray[Any]]:
            async with self._session.post(
                f"{self._url}/infer", data=body, headers=headers, allow_redirects=False
            ) as reply:
                await raise_for_status(reply)
                tensors = _tensors(await read_body(reply, MAX_MEDIA_BYTES), reply.headers.get(_HEADER_LENGTH))
            wanted = names or [port.name for port in self._metadata.outputs] or list(tensors)
            if missing := [name for name in wanted if name not in tensors]:
                raise Fault(f"The reply lacks the output {missing[0]}.", retry=False)
            return [tensors[name] for name in wanted]

        return self._call(infer)
