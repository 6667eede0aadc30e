"""The contents of the barcodes in an image, in any order. Each must be right to the character."""

from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from engines.answers.kind import NO_ANSWER, Kind, Tallies
from engines.datasets.items import Item, as_text


def _codes(value: Any) -> list[str]:
    """A list, as JSON or one a line."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(msgspec.DecodeError):
            value = msgspec.json.decode(value, type=list[str | int])
    listed = value if isinstance(value, list) else as_text(value).split("\n")
    return [code for each in listed if (code := as_text(each).strip())]


def _tally(item: Item, answer: Any) -> Tallies:
    """A wrong code stands for a true one that was misread, while any is left."""
    true, found = Counter(_codes(item.reference)), Counter(answer or ())
    right, extra, lacking = (true & found).total(), (found - true).total(), (true - found).total()
    return {
        "correct": int(answer is not None and true == found),
        "samples": true.total(),
        "recognised": right,
        "misrecognised": min(extra, lacking),
        "unrecognised": lacking - min(extra, lacking),
        "tp": right,
        "fp": extra,
        "fn": lacking,
    }


KIND = Kind(
    read=lambda reply, item, method: NO_ANSWER if reply.is_cut else _codes(reply.text),
    compare=lambda pairs, method: [_tally(item, answer) for item, answer in pairs],
    ideal_reply=lambda item, method: as_text(_codes(item.reference)),
)
