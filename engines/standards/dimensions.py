"""The dimensions under which the standards list their tasks."""

from functools import cache

from msgspec import Struct

from engines.i18n import Bilingual
from engines.standards.catalogue import Task, all_tasks
from resources import merged_tables


class Dimension(Struct, frozen=True, forbid_unknown_fields=True):
    name: Bilingual
    first: str
    last: str


@cache
def _by_task() -> dict[str, Dimension]:
    ids = [task.id for task in all_tasks()]
    return {
        task_id: dimension
        for dimension in merged_tables("dimensions", Dimension).values()
        for task_id in ids[ids.index(dimension.first) : ids.index(dimension.last) + 1]
    }


def dimension_name(task: Task) -> str:
    """A standard with no dimensions is one group."""
    dimension = _by_task().get(task.id)
    return str(dimension.name) if dimension else task.standard.designation
