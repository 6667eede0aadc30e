"""Where one run's errors lie: their kinds, the classes that are confused, and precision against recall."""

from collections import Counter

from msgspec import Struct

from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.testing.responses import current_answers
from engines.answers.kind import kind_name_of
from engines.errors import InputError
from engines.i18n import _
from engines.vision import review
from engines.vision.review import Confusion, Curve

_LABEL_KINDS = ("label", "behaviour")


class Analysis(Struct, frozen=True):
    errors: dict[str, int]
    confusion: Confusion | None
    curves: dict[str, Curve]  # the commonest class first


def analyse(workspace: Workspace, test: Stored[Test], run: int) -> Analysis:
    if not 1 <= run <= test.value.runs:
        raise InputError(_("Test {number} has no run {run}.", number=test.value.number, run=run))
    method, items = test.value.method, workspace.evidence.get_items(test.value.items)
    rows = [row for row in current_answers(workspace, test.id) if row.run == run and row.answer.status != "failed"]
    tallies = [row.answer.tallies for row in rows]
    if labelled := [row for row in rows if kind_name_of(items[row.item], method.kinds) in _LABEL_KINDS]:
        confusion = review.label_confusion(
            [items[row.item] for row in labelled], [row.answer.value for row in labelled], method
        )
    else:
        confusion = review.confusion(tallies)
    errors: Counter[str] = Counter()
    for each in tallies:
        errors.update(review.errors_of(each))
    sizes = dict(zip(confusion.classes, map(sum, confusion.counts), strict=True)) if confusion else {}
    curves = sorted(review.pr_curves(tallies).items(), key=lambda pair: -sizes.get(pair[0], 0))
    return Analysis(dict(errors.most_common()), confusion, dict(curves))


def confused_pairs(confusion: Confusion) -> list[tuple[str, str, int]]:
    """True class, found class and count, the commonest mistake first."""
    names = confusion.classes
    cells = (
        (names[true], names[found], count)
        for true, row in enumerate(confusion.counts)
        for found, count in enumerate(row)
        if count and true != found
    )
    return sorted(cells, key=lambda cell: -cell[2])


def errors_line(analysis: Analysis) -> str:
    return " · ".join(f"{_(review.ERROR_NAMES[name])} {count}" for name, count in analysis.errors.items())
