"""The text in an image. A sample is a true character; case and punctuation count, and spacing and width do not."""

from collections import Counter
from typing import Any

from rapidfuzz.distance import Levenshtein

from engines.answers.kind import NO_ANSWER, Kind, Tallies
from engines.answers.text import narrow
from engines.datasets.items import Item, references_of


def _characters(text: str) -> str:
    return "".join(narrow(text).split())


def _lines(item: Item) -> str:
    return "\n".join(references_of(item))


def _tally(item: Item, answer: Any) -> Tallies:
    true = _characters(_lines(item))
    edits = Counter(edit.tag for edit in Levenshtein.editops(true, _characters(answer or "")))
    return {
        "correct": int(answer is not None and not edits),
        "samples": len(true),
        "recognised": len(true) - edits["replace"] - edits["delete"],
        "misrecognised": edits["replace"],
        "unrecognised": edits["delete"],
        "cer": [edits.total(), len(true)],
    }


KIND = Kind(
    read=lambda reply, item, method: NO_ANSWER if reply.is_cut else reply.text,
    compare=lambda pairs, method: [_tally(item, answer) for item, answer in pairs],
    ideal_reply=lambda item, method: _lines(item),
)
