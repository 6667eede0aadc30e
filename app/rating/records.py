"""What the record keeps about raters and panels. Seats belong to a panel; packs, votes and releases to a seat."""

from datetime import date
from typing import ClassVar, Literal

from app.record.records import Record
from engines.i18n import N_
from engines.rating.events import Event
from engines.rating.protocol import Protocol
from engines.rating.rubrics import Rubric
from engines.rating.stimuli import Trial
from engines.standards.deviations import Deviation

Gender = Literal["female", "male"]
GENDER_NAMES: dict[Gender, str] = {"female": N_("Female"), "male": N_("Male")}


class Rater(Record, frozen=True, kw_only=True):
    """The latest with a code stands. Reports print the code, and never the name."""

    KIND: ClassVar[str] = "rater"
    code: str = ""
    name: str
    gender: Gender
    qualifications: str = ""
    trained: date | None = None
    colour_vision: bool = True
    hearing: bool = True
    is_retired: bool = False


class RubricVersion(Record, frozen=True, kw_only=True):
    """The lab's own rubric, or its wording of a bundled one."""

    KIND: ClassVar[str] = "rubric"
    id: str
    rubric: Rubric


class Panel(Record, frozen=True, kw_only=True):
    KIND: ClassVar[str] = "panel"
    number: int
    tests: tuple[int, ...]
    rubric_id: str
    rubric: Rubric  # with only the scales that are rated
    protocol: Protocol
    seed: int
    raters: tuple[Rater, ...]  # as they were when drawn: the active ones, then the reserves
    stimuli: str  # the evidence file of what raters may see
    key: str  # the evidence file of what they may not
    deviations: tuple[Deviation, ...] = ()


class Seat(Record, frozen=True, kw_only=True):
    """A rater's charge of one subset."""

    KIND: ClassVar[str] = "seat"
    subset: int
    rater: Rater
    trials: tuple[Trial, ...]


class Issued(Record, frozen=True, kw_only=True):
    """A pack that left the workspace."""

    KIND: ClassVar[str] = "pack"
    pack: str
    sha256: str
    public_key: bytes


class Votes(Record, frozen=True, kw_only=True):
    """The events of a signed ballot file that no earlier one held."""

    KIND: ClassVar[str] = "votes"
    pack: str
    ballot: str  # the evidence file
    events: tuple[Event, ...]


class Release(Record, frozen=True, kw_only=True):
    """Its seat's votes are kept, and do not count."""

    KIND: ClassVar[str] = "release"
    cause: Literal["completion", "faults", "decision"]
    reason: str = ""
