"""The inputs of sound and text, in the description file that vision models have. See docs/local-models.md."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct

from engines.files import read_structured
from engines.models.described.description import ClassScores, Embedding, description_file_of

T = TypeVar("T")
Positive = Annotated[float, Meta(gt=0)]
Bands = Annotated[int, Meta(ge=1, le=512)]
Length = Annotated[int, Meta(ge=16, le=16_384)]
MAX_SECONDS = 60  # of one pass through a graph


class _Part(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class _Sound(_Part, frozen=True, kw_only=True, tag_field="features"):
    kind: Literal["audio"]
    rate: Annotated[int, Meta(ge=1000, le=192_000)]
    # These two have no defaults: a wrong guess would give plausible, wrong answers.
    full_scale: Positive
    normalise: Literal["none", "mean", "mean_and_variance"]
    seconds: Annotated[float, Meta(gt=0, le=MAX_SECONDS)] | None = None
    fill: Literal["silence", "repeat"] = "silence"
    mean: float = 0
    std: Positive = 1
    bands_first: bool = False


class Waveform(_Sound, frozen=True, kw_only=True, tag="waveform"):
    pass


class Fbank(_Sound, frozen=True, kw_only=True, tag="fbank"):
    bands: Bands
    taper: Literal["povey", "hamming", "hann"]
    frames: Annotated[int, Meta(ge=1, le=100 * MAX_SECONDS)] | None = None


class LogMel(_Sound, frozen=True, kw_only=True, tag="log_mel"):
    bands: Bands
    window: Length
    hop: Length
    low: Annotated[float, Meta(ge=0)]
    high: Positive

    def __post_init__(self) -> None:
        if not self.low < self.high <= self.rate / 2:
            raise ValueError("low < high ≤ rate / 2")


class SoundDescription(_Part, frozen=True, kw_only=True):
    input: Waveform | Fbank | LogMel
    output: ClassScores | Embedding


class TextInput(_Part, frozen=True, kw_only=True, tag_field="kind", tag="text"):
    max_tokens: Annotated[int, Meta(ge=1, le=1 << 20)]
    pad_token: Annotated[int, Meta(ge=0, le=1 << 30)] = 0
    always_pad: bool = False
    pooling: Literal["", "mean", "cls", "max", "lasttoken"] = ""


class TextDescription(_Part, frozen=True, kw_only=True):
    input: TextInput
    output: Embedding


def read_description(graph: Path, shape: type[T]) -> T:
    return read_structured(description_file_of(graph), shape)
