"""Departures from a standard's method. They are stored as codes, so that they print in either language."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from engines.datasets.items import Item
from engines.i18n import N_, _
from engines.standards.catalogue import Task

MESSAGES = {
    "few_items": N_("Items tested: {count}. The standard asks for at least {needed}."),
    "few_items_for_ability": N_("Items for the ability “{ability}”: {count}. The standard asks for at least {needed}."),
    "small_pool": N_("Items in the data set: {count}. The standard asks for a pool of at least {needed}."),
    "few_runs": N_("Runs: {count}. The standard asks for the mean of {needed}."),
    "concurrent": N_("Up to {count} requests were sent together. The standard asks for one at a time."),
    "examples_from_items": N_("The examples in the prompts are tested items. No item was its own example."),
    "unknown_classes": N_("Items whose class the model does not have, counted as wrong: {count} ({names})."),
    "failed_left_out": N_("Items left out because requests failed: {count}. Decided by {operator}: {reason}"),
}


class Deviation(Struct, frozen=True):
    code: str
    facts: dict[str, int | str] = {}
    clause: str = ""

    @property
    def message(self) -> str:
        return _(MESSAGES[self.code], **self.facts)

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
