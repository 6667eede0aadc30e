"""ZIP files that may be larger than memory: backups and evidence archives."""

import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from engines.errors import InputError
from engines.files import sync_folder
from engines.i18n import _


class DamagedBundle(InputError):
    """The file is no ZIP, or a part of it fails its checksum."""


@contextmanager
def new_bundle(path: Path) -> Iterator[ZipFile]:
    """It gets its name only once it is whole. It holds the secret items, so only its owner may read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as bundle:
                yield bundle
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def open_bundle(path: Path, unpacked_in: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as bundle:
            size = sum(member.file_size for member in bundle.infolist())
            if size > shutil.disk_usage(unpacked_in).free:
                message = _(
                    "{path}: unpacking needs {size} MB, more than is free in {folder}.",
                    path=path,
                    size=size >> 20,
                    folder=unpacked_in,
                )
                raise InputError(message)
            yield bundle
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise DamagedBundle(_("{path}: the file cannot be read ({cause}).", path=path, cause=error)) from None


def extract(bundle: ZipFile, name: str, target: Path) -> None:
    """To a path of the caller's making, never to one that the file names."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with bundle.open(name) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)
