from app.commissions.records import PlannedTask, Terms
from app.testing import records
from app.testing.running import run_test
from engines.rating.protocol import Protocol
from tests.support.files import write_jsonl
from tests.support.panels import SUMMARY, draw, enrol
from tests.support.plans import frozen


def test_a_panel_that_leaves_its_plan_says_so(workspace, worker, server, tmp_path):
    data = write_jsonl(tmp_path / "texts.jsonl", [{"input": f"Text {number}."} for number in range(3)])
    planned = PlannedTask(task=SUMMARY, data=str(data), panel=Protocol(scoring_seconds=15))
    reasons = {"few_items": "A trial", "no_model_type": "A trial"}
    _commission, plan = frozen(workspace, worker, Terms(models=(server.source,), tasks=(planned,), reasons=reasons))
    (test,) = workspace.all(records.Test, plan.id)
    run_test(workspace, worker, test)
    enrol(workspace)
    assert not draw(workspace, worker, [test], scoring_seconds=15).value.deviations
    assert [each.code for each in draw(workspace, worker, [test]).value.deviations] == ["panel_differs_from_plan"]
