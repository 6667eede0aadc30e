"""A station's log of one sitting: a line for each event, chained by the pack's key, and only ever added to."""

import hmac
import os
from pathlib import Path

import msgspec

from engines.errors import InputError
from engines.files import sync_folder
from engines.i18n import _
from engines.rating.events import Event, Feedback, Vote

_decode = msgspec.json.Decoder(Event).decode


class Journal:
    def __init__(self, path: Path, key: bytes) -> None:
        """Reads what is there. A last line that a crash cut short was never acknowledged, and is dropped."""
        self.path, self._key = path, key
        self.events: list[Event] = []
        self._link, self._size = b"", 0
        for number, line in enumerate(path.read_bytes().split(b"\n")[:-1] if path.exists() else [], 1):
            link, _space, body = line.partition(b" ")
            if link != self._link_for(body):
                raise InputError(_("{path}, line {line}: the log has been altered.", path=path, line=number))
            self.events.append(_decode(body))
            self._link, self._size = link, self._size + len(line) + 1
        self._file = path.open("ab", buffering=0)
        self._file.truncate(self._size)
        sync_folder(path.parent)

    def _link_for(self, body: bytes) -> bytes:
        return hmac.digest(self._key, self._link + body, "sha256")[:16].hex().encode()

    def add(self, event: Event) -> None:
        """What a rater gave is on disk when this returns. Timings go with the next vote, so that they delay nothing."""
        body = msgspec.json.encode(event)
        link = self._link_for(body)
        line = unwritten = b"%s %s\n" % (link, body)
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
            if isinstance(event, Vote | Feedback):
                os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(self._size)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._link, self._size = link, self._size + len(line)
        self.events.append(event)

    def close(self) -> None:
        self._file.close()
