"""Testing a connection one step at a time, so that the step which fails says what to mend."""

import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

from msgspec.structs import replace

from engines.errors import InputError
from engines.evaluation.wording import duration
from engines.findings import Finding
from engines.i18n import _
from engines.models.interface import Message, ModelSource, Request
from engines.models.served.openai_style import ServedModel, served_names
from engines.settings import Settings

CONNECT_SECONDS, REPLY_SECONDS = 5, 60


def _reach(url: str) -> Finding:
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or {"http": 80, "https": 443}[parts.scheme]
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except socket.gaierror:
        return Finding("reach", False, _("The name {host} is unknown on this network. Try its IP address.", host=host))
    except ConnectionRefusedError:
        message = _("{host} is there, but nothing listens on port {port}. Is the server running?", host=host, port=port)
        return Finding("reach", False, message)
    except OSError:
        return Finding(
            "reach", False, _("{host} does not answer. Check the cable, the address and the firewall.", host=host)
        )
    return Finding("reach", True, _("{host} accepts connections on port {port}.", host=host, port=port))


def _steps(source: ModelSource) -> Iterator[Finding]:
    yield _reach(source.location)
    try:
        names = served_names(source)
    except InputError:
        if not source.served_name:
            raise
        names = []  # Not every server lists its models; the request below will tell.
    if names:
        is_known = source.served_name in names or (not source.served_name and len(names) == 1)
        listed = {"url": source.location, "names": ", ".join(names[:20])}
        if is_known:
            yield Finding("models", True, _("{url} serves these models: {names}.", **listed))
        else:
            yield Finding("models", False, _("{url} serves these models: {names}. Name the one to test.", **listed))
    model = ServedModel(replace(source, served_name=source.served_name or next(iter(names), "")))
    settings = Settings(max_new_tokens=4, timeout=REPLY_SECONDS, retries=0)
    ((_position, response),) = (
        pair for step in model.respond([Request((Message("user", "Hello"),))], settings) for pair in step
    )
    if response.fault:
        yield Finding("chat", False, _("A chat request failed: {fault}", fault=response.fault[:400]))
    else:
        yield Finding("chat", True, _("A chat request was answered in {time}.", time=duration(response.seconds or 0)))


def probe(source: ModelSource) -> list[Finding]:
    """It stops at the first step that fails."""
    findings = []
    try:
        for finding in _steps(source):
            findings.append(finding)
            if not finding.passed:
                break
    except InputError as error:
        findings.append(Finding("request", False, str(error)))
    return findings
