"""Task catalogues, prompts, translations and fonts."""

from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

RESOURCES = Path(str(files(__name__)))


def merged_tables(folder: str, shape: type[T]) -> dict[str, T]:
    """The top-level tables of every TOML file in a folder, by name."""
    files = sorted((RESOURCES / folder).glob("*.toml"))
    tables = (table for file in files for table in msgspec.toml.decode(file.read_bytes()).items())
    return {name: msgspec.convert(table, shape) for name, table in tables}
