"""A figure for each ability, or for each value of a tag: the test's own tallies, with other items given no weight."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from app.insight.sheets import Columns, Sheet, chosen_metric, computed, is_opinion, read_sheet, sheet_of
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.work.worker import Worker
from engines.datasets.coverage import MAX_TAG_VALUES, ability_coverage, tag_coverage
from engines.datasets.items import Item
from engines.errors import InputError
from engines.evaluation.result import Figure
from engines.evaluation.summary import figures
from engines.evidence import EvidenceStore
from engines.i18n import _
from engines.metrics.metric import Metric
from engines.rating.statistics import mean_figure
from engines.standards.catalogue import Task

ABILITY = "ability"
FEW_ITEMS = 30


class Slice(Struct, frozen=True):
    name: str
    figure: Figure
    positions: list[int]  # of the items that feed the figure

    @property
    def size(self) -> int:
        """The figure may be undefined for some of them."""
        return len(self.positions) if self.figure.coverage == 1 else self.figure.items or 0


class Slices(Struct, frozen=True):
    metric: str
    by: str  # empty if nothing groups the items
    groupings: list[str]
    slices: list[Slice]


def grouping_name(by: str) -> str:
    return _("Ability") if by == ABILITY else by


def _groups(task: Task, items: Sequence[Item], by: str) -> dict[str, list[int]]:
    """Items that say nothing come last, under no name."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    if by == ABILITY:
        names = {cell: each.name for each in ability_coverage(task, items) for cell in each.spellings}
        groups.update({name: [] for name in names.values()})
        cells = [names[item.ability] for item in items]
    else:
        cells = [item.tags.get(by, "").strip() for item in items]
        groups.update({name: [] for name in sorted(set(cells), key=lambda name: (not name, _in_order(name)))})
    for position, cell in enumerate(cells):
        groups[cell].append(position)
    return groups


def _in_order(name: str) -> str:
    return name.zfill(20) if name.isdigit() else name


def _figure(metric: Metric, columns: Columns, positions: Sequence[int]) -> Figure:
    chosen = [columns[position] for position in positions]
    if not chosen:
        return Figure()
    if is_opinion(metric.id):
        return mean_figure([runs[0]["vote"] for runs in chosen], [runs[0]["weight"] for runs in chosen])
    return figures([metric], list(zip(*chosen, strict=True)))[metric.reported_id]


def _slice(sheet: Sheet, store: EvidenceStore, by: str) -> Slices:
    items = store.get_items(sheet.test.items)
    abilities = {item.ability for item in items}
    has_abilities = any(abilities) and len(abilities) <= MAX_TAG_VALUES
    groupings = [*[ABILITY] * has_abilities, *(name for name in tag_coverage(items) if name != ABILITY)]
    wanted = by.strip().casefold()
    by = next((each for each in groupings if each == by), "") or next(
        (each for each in groupings if wanted in ("", each.casefold(), grouping_name(each).casefold())), ""
    )
    if not by:
        return Slices(sheet.metric_id, "", groupings, [])
    (metric, columns), slices = read_sheet(sheet), []
    for name, group in _groups(sheet.test.method.task, items, by).items():
        positions = [position for position in group if position in columns]
        slices.append(Slice(name or _("(not given)"), _figure(metric, columns, positions), positions))
    return Slices(sheet.metric_id, by, groupings, slices)


def slices_of(workspace: Workspace, worker: Worker, standing: Standing, by: str = "", metric: str = "") -> Slices:
    """By ability, or else by the first tag, unless `by` names one."""
    sheet = sheet_of(workspace, standing, chosen_metric([standing], metric))
    size = len(sheet.answers) + workspace.evidence.path(sheet.test.items).stat().st_size // 10
    return computed(worker, size, _slice, sheet, workspace.evidence, by)


def require_slices(slices: Slices, by: str) -> None:
    if not slices.groupings:
        raise InputError(_("The items have no ability or tag to group them by. Add such columns to the data."))
    if not slices.by:
        known = ", ".join(slices.groupings)
        raise InputError(_("The items are not grouped by “{name}”. Choose from: {known}.", name=by, known=known))


def slices_note() -> str:
    return _(
        "Slices describe; they are not tests. Each has its own 95% interval. A * marks those under {count} items.",
        count=FEW_ITEMS,
    )


def size_text(each: Slice) -> str:
    return str(each.size) + " *" * (each.size < FEW_ITEMS)
