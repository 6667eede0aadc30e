"""A chat server on loopback whose every reply a test can script."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from engines.models.interface import ModelSource


@dataclass
class Raw:
    """A reply exactly as given. With no status, the connection is just dropped."""

    body: bytes = b""
    status: int | None = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/event-stream"})


def events(*payloads):
    return Raw(
        b"".join(f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n".encode() for each in payloads)
    )


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def streamed(text, finish="stop"):
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
    halves = [delta(content=text[: len(text) // 2]), delta(content=text[len(text) // 2 :])]
    return events(delta(role="assistant"), *halves, delta(finish), usage, "[DONE]")


def http_error(status, message="", **headers):
    return Raw(
        json.dumps({"error": {"message": message}}).encode(), status, {"Content-Type": "application/json", **headers}
    )


def add_up(prompt):
    """Answers the items of `write_sums` rightly."""
    return f"Answer: {sum(map(int, re.findall(r'[0-9]+', prompt.rpartition('What is')[2])))}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_arguments):
        pass

    def _send(self, reply):
        if reply.status is None:
            return
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            for part in [reply.body] if isinstance(reply.body, bytes) else reply.body:
                self.wfile.write(part)

    def do_GET(self):
        listing = {"data": [{"id": name} for name in self.server.models]}
        self._send(Raw(json.dumps(listing).encode(), headers={"Content-Type": "application/json"}))

    def do_POST(self):
        server, content = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(content)
        with server.lock:
            server.requests.append(body)
            server.keys.append(self.headers["Authorization"])
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        reply = server.reply(body["messages"][-1]["content"])
        with server.lock:
            server.in_flight -= 1
        self._send(streamed(reply) if isinstance(reply, str) else reply)


class ChatServer(ThreadingHTTPServer):
    """`reply` takes the last message's content, and gives a text or a Raw."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.source = ModelSource(kind="chat", name="scripted", location=self.url, served_name="scripted")
        self.models, self.reply = ["scripted"], add_up
        self.requests, self.keys, self.lock = [], [], threading.Lock()
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_arguments):
        """A client that is killed mid-request is part of some tests."""

    def script(self, *replies):
        """These replies in turn; the last one repeats."""
        waiting = list(replies)
        self.reply = lambda _prompt: waiting.pop(0) if len(waiting) > 1 else waiting[0]
