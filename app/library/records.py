"""What the record keeps about data sets."""

from typing import ClassVar

from msgspec import field

from app.record.records import Record
from engines.i18n import _


class DataVersion(Record, frozen=True, kw_only=True):
    """A data set as it was when it was read. Other content under the same name is its next version."""

    KIND: ClassVar[str] = "data"
    name: str
    sha256: str  # of the evidence file that holds its items
    size: int
    classes: tuple[str, ...] = ()
    is_synthetic: bool = False
    version: int = 1
    task: str = ""  # that it was first read for
    read_from: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # role to column, for a table
    abilities: dict[str, int] = field(default_factory=dict)  # items by `ability` cell, as spelt
    tags: dict[str, dict[str, int]] = field(default_factory=dict)
    duplicates: int = 0  # items that repeat an earlier one
    conflicts: int = 0  # repeated questions whose references differ

    @property
    def label(self) -> str:
        """`find_data` takes it."""
        return f"{self.name}@{self.version}"

    @property
    def title(self) -> str:
        return _("{name} (synthetic)", name=self.label) if self.is_synthetic else self.label


class Naming(Record, frozen=True, kw_only=True):
    """Its parent data set was imported again, under this name, which means it from then on."""

    KIND: ClassVar[str] = "data name"
    name: str


class Provenance(Record, frozen=True, kw_only=True):
    """Where its parent data set came from, for GB/T 45288.2 6.2. The latest stands."""

    KIND: ClassVar[str] = "provenance"
    source: str = ""
    licence: str = ""
    privacy_basis: str = ""
    labelling: str = ""
    is_from_client: bool | None = None  # None until someone says


class Draw(Record, frozen=True, kw_only=True):
    """A random draw from its parent data set."""

    KIND: ClassVar[str] = "draw"
    size: int
    seed: int
    ids: str  # the evidence file that lists the drawn ids, as JSON
