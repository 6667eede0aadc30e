"""Matching class names, however they are spelled."""

import re
from collections import Counter
from collections.abc import Sequence

from engines.answers.text import narrow


def class_key(name: str) -> str:
    """`Dung_beetle.` and `dung beetle` have one key; so do `4.0` and `4`."""
    key = re.sub(r"[\s_]+", " ", narrow(name).casefold()).strip(" .。!\"'“”‘’《》「」【】[]")
    return re.sub(r"(?<=\d)\.0+$", "", key)


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """Classes that share a name, as ImageNet's two cranes do, get their numbers added."""
    counts = Counter(map(class_key, names))
    return tuple(f"{name} #{number}" if counts[class_key(name)] > 1 else name for number, name in enumerate(names))


class ClassIndex:
    """Finds a class by its whole name or, in `tench, Tinca tinca`, by one of its synonyms."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._whole = {class_key(name): number for number, name in enumerate(names)}
        self._first: dict[str, list[int]] = {}
        self._other: dict[str, list[int]] = {}
        for number, name in enumerate(names):
            first, *others = map(class_key, re.sub(r" #\d+$", "", name).split(", "))
            self._first.setdefault(first, []).append(number)
            for synonym in others:
                self._other.setdefault(synonym, []).append(number)
        keys = sorted(filter(None, {*self._whole, *self._first}), key=len, reverse=True)
        self.mention = re.compile(rf"(?<![a-z0-9.-])(?:{'|'.join(map(re.escape, keys))})(?![a-z0-9]|\.\d)")

    def candidates(self, name: str, number: int | None = None) -> list[str]:
        """`number` settles it only between classes that the name fits."""
        key = class_key(name)
        first = self._first.get(key) or self._first.get(key.partition(", ")[0], [])
        found = first or self._other.get(key, [])
        if number in found and number is not None:
            return [self.names[number]]
        return [self.names[index] for index in ([self._whole[key]] if key in self._whole else found)]
