"""Requests to a server: concurrency, deadlines, retries, and keeping the key out of what comes back."""

import asyncio
import email.utils
import queue
import random
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress

import aiohttp
from msgspec.structs import replace

from engines.errors import InputError
from engines.i18n import _
from engines.models.endpoints import KEY_VARIABLE, find_key
from engines.models.interface import MAX_REPLY_BYTES, Finished, ModelSource, Request, Response, faulted
from engines.settings import Settings

DEFAULT_CONCURRENCY = 8
FIRST_BACK_OFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 120.0
HEARTBEAT_SECONDS = 0.2

Attempt = Callable[[aiohttp.ClientSession, Request], Awaitable[Response]]


class Fault(Exception):
    """An attempt that gave no reply."""

    def __init__(self, cause: str, *, retry: bool = True, wait: float | None = None) -> None:
        super().__init__(cause)
        self.retry, self.wait = retry, wait


def _retry_after(header: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, email.utils.parsedate_to_datetime(header).timestamp() - time.time())
    return None


async def read_body(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in reply.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise Fault(f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB.", retry=False)
    return bytes(body)


async def raise_for_status(reply: aiohttp.ClientResponse) -> None:
    if reply.status == 200:
        return
    body = " ".join((await read_body(reply)).decode(errors="replace").split())
    cause = f"HTTP {reply.status}: {body}"
    if reply.status == 401:
        message = _(
            "{url} refuses the key. Put it in the environment variable {variable} or the system keyring. {cause}",
            url=reply.url,
            variable=KEY_VARIABLE,
            cause=cause,
        )
        raise InputError(message)
    if reply.status in (404, 405) or reply.status < 400:
        raise InputError(_("{url}: check the address and the model's name. {cause}", url=reply.url, cause=cause))
    is_passing = reply.status in (408, 429) or reply.status >= 500
    retry = is_passing and "insufficient_quota" not in body
    raise Fault(cause, retry=retry, wait=_retry_after(reply.headers.get("Retry-After", "")))


class Server:
    """It is reached directly: no proxy from the environment, and callers follow no redirect."""

    def __init__(self, source: ModelSource) -> None:
        self._key = find_key(source)

    def redact(self, text: str) -> str:
        # A very short key is a placeholder, such as "x"; replacing it would spoil the replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def new_session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def with_retries(self, attempt: Callable[[], Awaitable[Response]], settings: Settings) -> Response:
        number = 0
        while True:
            number += 1
            try:
                async with asyncio.timeout(settings.timeout):  # A total: keep-alives would defeat an idle time-out.
                    reply = await attempt()
                output = reply.output and self.redact(reply.output)
                return replace(reply, output=output, reasoning=self.redact(reply.reasoning), attempts=number)
            except InputError as error:
                raise InputError(self.redact(str(error))[:1000]) from None
            except TimeoutError:
                fault = Fault(f"No complete reply within {settings.timeout:g} s.")
            except aiohttp.ClientResponseError as error:  # Its repr would show the request's headers.
                fault = Fault(f"The reply is not valid HTTP: {error.message}")
            except (aiohttp.ClientError, OSError) as error:
                fault = Fault(f"{type(error).__name__}: {error}")
            except Fault as error:
                fault = error
            if not fault.retry or number > settings.retries:
                return replace(faulted(self.redact(str(fault))), attempts=number)
            back_off = FIRST_BACK_OFF_SECONDS * 2 ** (number - 1) * random.uniform(0.5, 1)
            await asyncio.sleep(min(back_off if fault.wait is None else fault.wait, MAX_WAIT_SECONDS))

    def respond(self, requests: Sequence[Request], settings: Settings, attempt: Attempt) -> Iterator[Finished]:
        """Requests run on a thread of their own, so that a pause stops new ones and spoils none in flight."""
        concurrency = settings.concurrency or DEFAULT_CONCURRENCY
        finished: queue.SimpleQueue[tuple[int, Response] | Exception] = queue.SimpleQueue()
        permits = asyncio.Semaphore(concurrency)

        async def ask(session: aiohttp.ClientSession, position: int) -> None:
            try:
                response = await self.with_retries(lambda: attempt(session, requests[position]), settings)
                finished.put((position, replace(response, alone=concurrency == 1)))
            except Exception as error:
                finished.put(error)

        async def ask_all() -> None:
            async with self.new_session() as session, asyncio.TaskGroup() as group:
                for position in range(len(requests)):
                    await permits.acquire()
                    group.create_task(ask(session, position))

        loop = asyncio.new_event_loop()
        work = loop.create_task(ask_all())
        thread = threading.Thread(target=loop.run_until_complete, args=(asyncio.wait([work]),), daemon=True)
        thread.start()
        try:
            remaining = len(requests)
            while remaining:
                try:
                    result = finished.get(timeout=HEARTBEAT_SECONDS)
                except queue.Empty:
                    yield []
                    continue
                if isinstance(result, Exception):
                    raise result
                loop.call_soon_threadsafe(permits.release)
                remaining -= 1
                yield [result]
        finally:
            if remaining:
                loop.call_soon_threadsafe(work.cancel)
            thread.join()
            loop.close()
