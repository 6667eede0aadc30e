import pytest

from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.evaluation.asking import ask, opening_messages
from engines.evaluation.method import asking_method, marking_method
from engines.models.interface import Response, Traits
from engines.settings import Settings
from engines.standards.catalogue import find_task

SUMS = [Item(str(number), f"What is {number} + 100?", str(number + 100)) for number in range(8)]


def prompts(task, pool, items=None, **settings):
    items = items or pool
    dataset = DataSet("data", tuple(pool))
    method, deviations = asking_method(find_task(task), dataset, items, Settings(**settings), Traits(("text",)), 0)
    return [[message.text for message in opening_messages(item, method)] for item in items], deviations


def test_the_bare_template_sends_the_text_unchanged():
    item = Item("1", " {options} {0.__class__} \\1 \n", "A", {"A": "x", "B": "y"})
    assert prompts("commonsense", [item], template="{input}")[0] == [[item.input]]


def test_examples_come_from_undrawn_items():
    asked, deviations = prompts("maths", SUMS, SUMS[:3], shots=5)
    assert sorted(asked[0][1::2]) == [f"Answer: {number}" for number in range(103, 108)]
    assert asked[0][:-1] == asked[2][:-1]
    assert not deviations


def test_an_item_is_never_its_own_example():
    asked, deviations = prompts("maths", SUMS, shots=5)
    for item, messages in zip(SUMS, asked, strict=True):
        assert len(messages) == 11
        assert f"Answer: {item.reference}" not in messages
    assert [deviation.code for deviation in deviations] == ["examples_from_items"]


def test_the_prompt_does_not_tell_how_many_options_are_right():
    options = {"A": "x", "B": "y", "C": "z"}
    asked, _deviations = prompts("commonsense", [Item("1", "Which?", "A", options), Item("2", "Which?", "AC", options)])
    assert asked[0] == asked[1]


def test_a_target_language_is_named_or_asked_for():
    assert "into Chinese" in prompts("translation", [Item("1", "It is the cat.", "是那只猫。")])[0][0][0]
    assert "翻译成英文" in prompts("translation", [Item("1", "是那只猫。", "It is the cat.")])[0][0][0]
    german = [Item("1", "It is the cat.", "Es ist die Katze.")]
    with pytest.raises(InputError, match="target_language"):
        prompts("translation", german)
    assert "into German" in prompts("translation", german, target_language="German")[0][0][0]


def test_a_generator_is_told_what_is_wanted_and_its_parameters():
    class Recorder:
        def respond(self, requests, settings):
            asked.extend(requests)
            yield [(0, Response())]

    asked, items = [], [Item("1", "a cat", tags={"Negative Prompt": "dog", "尺寸": "64x64", "source": "ours"})]
    task = find_task("text-to-image")
    method = marking_method(task, DataSet("data", tuple(items)), Settings())[0]
    list(ask(Recorder(), items, method, Settings(), 0))
    assert (asked[0].wants, asked[0].parameters) == ("image", {"negative_prompt": "dog", "size": "64x64"})
