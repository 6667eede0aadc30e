"""Typed records: everything in a workspace but its responses and answers."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Generic, TypeVar

from msgspec import Struct


class Record(Struct, frozen=True, kw_only=True):
    """A record never changes. A correction is a later record with the same parent."""

    KIND: ClassVar[str]


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Stored(Generic[R]):
    id: int
    parent: int | None
    entry: int
    time: datetime
    operator: str
    value: R
