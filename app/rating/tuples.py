"""From a test's stored responses to the tuples that raters score."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engines.answers.dialogue import conversation, turns_of
from engines.answers.text import without_reasoning
from engines.datasets.items import Item, Media, references_of
from engines.models.interface import Response
from engines.rating.masking import masked
from engines.rating.rubrics import Rubric
from engines.rating.stimuli import Role


class Piece(NamedTuple):
    role: Role
    content: str | Media
    reply: int = 0


class Draft(NamedTuple):
    pieces: list[Piece]
    scales: tuple[str, ...]
    runs: tuple[int, ...]  # that gave this reply


class _Reply(NamedTuple):
    texts: tuple[str, ...]  # one a turn, without the reasoning
    files: tuple[Media, ...]


class _Exchange:
    """One item's side of its tuples. Anything but a dialogue is one turn."""

    def __init__(self, item: Item, hidden: Sequence[str], *, is_dialogue: bool) -> None:
        self._item, self._hidden, self._is_dialogue = item, hidden, is_dialogue and bool(turns_of(item))
        whole = "\n".join([item.input, *(f"{letter}. {text}" for letter, text in item.options.items())])
        self._turns = turns_of(item) if self._is_dialogue else [whole]
        opening = conversation(item, [""]) if self._is_dialogue else ()
        self._opening = [Piece("earlier_system", message.text) for message in opening if message.role == "system"]
        names = {file.name for file in item.media}
        given = [text for text in references_of(item) if text and text not in names]
        self._given = "\n".join([whole, *self._turns, *given])
        self._references = (
            given if len(given) == len(self._turns) else [*[""] * (len(self._turns) - 1), "\n\n".join(given)]
        )

    def reply_in(self, response: Response) -> _Reply:
        """A turn that was never reached has an empty output."""
        texts = [without_reasoning(turn.output or "") for turn in (*response.earlier, response)]
        if not self._is_dialogue:
            return _Reply((texts[-1],), response.media)
        texts = [message.text for message in conversation(self._item, texts) if message.role == "assistant"]
        return _Reply((*texts, *[""] * (len(self._turns) - len(texts))), response.media)

    def _blind(self, text: str) -> str:
        return masked(text, self._hidden, self._given)

    def outputs(self, text: str, files: Sequence[Media], reply: int = 0) -> list[Piece]:
        pieces = [Piece("output", file, reply) for file in files]
        return [*pieces, Piece("output", self._blind(text), reply)] if text or not pieces else pieces

    def around(self, outputs: list[Piece], earlier: Sequence[str] = (), window: int = 0) -> list[Piece]:
        """The tuple for the turn after `earlier`, with the last `window` of those turns (GB/T 45288.4 C.2.2)."""
        turn, media = len(earlier), self._item.media
        pieces = [*(Piece("input", file) for file in media if not file.is_reference), *self._opening]
        for number in range(max(turn - window, 0), turn):
            pieces += [
                Piece("earlier_input", self._turns[number]),
                Piece("earlier_output", self._blind(earlier[number])),
            ]
        pieces += [Piece("input", self._turns[turn])] if self._turns[turn] else []
        pieces += [*outputs, *(Piece("reference", file) for file in media if file.is_reference)]
        return [*pieces, Piece("reference", self._references[turn])] if self._references[turn] else pieces

    def turn_by_turn(self, reply: _Reply, window: int) -> Iterator[list[Piece]]:
        for turn, text in enumerate(reply.texts):
            files = reply.files if turn == len(reply.texts) - 1 else ()
            yield self.around(self.outputs(text, files), reply.texts[:turn], window)


def drafts_of(
    item: Item, responses: dict[int, Response], rubric: Rubric, window: int, hidden: Sequence[str]
) -> tuple[list[list[Draft]], int]:
    """An item's tuples in blocks that are shown in a row, and how many different replies its runs gave.

    Runs that gave the same reply share its tuple.
    """
    exchange = _Exchange(item, hidden, is_dialogue=rubric.per_turn)
    alike: dict[tuple[str, ...], tuple[_Reply, list[int]]] = {}
    for run, response in responses.items():
        reply = exchange.reply_in(response)
        alike.setdefault((*reply.texts, *(file.sha256 for file in reply.files)), (reply, []))[1].append(run)
    singly = tuple(scale.id for scale in rubric.scales if not scale.across_runs)
    together = tuple(scale.id for scale in rubric.scales if scale.across_runs)
    blocks = [
        [Draft(pieces, singly, tuple(runs)) for pieces in exchange.turn_by_turn(reply, window)]
        for reply, runs in alike.values()
        if singly
    ]
    if together and len(alike) > 1:
        numbered = enumerate((reply for reply, _runs in alike.values()), 1)
        outputs = [
            piece
            for number, reply in numbered
            for piece in exchange.outputs("\n".join(reply.texts), reply.files, number)
        ]
        blocks.append([Draft(exchange.around(outputs), together, tuple(responses))])
    return blocks, len(alike)
