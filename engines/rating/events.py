"""What happens in a sitting. The events are the evidence: everything else is worked out from them."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field

from engines.rating.stimuli import ScoreValue

FaultCause = Literal["reported", "stall", "undecodable", "frames", "sound"]


class _Event(Struct, frozen=True, kw_only=True, tag=str.lower, tag_field="event", gc=False):
    at: datetime = field(default_factory=lambda: datetime.now(UTC))


class Opened(_Event, frozen=True):
    """A start or a resumption."""

    version: str
    screen: str
    sound_device: str


class Checked(_Event, frozen=True):
    what: Literal["screen", "sound"]
    passed: bool


class Timed(_Event, frozen=True):
    phase: str
    trial: int
    planned: float
    actual: float
    ran_out: bool  # Its deadline ended it, and no key or fault.


class Played(_Event, frozen=True):
    trial: int
    part: int
    start_delay: float
    frames: int  # in the file
    decoded: int
    shown: int


class Vote(_Event, frozen=True):
    trial: int
    scale: str
    score: ScoreValue | None  # None is "not applicable"
    seconds: float


class Missed(_Event, frozen=True):
    trial: int


class Fault(_Event, frozen=True):
    trial: int
    cause: FaultCause


class Feedback(_Event, frozen=True):
    text: str


Event = Opened | Checked | Timed | Played | Vote | Missed | Fault | Feedback
