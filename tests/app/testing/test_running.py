import os
import threading
import time
from collections import Counter

import pytest
from msgspec.structs import replace

from app.record.verification import verify_workspace
from app.testing import running
from app.testing.outcomes import exclusively, leave_out_failed, standing_of
from app.testing.preparing import Order, prepare_test
from app.testing.records import Launch
from app.testing.responses import current_responses
from app.testing.running import _ask_and_mark, run_test
from app.work.worker import Cancelled, Worker
from engines.errors import InputError
from engines.findings import all_passed
from engines.settings import Settings
from tests.support.chat_server import Raw, add_up, delta, events, http_error
from tests.support.files import write_sums


@pytest.fixture
def prepare(workspace, worker, server, tmp_path):
    def prepare(count=5, runs=1, again=False, model=server.source, **settings):
        data = write_sums(tmp_path / "sums.jsonl", count)
        settings = Settings(retries=0, **settings)
        return prepare_test(
            workspace, worker, Order(task="maths", data=data, model=model, runs=runs, again=again, settings=settings)
        )

    return prepare


def test_three_runs_are_three_calls_and_give_their_mean(workspace, worker, server, prepare):
    server.script("100", "7", "100")
    test = prepare(count=1, runs=3)
    figure = run_test(workspace, worker, test).metrics["accuracy"]
    assert (figure.runs, figure.value, len(server.requests)) == ((1, 0, 1), pytest.approx(2 / 3), 3)
    assert workspace.latest(Launch, test.id).value.environment.cores == os.cpu_count()


def fail_the_fifth(prompt):
    return Raw(status=None) if "is 4 " in prompt else "0" if "is 3 " in prompt else add_up(prompt)


def test_a_failure_is_never_a_score_and_only_it_is_asked_again(workspace, worker, server, prepare):
    server.reply = fail_the_fifth
    result = run_test(workspace, worker, prepare())
    assert (result.complete, result.counts["failed"], result.metrics["accuracy"].value) == (False, 1, None)
    server.reply, server.requests = add_up, []
    result = run_test(workspace, worker, prepare(timeout=99))
    assert (result.complete, result.metrics["accuracy"].value, len(server.requests)) == (True, 0.8, 1)


def test_a_recorded_decision_leaves_failed_items_out(workspace, worker, server, prepare):
    server.reply = fail_the_fifth
    test = prepare()
    run_test(workspace, worker, test)
    result = leave_out_failed(workspace, worker, test, "The gateway drops it.")
    assert (result.complete, result.metrics["accuracy"].value) == (True, 0.75)
    assert "tester: The gateway drops it." in result.deviations[-1].message


def test_only_the_very_same_order_shares_responses(workspace, worker, server, prepare):
    tests = [
        prepare(),
        prepare(),
        prepare(temperature=0.5),
        prepare(model=replace(server.source, served_name="other")),
        prepare(model=replace(server.source, declared_version="2")),
        prepare(again=True),
    ]
    for test in tests:
        run_test(workspace, worker, test)
    assert ([test.value.number for test in tests], len(server.requests)) == ([1, 1, 2, 3, 4, 5], 25)


def test_sampled_runs_have_seeds_of_their_own(workspace, worker, server, prepare):
    run_test(workspace, worker, prepare(count=2, runs=3, temperature=1))
    assert len({request["seed"] for request in server.requests}) == 6


def test_null_and_huge_replies_are_stored_as_they_came(workspace, worker, server, prepare):
    huge = "=HYPERLINK(1)\x00" + "长" * 40_000
    server.script(events(delta("stop", content=None)), huge)
    test = prepare(count=2, concurrency=1)
    assert run_test(workspace, worker, test) == run_test(workspace, worker, test)
    stored = [(row.response.output, row.answer.cause) for row in current_responses(workspace, test.id)]
    assert stored == [(None, "empty"), (huge, "no_answer")]
    assert all_passed(verify_workspace(workspace.folder))


def test_a_dead_server_stops_the_test_early(workspace, worker, server, prepare):
    server.reply = lambda _prompt: time.sleep(0.02) or http_error(500)
    result = run_test(workspace, worker, prepare(count=2000))
    assert result.pending > 1000
    assert result.pending + result.counts["failed"] == 2000


def test_pause_cancel_and_resume(workspace, worker, server, prepare):
    server.reply = lambda prompt: time.sleep(0.03) or add_up(prompt)
    test, stable = prepare(count=60, concurrency=2), []

    def interfere():
        while len(server.requests) < 6:
            time.sleep(0.01)
        worker.pause()
        time.sleep(0.6)
        paused_at = len(server.requests)
        time.sleep(0.4)
        stable.append(len(server.requests) == paused_at < 60)
        worker.cancel()

    thread = threading.Thread(target=interfere)
    thread.start()
    with pytest.raises(Cancelled):
        run_test(workspace, worker, test)
    thread.join()
    standing = standing_of(workspace, test)
    assert (stable, standing.state) == ([True], "stopped")
    server.requests = []
    with Worker() as another:
        assert run_test(workspace, another, test).counts["ok"] == 60
    assert len(server.requests) == 60 - standing.replies < 60


def crash_on_the_third(test, store, settings, slots, singly, galleries):
    """As a model that dies whenever that item is in its batch."""
    for group in [[slot] for slot in slots] if singly else [slots]:
        if (1, 2) in group:
            os.abort()
        yield from _ask_and_mark(test, store, settings, group, singly, galleries)


def test_an_item_that_crashes_the_model_costs_only_itself(workspace, worker, prepare, monkeypatch):
    monkeypatch.setattr(running, "_ask_and_mark", crash_on_the_third)
    test = prepare()
    run_test(workspace, worker, test)
    assert [row.answer.status for row in current_responses(workspace, test.id)] == ["ok", "ok", "failed", "ok", "ok"]
    assert "ended with code" in standing_of(workspace, test).fault


def test_a_test_runs_in_one_place_at_a_time(workspace, worker, prepare):
    test = prepare()
    with exclusively(workspace, test), pytest.raises(InputError, match="already running"):
        run_test(workspace, worker, test)


def test_shortfalls_are_deviations(prepare):
    codes = Counter(deviation.code for deviation in prepare(count=199, runs=2).value.deviations)
    assert (codes, prepare(count=200, runs=3).value.deviations) == ({"few_items": 1, "few_runs": 1}, ())
