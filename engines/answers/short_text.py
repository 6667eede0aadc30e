"""A word or a phrase that says the same as a reference."""

import re
from collections.abc import Iterator

from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Unread, verdicts
from engines.answers.phrases import comparable, say_the_same
from engines.answers.text import own_answer, predicate, sounds_like_refusal, stated, statements, tidy
from engines.datasets.items import Item, references_of

_FRAME = re.compile(
    r"^(?:[-•] |(?:应该|应当|就)?是(?![的否])|it['’]s |it is |that is )| is the (?:\w+ )?answer\.?$", re.I
)
# Where an answer ends and its explanation or gloss begins.
_EXPLANATION = re.compile(
    r"\n\s*\n|\n(?=[^\n:]{1,12}:)|。|(?<=[a-z\d]{3})\. (?=[A-Z])|,? ?(?:因为|because\b)|\((?=[^()]+\)[.。]?$)"
)
_SECOND_THOUGHT = re.compile(r"或|也可能|不对|等等|更正|\b(?:or|maybe|wait|actually)\b", re.IGNORECASE)


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    text = own_answer(reply.text)
    for statement in statements(text):
        if statement.text and not (reply.is_cut and statement.is_last_of_reply):
            return statement.text
    return NO_ANSWER if reply.is_cut or not text or sounds_like_refusal(text) else text


def _forms(answer: str) -> Iterator[str]:
    """The answer whole, then without an explanation that does not go back on it, then without its sentence."""
    yield answer
    end = _EXPLANATION.search(answer[:1000])
    if end and end.start() and not _SECOND_THOUGHT.search(answer[end.end() : end.end() + 12]):
        yield (answer := answer[: end.start()])
    yield _FRAME.sub("", answer)
    yield predicate(answer)


def _matches(answer: str, reference: str, method: Method) -> bool:
    if not (wanted := comparable(reference)):
        return tidy(answer) == tidy(reference)
    if any(say_the_same(comparable(form), wanted) for form in dict.fromkeys(_forms(answer))):
        return True
    # 3 is not in 3.5, 13 or -3, and 北京 is not in 不是北京.
    inside = rf"(?<![a-z0-9不])(?<!不是)(?<!not )(?<!\d[.,])(?!(?<=-)\d){re.escape(wanted)}(?![a-z0-9]|[.,]\d)"
    return method.settings.option("match") == "contains" and bool(re.search(inside, comparable(answer)))


def _keys(item: Item) -> list[str]:
    """A reference that is a worked solution states its answer."""
    return [next((found.text for found in statements(tidy(text))), text) for text in references_of(item)]


KIND = Kind(
    read=read,
    compare=verdicts(lambda answer, item, method: any(_matches(answer, key, method) for key in _keys(item))),
    ideal_reply=lambda item, method: stated(_keys(item)[0], method),
)
