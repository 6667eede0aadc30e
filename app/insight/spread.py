"""How a test's answers vary between runs, and how long its requests took. SQLite does the counting."""

import numpy as np
from msgspec import Struct

from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.testing.searching import CURRENT_ANSWERS, SECONDS, numbers_in
from engines.i18n import _

BINS = 30


class Group(Struct, frozen=True):
    name: str
    positions: list[int]


class Times(Struct, frozen=True):
    is_latency: bool  # The requests had the model to themselves.
    edges: list[float]  # in seconds; a bin holds its lower edge
    counts: list[int]


def steadiness(workspace: Workspace, test: Stored[Test]) -> list[Group]:
    """The items by how many runs were right or, with no right and wrong, by whether their answers agree."""
    runs = test.value.runs
    by_item = (
        "SELECT item, sum(json_extract(answers.body, '$.tallies.correct')) AS rights, "
        "count(DISTINCT coalesce(json_extract(answers.body, '$.value'), '')) > 1 AS varies "
        f"{CURRENT_ANSWERS} AND NOT failed GROUP BY item HAVING count(*) = ?2"
    )
    query = f"SELECT coalesce(rights, -1 - varies) AS kind, group_concat(item) FROM ({by_item}) GROUP BY kind"
    found = {kind: numbers_in(items).tolist() for kind, items in workspace.query(query, [test.id, runs])}
    names = {count: _("Right in {count} of {runs} runs", count=count, runs=runs) for count in range(runs, -1, -1)}
    if max(found, default=-1) < 0:
        names = {}
    if min(found, default=0) < 0:
        names |= {-1: _("The same answer in every run"), -2: _("Different answers")}
    return [Group(name, found.get(kind, [])) for kind, name in names.items()]


def times_of(workspace: Workspace, test: Stored[Test]) -> Times | None:
    """Of the requests that were sent one at a time, if there are any. The bins widen in proportion."""
    query = (
        f"SELECT json_extract(responses.body, '$.alone') IS 1 AS alone, group_concat(CAST({SECONDS} * 1e9 AS INTEGER)) "
        f"{CURRENT_ANSWERS} AND NOT failed AND {SECONDS} IS NOT NULL GROUP BY alone ORDER BY alone DESC"
    )
    if not (rows := workspace.query(query, [test.id])):
        return None
    seconds = np.maximum(numbers_in(rows[0][1]), 1) / 1e9
    edges = np.geomspace(seconds.min() / 1.02, seconds.max() * 1.02, BINS + 1)
    return Times(bool(rows[0][0]), edges.tolist(), np.histogram(seconds, edges)[0].tolist())
