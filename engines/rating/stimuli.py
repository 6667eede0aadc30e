"""What a rater is shown: the tuple of input, output and reference. Nothing here tells whose output it is."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from engines.i18n import Bilingual
from engines.rating.protocol import Protocol
from engines.scripts import HAN, HANGUL, KANA

Role = Literal["earlier_system", "earlier_input", "earlier_output", "input", "output", "reference"]
ScoreValue = Annotated[int, Meta(ge=1, le=5)]

TALLEST_STANDARD_DEFINITION = 576  # A taller video that states no colour matrix is taken as BT.709.
_UNIT = re.compile(rf"[{HAN}{KANA}{HANGUL}]|(?:[^\W{HAN}{KANA}{HANGUL}]|(?<=\w)['’.-](?=[a-zA-Z0-9]))+")


class Part(Struct, frozen=True, omit_defaults=True, kw_only=True):
    role: Role
    kind: str = "text"  # or image, audio, video
    text: str = ""
    file: Annotated[str, Meta(pattern=r"^([0-9a-f]{64})?$")] = ""  # the SHA-256 of the cleaned file
    seconds: float = 0  # its share of p
    frames: int = 0
    has_sound: bool = False
    reply: int = 0  # from 1, where several replies are shown together


class Stimulus(Struct, frozen=True):
    parts: tuple[Part, ...]
    seconds: float  # p
    task: Bilingual  # what the model was to do, since a prompt's template could tell models apart

    @property
    def lead_in(self) -> float:
        """Clips wait while the input is read: they play once, and no one can read and watch together."""
        still = (part for part in self.parts if part.kind in ("text", "image"))
        return sum(part.seconds for part in still if part.role not in ("output", "reference"))


class Lesson(Struct, frozen=True):
    """A training item's answer, which is shown after the vote."""

    score: ScoreValue
    explanation: str = ""


class Trial(Struct, frozen=True, omit_defaults=True):
    """One showing of a stimulus to one rater."""

    stimulus: str
    scales: tuple[str, ...]
    section: int = 0  # a pass through the subset: one for each round and, if they are rated apart, each indicator
    lesson: Lesson | None = None


def reading_units(text: str) -> int:
    """Chinese characters and other languages' words."""
    return len(_UNIT.findall(text))


def stimulus_of(parts: Iterable[Part], task: Bilingual, protocol: Protocol) -> Stimulus:
    """GB/T 45288.4 7.2 e: p is the sum over the tuple. Even an empty text takes a moment to read."""

    def seconds(part: Part) -> float:
        if part.kind == "text":
            return max(reading_units(part.text), 1) * protocol.text_seconds
        return protocol.image_seconds if part.kind == "image" else part.seconds

    kept = tuple(replace(part, seconds=round(seconds(part), 6)) for part in parts)
    return Stimulus(kept, round(sum(part.seconds for part in kept), 6), task)
