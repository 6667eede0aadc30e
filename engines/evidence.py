"""A folder of files named by their SHA-256. Any process may add to it; only the record says what belongs."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engines.datasets.items import Item, Media
from engines.errors import InputError
from engines.files import sha256_of_file, write_atomically
from engines.i18n import _
from engines.models.interface import Response

H = TypeVar("H", Item, Response)


class EvidenceStore(Struct, frozen=True):
    folder: Path

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def is_intact(self, sha256: str) -> bool:
        return self.path(sha256).is_file() and sha256_of_file(self.path(sha256)) == sha256

    def put(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        if not self.is_intact(sha256):
            write_atomically(self.path(sha256), content)
        return sha256

    def get(self, sha256: str) -> bytes:
        content = self.path(sha256).read_bytes()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise InputError(_("{path}: this evidence file has been changed.", path=self.path(sha256)))
        return content

    def put_media(self, holders: Sequence[H]) -> list[H]:
        """Copies in the files of items or responses, and returns those pointing at the copies."""
        paths = list({file.path for holder in holders for file in holder.media if not file.sha256})
        if not paths:
            return self.located(holders)
        with ThreadPoolExecutor(16) as pool:  # Most of the time goes in waiting for the disk.
            hashes = dict(zip(paths, pool.map(lambda path: self.put(Path(path).read_bytes()), paths), strict=True))
        return self.located(_with_media(holders, lambda file: replace(file, sha256=file.sha256 or hashes[file.path])))

    def located(self, holders: Sequence[H]) -> list[H]:
        """Stored items or responses, pointing at this store's copies of their files."""
        return _with_media(holders, lambda file: replace(file, path=str(self.path(file.sha256))))

    def put_items(self, items: Sequence[Item]) -> str:
        """Stores items whose media are stored. The hash covers those too."""
        return self.put(msgspec.json.Encoder().encode_lines(portable(items)))

    def get_items(self, sha256: str) -> list[Item]:
        return self.located(msgspec.json.Decoder(Item).decode_lines(self.get(sha256)))


def _with_media(holders: Sequence[H], change: Callable[[Media], Media]) -> list[H]:
    return [replace(each, media=tuple(map(change, each.media))) if each.media else each for each in holders]


def portable(holders: Sequence[H]) -> list[H]:
    """Without this machine's paths, as they are stored."""
    return _with_media(holders, lambda file: replace(file, path=""))


def media_hashes(holders: Sequence[Item | Response]) -> list[str]:
    return [file.sha256 for holder in holders for file in holder.media]
