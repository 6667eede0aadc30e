"""A word or a phrase, equal to a reference once case, width, spacing and outer punctuation are set aside."""

import re

from engines.answers.kind import NO_ANSWER, Kind, Method, Reply, Unread, verdicts
from engines.answers.number import whole_numeral
from engines.answers.text import sounds_like_refusal, stated, statements, tidy
from engines.datasets.items import Item, references_of
from engines.scripts import HAN

_OUTER = " \t\n.。,;:!?\"'“”‘’《》「」【】$*"


def comparable(text: str) -> str:
    """Inner signs stay: C++ is not C, and -3.5 is not 35."""
    text = re.sub(r"\s+", " ", tidy(text).casefold())
    text = re.sub(r"^(?:the|an?) (?=\w\w)", "", text.rstrip(_OUTER).lstrip(_OUTER.replace(".", "")))
    return re.sub(rf" (?=[^\w]|[{HAN}])|(?<=[^\w]|[{HAN}]) ", "", text)


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    text = tidy(reply.text)
    for statement in statements(text):
        if statement.text and not (reply.is_cut and statement.is_last_of_reply):
            return statement.text
    return NO_ANSWER if reply.is_cut or not text or sounds_like_refusal(text) else text


def _matches(answer: str, reference: str, method: Method) -> bool:
    given, wanted = comparable(answer), comparable(reference)
    numbers = whole_numeral(given[:200]), whole_numeral(wanted[:200])
    # 3.50 is 3.5, but 007 is a name.
    if (
        numbers[0]
        and numbers[1]
        and not re.match(r"0\d", wanted)
        and given[numbers[0].end :] == wanted[numbers[1].end :]
    ):
        return (numbers[0].value, numbers[0].is_percent) == (numbers[1].value, numbers[1].is_percent)
    if method.settings.option("match") == "contains" and wanted:
        return bool(re.search(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])", given))
    return given == wanted if wanted else tidy(answer) == tidy(reference)


def _keys(item: Item) -> list[str]:
    """A reference that is a worked solution states its answer."""
    return [next((found.text for found in statements(tidy(text))), text) for text in references_of(item)]


KIND = Kind(
    read=read,
    compare=verdicts(lambda answer, item, method: any(_matches(answer, key, method) for key in _keys(item))),
    ideal_reply=lambda item, method: stated(_keys(item)[0], method),
)
