from app.commissions.records import Plan
from app.demo.sample import run_demo
from app.record.workspace import Workspace
from tests.support.chat_server import http_error
from tests.support.reports import pdf_text


def test_a_text_model_gets_the_starter_suites_with_their_shortfalls(tmp_path, worker, server):
    server.reply = lambda _prompt: "Answer: 123456"
    demo = run_demo(worker, tmp_path, "tester", server.source, lambda _progress: None)
    assert len(demo.tests) == 8 and all(test.data.is_synthetic for test in demo.tests)
    assert len(server.requests) == 6 * 8 + 2 * 2
    for test in demo.tests:
        assert {"few_items_for_ability", "few_runs"} <= {deviation.code for deviation in test.result.deviations}
    with Workspace(demo.workspace, "tester") as workspace:
        assert len(workspace.all(Plan)) == 1
    assert "starter:long-text-zh@1 (synthetic)" in pdf_text(demo.report)


def test_a_server_that_fails_gives_no_report(tmp_path, worker, server):
    server.reply = lambda _prompt: http_error(400)
    assert run_demo(worker, tmp_path, "tester", server.source, lambda _progress: None, sample=1).report is None
    assert not (tmp_path / "report.pdf").exists()
