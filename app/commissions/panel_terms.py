"""What a plan agrees about its rating panels."""

from collections.abc import Sequence

from msgspec.structs import asdict

from app.commissions.lookup import plan_of_test
from app.commissions.records import PlannedTask
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from engines.answers.kind import as_scored
from engines.rating.protocol import Protocol
from engines.standards.catalogue import find_task
from engines.standards.deviations import Deviation

_AFTER_THE_RUN = ("hide", "skip_unplayable")  # Only the replies show what these need to be.


def is_rated(planned: PlannedTask) -> bool:
    return bool(as_scored(find_task(planned.task), planned.settings).rubric)


def differences(protocol: Protocol, usual: Protocol) -> dict[str, object]:
    return {name: value for name, value in asdict(protocol).items() if value != getattr(usual, name)}


def agreed_protocols(workspace: Workspace, tests: Sequence[Stored[Test]]) -> list[Protocol]:
    """One for each test that belongs to a plan."""
    plans = ((plan_of_test(workspace, test), test.value.position) for test in tests)
    return [plan.value.terms.tasks[position].panel for plan, position in plans if plan]


def agreed_protocol(workspace: Workspace, tests: Sequence[Stored[Test]]) -> Protocol:
    """What a panel for these tests starts from."""
    return next(iter(agreed_protocols(workspace, tests)), Protocol())


def panel_departures(workspace: Workspace, tests: Sequence[Stored[Test]], protocol: Protocol) -> tuple[Deviation, ...]:
    changes = {
        f"{name}: {getattr(agreed, name)} → {value}": None
        for agreed in agreed_protocols(workspace, tests)
        for name, value in differences(protocol, agreed).items()
        if name not in _AFTER_THE_RUN
    }
    return (Deviation("panel_differs_from_plan", {"changes": "; ".join(changes)}),) if changes else ()
