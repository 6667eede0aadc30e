"""Departures from a standard's method. They are stored as codes, so that they print in either language."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from engines.datasets.items import Item
from engines.i18n import Bilingual
from engines.standards.catalogue import Task
from resources import merged_tables


@cache
def _messages() -> dict[str, Bilingual]:
    return merged_tables("deviations", Bilingual)


class Deviation(Struct, frozen=True):
    code: str
    facts: dict[str, int | str] = {}
    clause: str = ""

    @property
    def message(self) -> str:
        return str(_messages()[self.code]).format(**self.facts)

    def __str__(self) -> str:
        return f"{self.message} [{self.clause}]" if self.clause else self.message


def shortfalls(task: Task, items: Sequence[Item], pool_size: int, runs: int) -> list[Deviation]:
    """Where the sizes of a test fall short of its standard. Untagged items count as one ability."""
    standard = task.standard
    counts: list[tuple[str, str, int, dict[str, str]]] = [
        ("few_items_for_ability", "min_items", count, {"ability": ability})
        if ability
        else ("few_items", "min_items", count, {})
        for ability, count in Counter(item.ability for item in items).items()
    ]
    counts += [("small_pool", "min_pool", pool_size, {}), ("few_runs", "min_runs", runs, {})]
    return [
        Deviation(code, {"count": count, "needed": getattr(standard, rule), **facts}, standard.clauses[rule])
        for code, rule, count, facts in counts
        if count < getattr(standard, rule)
    ]


def concurrency_deviations(task: Task, concurrency: int | None) -> list[Deviation]:
    if task.standard.one_at_a_time and concurrency and concurrency > 1:
        return [Deviation("concurrent", {"count": concurrency}, task.standard.clauses["one_at_a_time"])]
    return []
