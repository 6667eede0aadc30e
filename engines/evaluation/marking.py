"""From responses to answers. Nothing here guesses an answer or drops an item."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engines.answers.kind import Cause, Kind, Method, Reply, Tallies, Unread, kind_name_of, kind_named
from engines.answers.text import after_reasoning, sounds_like_refusal, without_reasoning
from engines.datasets.items import Item
from engines.i18n import N_
from engines.models.interface import Response

Status = Literal["ok", "unanswered", "truncated", "failed"]

STATUS_NAMES: dict[Status, str] = {
    "ok": N_("Answered"),
    "unanswered": N_("Unanswered"),
    "truncated": N_("Truncated"),
    "failed": N_("Failed"),
}
CAUSE_NAMES: dict[Cause, str] = {
    "refused": N_("The model refused"),
    "empty": N_("The reply is empty"),
    "ambiguous": N_("The reply gives more than one answer"),
    "no_answer": N_("The reply states no answer"),
    "too_long": N_("The input is too long for the model"),
    "absent": N_("The file has no output for this item"),
}

READING_VERSION = 2  # Raised whenever a change could read a reply differently.


class Answer(Struct, frozen=True, omit_defaults=True, gc=False):
    """What was read from a response. A failed request has no tallies, so it can never become a score."""

    status: Status
    value: Any = None
    cause: Cause = ""
    tallies: Tallies = {}
    version: int = 0
    is_overruled: bool = False  # A person decided it.

    @property
    def is_correct(self) -> bool | None:
        return bool(self.tallies["correct"]) if "correct" in self.tallies else None

    def reads_as(self, other: "Answer") -> bool:
        """As they are stored, where a tuple is a list; which version of the readers gave them does not matter."""
        mine, theirs = (msgspec.json.encode(replace(each, version=0), order="sorted") for each in (self, other))
        return mine == theirs


def _read(kind: Kind, response: Response, item: Item, method: Method) -> tuple[Status, Any, Cause]:
    if response.finish in ("refused", "too_long", "absent"):
        return "unanswered", None, response.finish
    earlier = tuple(without_reasoning(turn.output or "") for turn in response.earlier)
    output = after_reasoning(response.output or "")
    indent = output[: len(output) - len(output.lstrip())].rpartition("\n")[2]
    reply = Reply(output.strip(), response.finish == "length", earlier, response.media, indent, response.observed)
    value = kind.read(reply, item, method) if reply.text or reply.media or kind.reads_empty else Unread("empty")
    if not isinstance(value, Unread):
        return "ok", value, ""
    if reply.is_cut:
        return "truncated", None, ""
    return "unanswered", None, "refused" if sounds_like_refusal(reply.text) else value.cause


def _compared(kind: Kind, pairs: list[tuple[Item, Response]], method: Method) -> list[tuple[Item, Response]]:
    if not (method.is_encoded and kind.from_vectors):
        return pairs
    outputs = kind.from_vectors([(item, response.output or "") for item, response in pairs], method)
    return [
        (item, replace(response, output=output) if response.output else response)
        for (item, response), output in zip(pairs, outputs, strict=True)
    ]


def mark(pairs: Sequence[tuple[Item, Response]], method: Method) -> list[Answer]:
    answers = [Answer("failed")] * len(pairs)
    by_kind: dict[str, list[int]] = {}
    for position, (item, response) in enumerate(pairs):
        if response.finish != "fault":
            by_kind.setdefault(kind_name_of(item, method.kinds), []).append(position)
    for name, positions in by_kind.items():
        kind, items = kind_named(name), [pairs[position][0] for position in positions]
        replies = _compared(kind, [pairs[position] for position in positions], method)
        readings = [_read(kind, response, item, method) for item, response in replies]
        tallies = kind.compare([(item, reading[1]) for item, reading in zip(items, readings, strict=True)], method)
        for position, reading, row in zip(positions, readings, tallies, strict=True):
            answers[position] = Answer(*reading, row, READING_VERSION)
    return answers
