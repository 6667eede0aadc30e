"""Models against each other, where the report has several on the same items."""

from collections.abc import Sequence

from app.insight import wording
from app.insight.comparing import MOST_TESTS, compare, on_same_items
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.work.worker import Worker
from engines.evaluation.wording import metric_name
from engines.i18n import _
from engines.reporting.blocks import Block, Grid, Heading, Text
from engines.standards.catalogue import find_task

ORDER = 10


def blocks(workspace: Workspace, standings: Sequence[Standing]) -> list[Block]:
    if not (groups := on_same_items(standings)):
        return []
    with Worker() as worker:
        comparison = compare(workspace, worker, [group for group in groups if len(group) <= MOST_TESTS])
    found: list[Block] = [Heading(_("Comparison of models")), Text(" ".join(wording.method_lines(comparison)), True)]
    for group in groups:
        numbers = {standing.test.value.number for standing in group}
        own = [each for each in comparison.differences if each.first.test in numbers]
        task = find_task(group[0].test.value.method.task_id)
        found.append(Heading(f"{task.standard.designation} {task.clause} {task.name}", 2))
        if not own:
            found.append(Text(_("At most {count} tests can be compared at once.", count=MOST_TESTS)))
            continue
        lead = wording.sentence(own[0]) if len(own) == 1 else f"{metric_name(own[0].metric)}, n = {own[0].items}"
        rows = list(map(wording.cells, own))
        found += [Text(lead), Grid(wording.titles(), rows, [0.25, 0.15, 0.16, 0.11, 0.12, 0.21], strong=5)]
    return [*found, *(Text(caution, True) for caution in comparison.cautions)]
