"""The register of readings: how this product reads each damaged, open or unusual passage of the standards."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from engines.i18n import Bilingual
from engines.metrics.metric import all_metrics
from resources import merged_tables


class Reading(Struct, frozen=True, forbid_unknown_fields=True):
    """A result rests on it if it meets each of the conditions that are given."""

    version: int  # raised with any change of meaning
    clause: str
    text: Bilingual
    is_reconstructed: bool = False  # from a damaged copy, so a lab should check it against its own
    tasks: tuple[str, ...] = ()  # ids of tasks, or of the standards or clauses above them
    metrics: tuple[str, ...] = ()  # ids, or the clauses that print their formulas

    def bears_on(self, task_id: str, metric_ids: Sequence[str]) -> bool:
        names = [*metric_ids, *(all_metrics()[name].clause for name in metric_ids)]
        has_metric = any(re.match(re.escape(own) + r"(?![\w.])", name) for own in self.metrics for name in names)
        has_task = any(is_within(task_id, part) for part in self.tasks)
        return (has_task or not self.tasks) and (has_metric or not self.metrics)


def is_within(task_id: str, part: str) -> bool:
    return task_id == part or task_id.startswith((f"{part}/", f"{part}."))


@cache
def all_readings() -> dict[str, Reading]:
    return dict(sorted(merged_tables("readings", Reading).items()))


def readings_behind(results: Sequence[tuple[str, Sequence[str]]]) -> dict[str, Reading]:
    """Each result is a task's id with its metrics' ids."""
    return {name: each for name, each in all_readings().items() if any(each.bears_on(*result) for result in results)}
