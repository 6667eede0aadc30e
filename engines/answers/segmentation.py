"""A sentence cut into words."""

from engines.answers.kind import Kind, Method, Reply, Unread
from engines.answers.words import is_cut_into_words, read_words, reference_words, word_tallies
from engines.datasets.items import Item


def read(reply: Reply, item: Item, method: Method) -> list[str] | Unread:
    words = read_words(reply, item, tagged=False)
    return words if isinstance(words, Unread) else [word for word, _tag in words]


KIND = Kind(
    fits=lambda item: is_cut_into_words(item, tagged=False),
    read=read,
    compare=lambda pairs, method: [
        word_tallies(answer and [(word, "") for word in answer], reference_words(item, tagged=False))
        for item, answer in pairs
    ],
    ideal_reply=lambda item, method: " ".join(word for word, _tag in reference_words(item, tagged=False)),
)
