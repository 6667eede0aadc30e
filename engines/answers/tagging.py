"""A sentence cut into words, each with its part of speech or another tag."""

from collections.abc import Sequence

from msgspec.structs import replace

from engines.answers.kind import Kind, Method, Reply, Unread
from engines.answers.words import is_cut_into_words, read_words, reference_words, word_tallies
from engines.datasets.items import DataSet, Item
from engines.standards.deviations import Deviation


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    tags = sorted({tag for item in items for _word, tag in reference_words(item, tagged=True)})
    return replace(method, forms=method.forms | {"tags": " ".join(tags)}), []


def read(reply: Reply, item: Item, method: Method) -> list[list[str]] | Unread:
    words = read_words(reply, item, tagged=True)
    return words if isinstance(words, Unread) else [*map(list, words)]


KIND = Kind(
    fits=lambda item: is_cut_into_words(item, tagged=True),
    prepare=prepare,
    prompt_fields=lambda item, method: {"tags": method.forms["tags"]},
    read=read,
    compare=lambda pairs, method: [word_tallies(answer, reference_words(item, tagged=True)) for item, answer in pairs],
    ideal_reply=lambda item, method: " ".join(map("/".join, reference_words(item, tagged=True))),
)
