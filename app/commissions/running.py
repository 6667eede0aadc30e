"""Running a plan as one queue, and finding the plan that a file describes."""

from collections.abc import Callable

from app.commissions.conformance import conformance_of
from app.commissions.freezing import changes_from, freeze, refuse_unless_ready
from app.commissions.lookup import current_plan
from app.commissions.opening import adopt, same_commission, with_standards_of
from app.commissions.order_of_work import queue_of
from app.commissions.records import Commission, Plan, Terms
from app.commissions.surveying import survey_all
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.testing.running import Progress, run_test
from app.work.worker import Worker
from engines.errors import InputError
from engines.i18n import _


def plan_for(
    workspace: Workspace, worker: Worker, details: Commission, terms: Terms, reason: str = "", *, again: bool = False
) -> Stored[Plan]:
    """The same terms find their frozen plan. Other terms, or `again`, are a new version and need a reason."""
    surveys = survey_all(workspace, worker, terms)
    refuse_unless_ready(conformance_of(terms, surveys))
    commission = same_commission(workspace, details)
    plan = current_plan(workspace, commission) if commission else None
    changes = changes_from(workspace, worker, plan, terms, surveys) if plan else []
    if plan and changes and not reason.strip():
        message = _(
            "This differs from frozen version {version} in: {changes}. Give --reason to freeze a new version, "
            "which asks every item anew.",
            version=plan.value.version,
            changes="; ".join(changes),
        )
        raise InputError(message)
    commission = adopt(workspace, with_standards_of(details, terms))
    return plan if plan and not changes and not again else freeze(workspace, worker, commission, terms, reason, surveys)


def run_plan(
    workspace: Workspace,
    worker: Worker,
    plan: Stored[Plan],
    report: Callable[[Progress], None] = lambda progress: None,
    starting: Callable[[Stored[Test]], None] = lambda test: None,
    terms: Terms | None = None,
) -> list[str]:
    """Runs whatever is unfinished and not held. One test's error does not stop the rest; the errors are returned.

    `terms` may give other time-outs, retries and concurrency than those that were frozen.
    """
    errors = []
    for test in queue_of(workspace, plan):
        starting(test)
        try:
            run_test(workspace, worker, test, report, terms.tasks[test.value.position].settings if terms else None)
        except InputError as error:
            errors.append(str(error))
    return list(dict.fromkeys(errors))
