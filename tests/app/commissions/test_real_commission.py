"""A text-model commission on a real model and real data."""

from app.commissions.lookup import commissions
from app.commissions.lookup import tests_of as current_tests
from app.commissions.order_of_work import record_go_ahead
from app.commissions.progress import progress_of
from app.commissions.records import PlannedTask, Terms
from app.commissions.running import plan_for, run_plan
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.hub import SMOLLM2, hub_model
from tests.support.plans import DETAILS, REASONS
from tests.support.reports import report_text
from tests.support.shared import DATA, needs_data


@needs_data
def test_smollm2_from_plan_to_report_with_its_shortfalls(workspace, worker):
    titles = DATA / "thucnews-titles" / "dev.100_per_class.txt"
    data = {"text-classification": titles, "translation": DATA / "wmt22" / "zh-en"}
    tasks = tuple(
        PlannedTask(task=find_task(task).id, data=str(path), sample=2, runs=1, settings=Settings(max_new_tokens=8))
        for task, path in (*data.items(), ("maths", "starter:maths-en"))
    )
    reasons = REASONS | {"few_items_for_ability": "A small draw"}
    terms = Terms(model_type="text", models=(hub_model(SMOLLM2),), tasks=tasks, reasons=reasons)
    plan = plan_for(workspace, worker, DETAILS, terms)
    assert run_plan(workspace, worker, plan) == []
    record_go_ahead(workspace, plan, terms.models[0].name, "Going on")
    assert run_plan(workspace, worker, plan) == []
    assert progress_of(workspace, plan).is_complete

    text = report_text(workspace, worker, current_tests(workspace, commissions(workspace)[0])).replace(" ", "")
    assert text.count("whichtable3requires") >= 17 - 3
    assert "Greedy;atmost8newtokens" in text
    for words in ("Items tested: 2.", "Runs: 1.", "A small draw", "Going on", "synthetic", "counted as one ability: 2"):
        assert words.replace(" ", "") in text
