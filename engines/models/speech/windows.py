"""Long speech, split where it is quietest into pieces that a model can take, and its transcript joined again."""

import re
from collections.abc import Iterable

import numpy as np

from engines.datasets.audio import Samples
from engines.scripts import HAN, KANA

_PAUSE_SECONDS = 0.2
_UNSPACED = f"[{HAN}{KANA}，。！？、]"


def split_at_pauses(samples: Samples, limit: int, rate: int) -> list[Samples]:
    """Every sample is in one piece. Each cut is in the last third of `limit`, and leaves no scrap at the end,
    for which a model would invent words."""
    pieces, pause = [], max(1, int(_PAUSE_SECONDS * rate))
    while len(samples) > limit:
        earliest, latest = 2 * limit // 3, min(limit, len(samples) - limit // 6)
        energy = np.square(samples[earliest:latest], dtype=np.float64).cumsum()
        cut = earliest + int((energy[pause:] - energy[:-pause]).argmin()) + pause // 2
        pieces.append(samples[:cut])
        samples = samples[cut:]
    return [*pieces, samples]


def joined(texts: Iterable[str]) -> str:
    text = "\0".join(filter(None, map(str.strip, texts)))
    return re.sub(f"(?<={_UNSPACED})\0(?={_UNSPACED})", "", text).replace("\0", " ")


def splitting_note(limit: int, rate: int) -> dict[str, str]:
    """For the record."""
    return {"audio": f"mono, {rate} Hz, split at pauses into pieces of up to {limit / rate:g} s"}
