"""Replies that are collected for a panel."""

import json

import pytest

from app.testing.preparing import Order, prepare_test
from app.testing.responses import current_responses
from app.testing.running import run_test
from engines.answers.dialogue import turns_of
from engines.datasets.items import Item
from engines.errors import InputError
from engines.evaluation.asking import transcript
from engines.evaluation.wording import headline
from engines.settings import Settings
from tests.support.marking import marked, scored

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "一"},
    {"role": "assistant", "content": "the data's own reply"},
    {"role": "user", "content": [{"type": "text", "text": "二"}]},
]


@pytest.fixture
def run(workspace, worker, server, tmp_path):
    def run(task, rows, **options):
        (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
        order = Order(
            task=task, data=tmp_path / "data.jsonl", model=server.source, runs=1, settings=Settings(options=options)
        )
        test = prepare_test(workspace, worker, order)
        return test, run_test(workspace, worker, test)

    return run


def test_a_dialogue_feeds_the_model_its_own_replies(workspace, server, run):
    server.script("<think>secret</think>first", "second")
    test, result = run("dialogue", [{"input": CHAT}])
    exchange = [
        ("system", "Be brief."),
        ("user", "一"),
        ("assistant", "first"),
        ("user", "二"),
        ("assistant", "second"),
    ]
    assert [(each["role"], each["content"]) for each in server.requests[-1]["messages"]] == exchange[:-1]
    ((_run, _item, response, answer),) = current_responses(workspace, test.id)
    (item,) = workspace.evidence.get_items(test.value.items)
    assert [(each.role, each.text) for each in transcript(item, test.value.method, response)] == exchange
    assert (answer.value, result.metrics, headline(result)) == (["first", "second"], {}, "Awaiting rating")


@pytest.mark.parametrize(
    "text",
    [
        '["一", "二"]',
        "['一', '二']",
        json.dumps({"messages": CHAT}),
        '[{"from": "human", "value": "一"}, {"from": "gpt", "value": "…"}, {"from": "human", "value": "二"}]',
        '[{"user": "一", "bot": "…"}, {"user": "二", "bot": "…"}]',
        '[["一", "…"], ["二", "…"]]',
        "用户：一\n助手：…\n用户：二",
    ],
)
def test_dialogues_are_read_as_users_bring_them(text):
    assert turns_of(Item("1", text)) == ["一", "二"]


@pytest.mark.parametrize("text", ['["一", "二"', '[{"role": "甲", "content": "一"}]', "[]", '["一", ""]'])
def test_a_dialogue_that_is_not_understood_is_refused(text):
    with pytest.raises(InputError, match="item 1: a dialogue must be"):
        marked("dialogue", [Item("1", text)], ["…"])


def test_an_imported_dialogue_needs_a_reply_for_each_turn():
    answers = marked("dialogue", [Item("1", '["一", "二"]')] * 2, ['["a", "b"]', "b"])
    assert [(answer.status, answer.value) for answer in answers] == [("ok", ["a", "b"]), ("unanswered", None)]


def test_overlap_figures_cover_only_items_with_a_reference():
    assert scored("summarisation", [Item("1", "…", "")], ["摘要"]) == {}
    assert scored("summarisation", [Item("1", "…", ""), Item("2", "…", "摘要")], ["…", "摘要"])["rouge_l"].value == 1


def test_a_plan_may_rate_a_task_that_is_otherwise_scored(server, run):
    server.script("First, pack.")
    test, result = run("task-decomposition", [{"input": "Plan a move"}], scored_by="raters")
    assert (test.value.method.task.rubric, headline(result)) == ("general", "Awaiting rating")
    assert server.requests[0]["messages"] == [{"role": "user", "content": "Plan a move"}]
