"""Several options, all of which must be named."""

from engines.answers.kind import AMBIGUOUS, NO_ANSWER, Kind, Method, Reply, Unread, verdicts
from engines.answers.options import has_options, key_of, named_options
from engines.answers.text import stated
from engines.datasets.items import Item


def read(reply: Reply, item: Item, method: Method) -> list[str] | Unread:
    letters, are_alternatives = named_options(reply, item)
    return AMBIGUOUS if are_alternatives and len(letters) > 1 else sorted(letters) or NO_ANSWER


KIND = Kind(
    fits=lambda item: has_options(item) and len(key_of(item)) > 1,
    read=read,
    compare=verdicts(lambda answer, item, method: set(answer) == key_of(item)),
    ideal_reply=lambda item, method: stated(", ".join(sorted(key_of(item))), method),
)
