"""A sentence cut into words, with or without a tag on each. Words are matched by their places, as SIGHAN did."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from engines.answers.embedded import container, containers_in, fenced_blocks
from engines.answers.kind import NO_ANSWER, Reply, Tallies, Unread
from engines.answers.sets import set_tallies
from engines.answers.text import narrow, sounds_like_refusal
from engines.datasets.alignment import aligned_places, similarity
from engines.datasets.items import Item, as_text

Word = tuple[str, str]  # with its tag, or with ""

_TAGGED = re.compile(r"(\S+?) ?(?:[/_] ?([^\W\d_][\w$-]*|(?<=/)[^\w\s]{1,2})|\(([^()\s]+)\))[,、;]?(?=\s|$)|(\S+)")
_LEAD_IN = re.compile(r"^[^\n:]{1,30}:\s*")


def _squeezed(text: str) -> str:
    return "".join(narrow(text).split())


def _entry(entry: Any) -> Word:
    if isinstance(entry, dict):
        entry = [*entry.values()] if len(entry) > 1 else [*entry, *entry.values()]
    word, tag = (*map(as_text, entry if isinstance(entry, list) else [entry]), "", "")[:2]
    return word, tag


def words_in(value: Any, sentence: str, *, tagged: bool) -> list[Word]:
    """From `我/r 爱/v`, `我 爱`, `我/爱`, or a JSON list of words or of pairs."""
    if isinstance(entries := container(value), list):
        if not tagged or not all(isinstance(entry, str) for entry in entries):
            return [(word, tag if tagged else "") for word, tag in map(_entry, entries) if word.strip()]
        value = " ".join(entries)
    text, own = narrow(as_text(value)), narrow(sentence)
    if tagged:
        return [(found[1] or found[4], found[2] or found[3] or "") for found in _TAGGED.finditer(text)]
    marks = "".join(mark for mark in "/|、,·" if mark not in own)
    text = re.sub(r"(?<=\s)[/|](?=\s)", " ", text) if text.count("/") > own.count("/") else text
    return [(word, "") for word in re.split(rf"[\s{marks}]+", text) if word]


def reference_words(item: Item, *, tagged: bool) -> list[Word]:
    return words_in(item.reference, item.input, tagged=tagged)


def is_cut_into_words(item: Item, *, tagged: bool) -> bool:
    """The reference spells the input, or what follows an instruction in it."""
    if len(reference := as_text(item.reference)) <= 2 or not re.search(r"[\s/|_,]", reference):
        return False
    words = reference_words(item, tagged=tagged)
    sentence, text = _squeezed("".join(word for word, _tag in words)), _squeezed(item.input.replace("\n", ":"))
    is_spelled = sentence == text or (len(words) > 2 and text.rstrip('"”').endswith((f":{sentence}", f":“{sentence}")))
    return is_spelled and (not tagged or all(tag for _word, tag in words))


def _text_of(words: Sequence[Word]) -> str:
    return _squeezed("".join(word for word, _tag in words))


def read_words(reply: Reply, item: Item, *, tagged: bool) -> list[Word] | Unread:
    """The part of the reply that is likest the sentence, and of equals the one in most pieces."""
    if reply.is_cut or sounds_like_refusal(reply.text) > sounds_like_refusal(item.input):
        return NO_ANSWER
    text = narrow(reply.text).replace("**", "")
    lines = [text, *(block.text for block in fenced_blocks(text)), *text.split("\n\n")[:20], *text.split("\n")[:50]]
    parts = [*containers_in(reply.text), *lines, *(_LEAD_IN.sub("", line).strip("`") for line in lines)]
    sentences = {_squeezed(item.input), _squeezed(re.split(r"[:：\n]", item.input)[-1])}

    def likeness(words: list[Word]) -> tuple[float, int]:
        return max(similarity(_text_of(words), sentence) for sentence in sentences), len(words)

    readings = [words_in(part, item.input, tagged=tagged) for part in parts]
    best = max((words for words in readings if not tagged or any(tag for _w, tag in words)), key=likeness, default=[])
    return best if best and likeness(best)[0] >= 0.5 else NO_ANSWER


def _spans(words: Sequence[Word]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate((len(_squeezed(word)) for word, _tag in words), initial=0)))


def word_tallies(answer: Sequence[Word] | None, reference: Sequence[Word]) -> Tallies:
    """A reply that drops or adds a character is wrong there, and still right after it."""
    words = answer or []
    places = aligned_places(_text_of(words), _text_of(reference))
    true = {
        (span, _squeezed(word), tag.casefold()) for span, (word, tag) in zip(_spans(reference), reference, strict=True)
    }
    found = {
        ((places[start], places[start] + end - start), _squeezed(word), tag.casefold())
        for (start, end), (word, tag) in zip(_spans(words), words, strict=True)
    }
    return set_tallies(found, true, is_answered=answer is not None)
