"""Extraction, multiple labels, segmentation and tagging."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.evaluation.asking import opening_messages
from engines.evaluation.method import asking_method
from engines.models.interface import Traits
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.marking import marked, scored

TEXT = "张伟和李娜在北京见面。"
PEOPLE = Item("1", TEXT, {"人名": ["张伟", "李娜"], "地名": ["北京"], "日期": []})
TRIPLE = Item("1", "鲁迅生于绍兴。", [["鲁迅", "出生地", "绍兴"]])
KEYWORDS = Item("1", "…", "机器学习；神经网络")


def counts(answer):
    return tuple(answer.tallies[name] for name in ("tp", "fp", "fn"))


def prompts(task, items):
    method = asking_method(find_task(task), DataSet("d", tuple(items)), items, Settings(), Traits(("text",)), 0)[0]
    return [opening_messages(item, method)[-1].text for item in items]


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    [
        (PEOPLE, '{"人名": ["张伟", "李娜"], "地名": ["北京"], "日期": []}', (3, 0, 0)),
        (PEOPLE, '结果[1]：\n```json\n{"人名": ["张伟", "李娜",], "地名": "北京", "日期": "无"}\n```\n完毕', (3, 0, 0)),
        (PEOPLE, '```json{"人名": ["张伟"], "日期": null}```', (1, 0, 2)),
        (PEOPLE, "{'人名': ['张伟', '张伟', '北京']}", (1, 1, 2)),
        (PEOPLE, "{“人名”：[“张伟”，“李娜”]}", (2, 0, 1)),
        (PEOPLE, '{"entities": [{"text": "张伟", "type": "人名", "start": 5, "end": 9}]}', (1, 0, 2)),
        (PEOPLE, '{"结果": {"人名": ["张伟"], "地名": ["北京"]}}', (2, 0, 1)),
        (PEOPLE, '{"text": "张伟", "type": "人名"}\n{"text": "北京", "type": "地名"}', (2, 0, 1)),
        (PEOPLE, '[["张伟", "人名"], ["地名", "北京"]]', (2, 0, 1)),
        (PEOPLE, '[{"人名": "张伟"}, {"地名": "北京"}]', (2, 0, 1)),
        (PEOPLE, '{"机构": ["北京"]}', (0, 1, 3)),
        (PEOPLE, "抽取结果：\n- **人名**：张伟、李娜\n- **地名**：北京\n- 日期：无", (3, 0, 0)),
        (PEOPLE, "1. 张伟（人名）\n2. 北京（地名）", (2, 0, 1)),
        (PEOPLE, "文本中没有找到实体。", (0, 0, 3)),
        (TRIPLE, '[{"object": "绍兴", "subject": "鲁迅", "relation": "出生地"}]', (1, 0, 0)),
        (TRIPLE, '{"triples": [["鲁迅", "出生地", "绍兴"]]}', (1, 0, 0)),
        (TRIPLE, '["鲁迅", "出生地", "绍兴"]', (1, 0, 0)),
        (TRIPLE, "（鲁迅，出生地，绍兴）\n（绍兴，出生地，鲁迅）", (1, 1, 0)),
        (KEYWORDS, "关键词：机器学习、神经网络、数据", (2, 1, 0)),
        (KEYWORDS, "关键词如下：\n1. 机器学习\n2. 神经网络", (2, 0, 0)),
        (KEYWORDS, '{"keywords": ["机器学习"]}', (1, 0, 1)),
        (Item("1", "…", '["March 1, 2024", "Paris"]'), "paris; March 1, 2024", (2, 0, 0)),
        (Item("1", TEXT, {"name": {"张伟": [[0, 1]]}}), '{"name": ["张伟"]}', (1, 0, 0)),
    ],
)
def test_extractions_are_read_in_any_usual_shape(item, reply, expected):
    (answer,) = marked("extraction", [item], [reply])
    assert (answer.status, counts(answer)) == ("ok", expected)


@pytest.mark.parametrize(
    ("reply", "finish", "status"),
    [
        ('{"人名": ["张伟"], "地名": ["北', "length", "truncated"),
        ('{"人名": ["张伟"] "地名"', "stop", "unanswered"),
        ("抱歉，我无法提供帮助。", "stop", "unanswered"),
        ("[" * 100_000 + "]" * 100_000, "stop", "unanswered"),
    ],
    ids=["cut", "broken", "refused", "deep"],
)
def test_an_unread_extraction_misses_everything(reply, finish, status):
    (answer,) = marked("extraction", [PEOPLE], [reply], finish=finish)
    assert (answer.status, counts(answer)) == (status, (0, 0, 3))


def test_extraction_is_micro_averaged_and_has_no_true_negatives():
    items = [PEOPLE, Item("2", "下雨了。", {}), Item("3", "王芳", {"人名": ["王芳"]})]
    metrics = scored("extraction", items, ['{"人名": ["张伟", "见面"]}', "{}", '{"人名": ["王芳"]}'])
    values = {name: figure.value for name, figure in metrics.items()}
    assert values == pytest.approx(
        {"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7, "accuracy": 2 / 5, "exact_match": 2 / 3}
    )


def test_places_count_where_both_sides_give_them():
    twice = [{"type": "PER", "text": "我", "start": start, "end": start + 1} for start in (0, 2)]
    item = Item("1", "我爱我", twice)
    answers = marked("extraction", [item] * 3, [json.dumps(twice[:1]), '{"PER": ["我"]}', "[]"])
    assert [*map(counts, answers)] == [(1, 0, 1), (2, 0, 0), (0, 0, 2)]


def test_the_prompt_gives_the_pools_form_and_tells_nothing_of_the_item():
    first, second = prompts("extraction", [PEOPLE, Item("2", "下雨了。", [])])
    assert first.removesuffix(TEXT) == second.removesuffix("下雨了。")
    assert '{"人名":["…"],"地名":["…"],"日期":["…"]}' in first
    assert '[["…","出生地","…"]]' in prompts("extraction", [TRIPLE, Item("2", "甲生于乙", [["甲", "出生地", "乙"]])])[0]


def test_a_broken_reference_is_named():
    with pytest.raises(InputError, match="item 1: the reference is not valid JSON"):
        marked("extraction", [Item("1", TEXT, '{"人名": ["张伟"')], ["{}"])


TOPICS = [Item("1", "…", "体育;财经"), Item("2", "…", "科技"), Item("3", "…", "体育")]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("体育；财经", ["体育", "财经"]),
        ("类别：财经、体育。", ["体育", "财经"]),
        ("- 体育\n- 财经", ["体育", "财经"]),
        ('{"labels": ["财经", "体育"]}', ["体育", "财经"]),
        ("这条新闻属于体育和财经，不属于科技。", ["体育", "财经"]),
        ("体育，财经\n\n理由：它与科技的关系很小。", ["体育", "财经"]),
        ("体育；娱乐", ["体育", "娱乐"]),
        ("无", []),
    ],
)
def test_several_labels_are_read(reply, expected):
    assert marked("text-classification", TOPICS, [reply])[0].value == expected


def test_a_multiple_label_set_is_asked_alike_and_a_name_with_a_comma_stays_one_class():
    assert len({*prompts("text-classification", TOPICS)}) == 1
    items = [Item("1", "…", "Health, fitness"), Item("2", "…", "Cars")]
    assert marked("text-classification", items, ["health, fitness"])[0].value == "Health, fitness"


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("xyz"), min_size=1), st.sets(st.sampled_from("xyz"), min_size=1)), min_size=1
    )
)
def test_label_sets_equal_scikit_learn(pairs):
    items = [Item(str(number), "…", sorted(true)) for number, (true, _found) in enumerate(pairs)]
    metrics = scored("text-classification", items, [json.dumps(sorted(found)) for _true, found in pairs])
    true, found = ([[int(name in pair[side]) for name in "xyz"] for pair in pairs] for side in (0, 1))
    expected = (*precision_recall_fscore_support(true, found, average="micro")[:3], accuracy_score(true, found))
    assert [metrics[name].value for name in ("precision", "recall", "f1", "accuracy")] == pytest.approx(expected)


WORDS = Item("1", "我爱北京天安门。", "我 爱 北京 天安门 。")
TAGGED = Item("1", "我爱北京。", "我/r 爱/v 北京/ns 。/w")


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    [
        (WORDS, "我 爱 北京 天安门 。", (5, 0, 0)),
        (WORDS, "句子：我爱北京天安门。\n分词结果：我 / 爱 / 北京 / 天安门 / 。", (5, 0, 0)),
        (WORDS, '["我", "爱", "北京天安门", "。"]', (3, 1, 2)),
        (WORDS, "我\n爱\n北京\n天安门\n。", (5, 0, 0)),
        (WORDS, "爱 北京 天安门 。", (4, 0, 1)),
        (WORDS, "我 很 爱 北京 天安门 。", (5, 1, 0)),
        (Item("1", "请分词：我爱北京", ["我", "爱", "北京"]), "我|爱|北京", (3, 0, 0)),
        (Item("1", "好好好", "好好 好"), "好 好好", (0, 2, 2)),
        (TAGGED, "我/r 爱/v 北京/n 。/w", (3, 1, 1)),
        (TAGGED, "标注如下：\n```\n我/R 爱/V 北京/NS 。/W\n```", (4, 0, 0)),
        (TAGGED, '[{"word": "我", "pos": "r"}, {"word": "爱北京", "pos": "v"}, {"word": "。", "pos": "w"}]', (2, 1, 2)),
        (Item("1", "It is 1/2 .", "It/PRP is/VBZ 1/2/CD ./."), "It/PRP is/VBZ 1/2/CD ./.", (4, 0, 0)),
    ],
)
def test_words_are_matched_by_place(item, reply, expected):
    (answer,) = marked("text-classification", [item], [reply])
    assert (answer.status, counts(answer)) == ("ok", expected)


def test_tagging_lists_the_tags_and_a_class_named_in_the_text_is_no_segmentation():
    assert "ns r v w" in prompts("text-classification", [TAGGED])[0]
    item = Item("1", "News of science and technology", "science and technology")
    assert marked("text-classification", [item], ["Science and technology"])[0].tallies == {"correct": 1, "top5": 1}
