"""All that a document is about, gathered from the record and checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from app.commissions.lookup import commission_of_test, current_plan, tests_of
from app.commissions.progress import deviations_of_plan
from app.commissions.records import Commission, Plan
from app.commissions.verdicts import overall, verdicts_of
from app.library.records import Provenance
from app.record.records import Stored
from app.record.workspace import Workspace
from app.reports.chapters import chapters_with_figures
from app.reports.lab import lab_of
from app.reports.manifest import digests_of, manifest_of
from app.reports.records import Basis, Lab, Request
from app.reports.register import STATUS_NAMES, Entry, issued_entry
from app.reports.results import Conclusion, ReportedTest, Results, results_of
from app.testing.outcomes import Standing, standing_of, standings
from app.testing.records import Launch, Test
from app.testing.responses import current_answers
from app.validation.records import Validation
from engines.errors import InputError
from engines.evaluation.marking import STATUS_NAMES as ANSWER_STATUSES
from engines.evaluation.result import Result
from engines.findings import some
from engines.i18n import _
from engines.standards.catalogue import all_tasks
from engines.standards.decisions import Decision
from engines.standards.deviations import Deviation


@dataclass(frozen=True)
class Subject:
    workspace: Workspace
    request: Request
    basis: Basis
    lab: Lab
    standings: list[Standing]  # in the order of `results.tests`
    launches: dict[int, list[Stored[Launch]]]  # by test number
    results: Results
    manifest: bytes
    original: Entry | None
    validation: Stored[Validation] | None

    @property
    def pairs(self) -> list[tuple[Standing, ReportedTest]]:
        return list(zip(self.standings, self.results.tests, strict=True))


def reportable(workspace: Workspace, commission: Stored[Commission] | None) -> list[Standing]:
    """The tests that have begun: a commission's current plan's, or those outside any commission."""
    if commission:
        found = [standing_of(workspace, test) for test in tests_of(workspace, commission)]
    else:
        found = [standing for standing in standings(workspace) if not standing.test.parent]
    return [standing for standing in found if standing.replies or standing.outcome]


def is_awaiting_rating(standing: Standing) -> bool:
    return bool(standing.result and standing.result.is_rated and "mos" not in standing.result.metrics)


def reported_test(workspace: Workspace, standing: Standing, lab: Lab) -> ReportedTest:
    test, provenance = standing.test.value, workspace.latest(Provenance, standing.test.value.data)
    result = standing.result or _result_so_far(workspace, standing)
    return ReportedTest(
        test=test.number,
        model=test.model.source.name,
        model_sha256=test.model.sha256,
        data=standing.data.name,
        data_sha256=standing.data.sha256,
        pool=standing.data.size,
        seed=test.seed,
        is_synthetic=standing.data.is_synthetic,
        is_client_data=bool(provenance and provenance.value.is_from_client),
        is_accredited=lab.covers(test.method.task_id),
        result=result,
        is_awaiting_rating=is_awaiting_rating(standing),
        verdicts=verdicts_of(workspace, standing),
    )


def _result_so_far(workspace: Workspace, standing: Standing) -> Result:
    """Of a test that was stopped: counts, and no figure."""
    test = standing.test.value
    counts = Counter(row.answer.status for row in current_answers(workspace, standing.test.id))
    return Result(
        task=test.method.task_id,
        items=test.item_count,
        counts={status: counts[status] for status in ANSWER_STATUSES},
        metrics={},
        deviations=test.deviations,
        complete=False,
        pending=test.item_count * test.runs - counts.total(),
    )


def _conclusions(plan: Stored[Plan] | None, pairs: list[tuple[Standing, ReportedTest]]) -> list[Conclusion]:
    """A limit whose test is left out of the report counts as not shown, so that no choice of tests can conform."""
    if not plan or plan.value.terms.decision_rule == "none":
        return []
    conclusions = []
    for model in dict.fromkeys(reported.model for _standing, reported in pairs):
        own = [(standing.test, reported) for standing, reported in pairs if reported.model == model]
        covered = {test.value.position for test, _reported in own if test.parent == plan.id}
        verdicts = [verdict for _test, reported in own for verdict in reported.verdicts]
        counts: Counter[Decision] = Counter(verdict.decision for verdict in verdicts)
        missing = sum(len(task.limits) for place, task in enumerate(plan.value.terms.tasks) if place not in covered)
        counts += Counter({"pending": missing})
        if counts:
            decision = overall(verdicts) or "pending"
            conclusions.append(
                Conclusion(model, "pending" if missing and decision != "fail" else decision, dict(counts))
            )
    return conclusions


def plan_deviations(workspace: Workspace, tests: Sequence[Stored[Test]]) -> list[Deviation]:
    plans = (workspace.get(Plan, plan_id) for plan_id in dict.fromkeys(test.parent for test in tests) if plan_id)
    return [each.deviation for plan in plans for each in deviations_of_plan(workspace, plan) if each.position is None]


def _commission_of(workspace: Workspace, tests: Sequence[Stored[Test]]) -> Stored[Commission] | None:
    found = [commission_of_test(workspace, test) for test in tests]
    if len({commission and commission.id for commission in found}) > 1:
        raise InputError(_("A report is for one client: its tests must all be of one commission, or all of none."))
    return found[0] if found else None


def _original(workspace: Workspace, request: Request) -> Entry | None:
    if request.kind == "report":
        return None
    original = issued_entry(workspace, request.original)
    if original.status != "valid" and (original.status != "amended" or request.kind == "certificate"):
        status = _(STATUS_NAMES[original.status])
        raise InputError(_("{number} no longer stands as issued: {status}.", number=original.number, status=status))
    if not (original.can_be_withdrawn if request.kind == "withdrawal" else original.can_be_changed):
        raise InputError(_("{number} is not a test report.", number=original.number))
    if request.kind != "certificate" and not request.reason.strip():
        raise InputError(_("A reason is needed."))
    return original


def _check_finished(request: Request, tests: list[ReportedTest]) -> None:
    unfinished = [test.test for test in tests if not test.is_finished]
    if unfinished and not request.despite_incomplete.strip():
        message = _(
            "These tests are not complete, or await rating: {numbers}. Finish them, or give the reason for reporting "
            "them as they are.",
            numbers=some(unfinished),
        )
        raise InputError(message)


def gather(workspace: Workspace, request: Request, basis: Basis) -> Subject:
    lab, original = lab_of(workspace), _original(workspace, request)
    if not lab.name and request.is_sample:
        lab = Lab(name="衡鉴样例实验室", english_name="Hengjian sample laboratory")
    if not lab.name:
        raise InputError(_("Enter the lab's name first: on the Reports page, or with `hengjian lab --name`."))
    tests = [workspace.get(Test, test_id) for test_id in dict.fromkeys(request.tests)]
    if not tests and request.kind in ("report", "replacement"):
        raise InputError(_("There is no test to report."))
    tasks = {task.id: place for place, task in enumerate(all_tasks())}
    tests.sort(key=lambda test: (tasks[test.value.method.task_id], test.value.number))
    commission, earlier = _commission_of(workspace, tests), original and results_of(workspace, original.draft.value)
    if (
        tests
        and earlier
        and (earlier.commission and earlier.commission.number) != (commission and commission.value.number)
    ):
        raise InputError(_("These tests are not of the commission that {number} is for.", number=earlier.number))
    found = [standing_of(workspace, test) for test in tests]
    reported = [reported_test(workspace, standing, lab) for standing in found]
    _check_finished(request, reported)
    plan = current_plan(workspace, commission) if commission else None
    manifest = manifest_of(workspace, tests)
    validation = workspace.get(Validation, basis.validation) if basis.validation else None
    results = Results(
        number=basis.number,
        kind=request.kind,
        original=original.number if original else "",
        lab=lab.name,
        commission=commission.value if commission else earlier.commission if earlier else None,
        tests=reported,
        decision_rule=plan.value.terms.decision_rule if plan else "none",
        conclusions=_conclusions(plan, list(zip(found, reported, strict=True))) if request.kind != "amendment" else [],
        plan_deviations=plan_deviations(workspace, tests),
        evidence=digests_of([manifest]),
        chain_length=basis.chain_length,
        chain_head=basis.chain_head,
        build=validation.value.build if validation else "",
        chapters={
            name: figures
            for name, chapter in chapters_with_figures().items()
            if (figures := chapter.figures(workspace, {test.id for test in tests}))
        },
    )
    if earlier and original and request.kind == "certificate":  # It repeats its report, whatever has happened since.
        results = replace(earlier, number=basis.number, kind=request.kind, original=earlier.number)
        manifest = workspace.evidence.get(original.draft.value.manifest)
    launches = {test.value.number: workspace.all(Launch, test.id) for test in tests}
    return Subject(workspace, request, basis, lab, found, launches, results, manifest, original, validation)
