"""Drawing a panel for finished tests."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.commissions.operators import require_role
from app.commissions.panel_terms import panel_departures
from app.rating.material import Key, Replies, build_material
from app.rating.records import Panel, Rater
from app.rating.roster import roster, unfitness
from app.rating.rubrics import find_rubric
from app.rating.seats import new_seat
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.outcomes import standing_of
from app.testing.records import Test
from app.testing.responses import current_responses
from app.work.worker import Worker
from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Response
from engines.rating.drawing import draw_raters
from engines.rating.examples import read_examples
from engines.rating.protocol import Protocol, listed
from engines.rating.rubrics import Rubric
from engines.standards.deviations import Deviation


class PanelOrder(Struct, frozen=True, kw_only=True):
    tests: Sequence[Stored[Test]]
    protocol: Protocol = Protocol()
    rubric: str = ""  # the tasks' own if empty
    examples: Path | None = None
    seed: int | None = None


def find_panel(workspace: Workspace, number: int) -> Stored[Panel]:
    panel = next((panel for panel in workspace.all(Panel) if panel.value.number == number), None)
    if panel is None:
        raise InputError(_("{path}: there is no panel {number}.", path=workspace.folder, number=number))
    return panel


def rubric_id_for(tests: Sequence[Stored[Test]], chosen: str) -> str:
    named = {chosen or test.value.method.task.rubric for test in tests}
    if len(named) != 1 or "" in named:
        raise InputError(_("Choose tests whose tasks have the same rubric, or name a rubric for them."))
    return named.pop()


def with_indicators(rubric: Rubric, indicators: str) -> Rubric:
    known = [scale.id for scale in rubric.scales]
    wanted = listed(indicators.lower()) or known
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(_("“{text}” is none of: {known}.", text=unknown[0], known=", ".join(known)))
    return replace(rubric, scales=tuple(scale for scale in rubric.scales if scale.id in wanted))


def replies_of(workspace: Workspace, test: Stored[Test]) -> Replies:
    """Items that were left out for failing stay out."""
    if standing_of(workspace, test).state != "complete":
        raise InputError(_("Test {number} is not complete, so it cannot be rated.", number=test.value.number))
    by_item: dict[int, dict[int, Response]] = {}
    for row in current_responses(workspace, test.id):
        if row.answer.status != "failed":
            by_item.setdefault(row.item, {})[row.run] = row.response
    return Replies(test.id, test.value, {item: runs for item, runs in by_item.items() if len(runs) == test.value.runs})


def _draw(raters: Sequence[Rater], protocol: Protocol, seed: int, key: Key) -> tuple[Rater, ...]:
    reasons = {
        rater: unfitness(rater, protocol.training_days, to_see=key.is_visual, to_hear=key.has_sound) for rater in raters
    }
    fit, needed = {rater.code: rater for rater in raters if not reasons[rater]}, protocol.active + protocol.reserves
    if len(fit) < needed:
        lines = [
            _("This panel needs {needed} trained raters, and the roster has {count}.", needed=needed, count=len(fit))
        ]
        lines += [f"{rater.name}: {reason}" for rater, reason in reasons.items() if reason and not rater.is_retired]
        raise InputError("\n".join(lines[:11]))
    return tuple(fit[code] for code in draw_raters({code: rater.gender for code, rater in fit.items()}, needed, seed))


def _imbalance(raters: Sequence[Rater]) -> tuple[Deviation, ...]:
    counts = Counter(rater.gender for rater in raters)
    if abs(counts["female"] - counts["male"]) <= 1:
        return ()
    return (Deviation("panel_unbalanced", {"women": counts["female"], "men": counts["male"]}, "GB/T 45288.4 7.4 a"),)


def create_panel(
    workspace: Workspace,
    worker: Worker,
    order: PanelOrder,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Stored[Panel]:
    """`report` is told how many media files are ready, and of how many."""
    require_role(workspace, "tester")
    protocol, rubric_id = order.protocol, rubric_id_for(order.tests, order.rubric)
    rubric = with_indicators(find_rubric(workspace, rubric_id), protocol.indicators)
    seed = secrets.randbelow(1 << 31) if order.seed is None else order.seed
    _draw(roster(workspace), protocol, seed, Key())  # A short roster is told of before the slow work.
    examples = read_examples(order.examples, [scale.id for scale in rubric.scales]) if order.examples else []
    tests = [replies_of(workspace, test) for test in {test.id: test for test in order.tests}.values()]
    for steps in worker.stream(build_material, workspace.evidence, tests, examples, rubric, protocol, seed):
        last = steps[-1]
        if isinstance(last[0], int):
            report(*last)
    assert isinstance(last[0], Key)
    key, stimuli = last
    key_file = workspace.evidence.put(msgspec.json.encode(key))
    with workspace.change("draw panel") as change:
        raters = _draw(roster(workspace), protocol, seed, key)
        change.add_evidence([key_file, stimuli, *key.media, *(cleaned.file for cleaned in key.media.values())])
        drawn = Panel(
            number=len(workspace.all(Panel)) + 1,
            tests=tuple(each.test_id for each in tests),
            rubric_id=rubric_id,
            rubric=rubric,
            protocol=protocol,
            seed=seed,
            raters=raters,
            stimuli=stimuli,
            key=key_file,
            deviations=(*_imbalance(raters), *panel_departures(workspace, order.tests, protocol)),
        )
        panel = change.add(drawn)
        for subset, rater in enumerate(raters[: protocol.active]):
            change.add(new_seat(drawn, key, subset, rater), panel.id)
        return panel
