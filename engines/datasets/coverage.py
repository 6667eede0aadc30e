"""What a data set covers: its task's abilities, and the values of its tags."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from engines.datasets.items import Item
from engines.standards.catalogue import Ability, Task

# A column with more values than this is a note on each item, and not a way to group them.
MAX_TAG_VALUES = 100
MAX_TAG_LENGTH = 80


class Covered(Struct, frozen=True):
    """One ability's items. `ability` is None for a cell that names none of the task's, and for no cell at all."""

    ability: Ability | None
    spellings: tuple[str, ...]
    count: int

    @property
    def name(self) -> str:
        """Empty for the items that name no ability."""
        return f"{self.ability.letter}) {self.ability.name}" if self.ability else self.spellings[0]


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def ability_of(task: Task, cell: str) -> Ability | None:
    """By letter, by name in either language, or by both; the clause may come first: `5.1.4 a) 算术运算`."""
    plain = _plain(cell).removeprefix(_plain(task.standard.id)).removeprefix(_plain(task.clause))
    for ability in task.abilities:
        zh, en = _plain(ability.name.zh), _plain(ability.name.en)
        if plain and plain in {letter + name for letter in ("", ability.letter) for name in ("", zh, en)}:
            return ability
    return None


def coverage_of_cells(task: Task, cells: Mapping[str, int]) -> list[Covered]:
    """Every one of the task's abilities, with or without items, and then whatever else the cells say."""
    groups: dict[Ability | str, list[str]] = {ability: [] for ability in task.abilities}
    for cell in sorted(cells, key=lambda cell: not cell):
        groups.setdefault(ability_of(task, cell) or _plain(cell) or cell, []).append(cell)
    return [
        Covered(key if isinstance(key, Ability) else None, tuple(spellings), sum(cells[cell] for cell in spellings))
        for key, spellings in groups.items()
    ]


def ability_coverage(task: Task, items: Sequence[Item]) -> list[Covered]:
    return coverage_of_cells(task, Counter(item.ability for item in items))


def tag_coverage(items: Sequence[Item]) -> dict[str, dict[str, int]]:
    """For each tag that groups the items, its values from the commonest down."""
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (name, value), count in Counter(pair for item in items for pair in item.tags.items()).items():
        if len(tags[name]) <= MAX_TAG_VALUES:
            tags[name][value.strip()] += count
    return {
        name: dict(values.most_common())
        for name, values in tags.items()
        if len(values) <= MAX_TAG_VALUES and len(values) < values.total() and max(map(len, values)) <= MAX_TAG_LENGTH
    }
