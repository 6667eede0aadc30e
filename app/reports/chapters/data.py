"""The data that the reported tests used. Items may be secret, so none is quoted, and neither are their tags' values."""

from collections import Counter
from collections.abc import Sequence

from app.library.describing import Entry, coverage_name, entry_of, identity_facts, provenance_facts, synthetic_caution
from app.library.records import DataVersion
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.testing.records import Test
from engines.datasets.coverage import coverage_of_cells
from engines.i18n import _
from engines.reporting.blocks import Block, Facts, Grid, Heading, Text

ORDER = 30
MOST_ABILITIES = 40


def _coverage(workspace: Workspace, version: DataVersion, tests: Sequence[Test]) -> Grid:
    """For tests of one task on the same items."""
    task, items = tests[0].method.task, tests[0].items
    drawn = version.abilities
    if items != version.sha256:
        drawn = Counter(item.ability for item in workspace.evidence.get_items(items))
    rows = [
        [coverage_name(each), str(each.count), str(sum(drawn.get(cell, 0) for cell in each.spellings))]
        for each in coverage_of_cells(task, version.abilities)
    ]
    if len(rows) > MOST_ABILITIES:
        rest = rows[MOST_ABILITIES:]
        rows[MOST_ABILITIES:] = [["…", *(str(sum(int(row[place]) for row in rest)) for place in (1, 2))]]
    return Grid([_("Ability"), _("In the data set"), _("Items tested")], rows, [0.6, 0.2, 0.2])


def _section(workspace: Workspace, entry: Entry, tests: Sequence[Test]) -> list[Block]:
    version = entry.version
    blocks: list[Block] = [Heading(entry.title, 2), Facts([*identity_facts(entry), *provenance_facts(entry)])]
    if version.is_synthetic:
        blocks.append(Text(synthetic_caution(), True))
    if entry.provenance.is_from_client:
        blocks.append(Text(_("The client supplied this data, so the model may have met it before the test."), True))
    alike: dict[tuple[str, str], list[Test]] = {}
    for test in tests:
        alike.setdefault((test.method.task_id, test.items), []).append(test)
    for group in alike.values():
        test, numbers = group[0], ", ".join(str(each.number) for each in group)
        if test.items == version.sha256:
            used = _("Test {numbers}: every item was used.", numbers=numbers)
        else:
            used = _(
                "Test {numbers}: {count} items, drawn with the seed {seed}. They are kept in the record as {sha256}.",
                numbers=numbers,
                count=test.item_count,
                seed=test.seed,
                sha256=test.items[:16],
            )
        blocks.append(Text(used))
        if any(version.abilities):
            blocks.append(_coverage(workspace, version, group))
    return blocks


def blocks(workspace: Workspace, standings: Sequence[Standing]) -> list[Block]:
    by_data: dict[int, list[Test]] = {}
    for standing in standings:
        by_data.setdefault(standing.test.value.data, []).append(standing.test.value)
    sections = (
        _section(workspace, entry_of(workspace, workspace.get(DataVersion, data_id)), tests)
        for data_id, tests in by_data.items()
    )
    return [Heading(_("Test data")), *(block for section in sections for block in section)] if by_data else []
