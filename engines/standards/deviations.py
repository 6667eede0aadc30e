"""Departures from a standard's method. They are stored as codes, so that they print in either language."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec import Struct, to_builtins

from engines.datasets.items import Item
from engines.i18n import Bilingual, _
from engines.standards.catalogue import Task
from engines.standards.claims import ability_name, counts_by_ability
from resources import merged_tables


@cache
def _messages() -> dict[str, Bilingual]:
    return merged_tables("deviations", Bilingual)


class Deviation(Struct, frozen=True):
    code: str
    facts: dict[str, Any] = {}  # numbers and text; a name in both languages is a table of `zh` and `en`
    clause: str = ""
    reason: str = ""  # the lab's, where a plan foresaw it

    @property
    def message(self) -> str:
        facts = {name: Bilingual(**fact) if isinstance(fact, dict) else fact for name, fact in self.facts.items()}
        return str(_messages()[self.code]).format(**facts)

    def __str__(self) -> str:
        text = f"{self.message} [{self.clause}]" if self.clause else self.message
        return _("{deviation} Reason: {reason}", deviation=text, reason=self.reason) if self.reason else text


def shortfalls(
    task: Task, items: Sequence[Item], pool_size: int, runs: int, claimed: Sequence[str] = ()
) -> list[Deviation]:
    """Where the sizes of a test fall short of its standard. Untagged items count as one ability."""
    standard = task.standard
    counts: list[tuple[str, str, int, dict[str, Any]]] = [
        ("few_items_for_ability", "min_items", count, {"ability": to_builtins(ability_name(task, ability))})
        if ability
        else ("few_items", "min_items", count, {})
        for ability, count in counts_by_ability(task, items, claimed).items()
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
