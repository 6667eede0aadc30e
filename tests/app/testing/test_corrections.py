"""Overruling and rescoring."""

import json

import pytest

from app.commissions.operators import set_roles
from app.record.verification import verify_workspace
from app.testing.corrections import Overruling
from app.testing.outcomes import standing_of
from app.testing.overruling import Decision, overrule
from app.testing.preparing import Order, prepare_test
from app.testing.records import Outcome
from app.testing.rescoring import rescore
from app.testing.responses import current_answers, insert_answers
from app.testing.running import run_test
from app.work.worker import Worker
from engines.errors import InputError
from engines.evaluation.marking import Answer
from engines.findings import all_passed
from engines.settings import Settings
from tests.support.reports import report_text
from tests.support.sandbox import needs_sandbox


@pytest.fixture
def finished(workspace, worker, server, tmp_path):
    def finished(task, rows, *replies, runs=1, worker=worker):
        (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
        server.script(*replies)
        order = Order(
            task=task, data=tmp_path / "data.jsonl", model=server.source, runs=runs, settings=Settings(concurrency=1)
        )
        test = prepare_test(workspace, worker, order)
        run_test(workspace, worker, test)
        return test

    return finished


def runs_of(workspace, test, metric="accuracy"):
    return standing_of(workspace, test).result.metrics[metric].runs


def test_an_overruling_is_kept_reported_and_survives_rescoring(workspace, worker, server, finished):
    muddled = "A dozen, in 3 boxes"
    test = finished("maths", [{"id": "q", "input": "3×4?", "reference": "12"}], muddled, "7", muddled, runs=3)
    overrule(workspace, worker, test, Decision(item_id="q", answer="12", reason="<b>A dozen</b> is twelve"))
    assert runs_of(workspace, test) == (1, 0, 1)
    (stored,) = workspace.all(Overruling, test.id)
    assert (stored.operator, stored.value.runs, stored.value.before.value) == ("tester", (1, 3), "3")

    assert rescore(workspace, worker, test).value.changed == 0
    assert (runs_of(workspace, test), len(server.requests)) == ((1, 0, 1), 3)
    assert len(workspace.all(Outcome, test.id)) == 3
    text = "".join(report_text(workspace, worker, [test]).split())
    assert all(words in text for words in ("Wrong·3", "Right·12", "tester", "<b>Adozen</b>istwelve"))

    overrule(workspace, worker, test, Decision(item_id="q", run=3, ruling="withdraw", reason="On second thoughts"))
    assert runs_of(workspace, test) == (0, 0, 0)
    assert all_passed(verify_workspace(workspace.folder))


def test_a_verdict_can_be_set_and_what_cannot_be_is_refused(workspace, worker, finished):
    test = finished("question-answering", [{"id": "q", "input": "Capital?", "reference": "Beijing"}], "Peking")
    for decision, message in [
        (Decision(item_id="q", ruling="right", reason=" "), "reason is needed"),
        (Decision(item_id="z", ruling="right", reason="r"), "no reply to item “z”"),
        (Decision(item_id="q", ruling="withdraw", reason="r"), "cannot be overruled"),
        (Decision(item_id="q", answer="", reason="r"), "cannot be read"),
    ]:
        with pytest.raises(InputError, match=message):
            overrule(workspace, worker, test, decision)
    assert not workspace.all(Overruling)
    assert overrule(workspace, worker, test, Decision(item_id="q", ruling="right", reason="r")).headline[1].value == 1
    result = overrule(workspace, worker, test, Decision(item_id="q", ruling="no_answer", reason="r"))
    assert (result.headline[1].value, result.counts["unanswered"]) == (0, 1)
    set_roles(workspace, "Someone else", ["tester"])
    with pytest.raises(InputError, match="does not have the role"):
        overrule(workspace, worker, test, Decision(item_id="q", answer="Beijing", reason="r"))


def test_nobody_can_write_a_translation_for_the_model(workspace, worker, finished):
    test = finished(
        "translation", [{"input": "It is fine today", "reference": "今天天气很好"}], "译文如下：今天天气不好"
    )
    with pytest.raises(InputError, match="passage of the reply"):
        overrule(workspace, worker, test, Decision(item_id="1", answer="今天天气很好", reason="r"))
    overrule(workspace, worker, test, Decision(item_id="1", answer="今天天气不好", reason="r"))
    assert runs_of(workspace, test, "rouge_l") == pytest.approx((5 / 6,))


def test_rescoring_corrects_what_an_earlier_reader_misread(workspace, worker, server, finished):
    test = finished("maths", [{"input": "3×4?", "reference": "12"}], "12")
    with workspace.change("an earlier reader") as change:
        insert_answers(
            change, [(current_answers(workspace, test.id)[0].response_id, Answer("ok", "1", "", {"correct": 0}))]
        )
    assert rescore(workspace, worker, test).value.changed == 1
    assert (runs_of(workspace, test), len(server.requests)) == ((1,), 1)


@needs_sandbox
def test_code_that_was_not_run_is_scored_once_there_is_a_sandbox(workspace, worker, finished, monkeypatch, tmp_path):
    def outcome():
        result = standing_of(workspace, test).result
        return result.metrics["pass_at_1"].value, "no_sandbox" in [each.code for each in result.deviations]

    with Worker() as without_sandbox:
        with monkeypatch.context() as patch:
            patch.setenv("PATH", str(tmp_path))
            rows = [{"input": "Write one", "test": "assert one() == 1"}]
            test = finished("code-generation", rows, "def one(): return 1", worker=without_sandbox)
        assert outcome() == (None, True)
        rescore(workspace, worker, test)
        rescore(workspace, without_sandbox, test)
    assert outcome() == (1, False)
