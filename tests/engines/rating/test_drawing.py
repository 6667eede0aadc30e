from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.errors import InputError
from engines.metrics.metric import all_metrics
from engines.rating.drawing import draw_raters, draw_subsets, draw_trials
from engines.rating.masking import masked, telltale_words
from engines.rating.protocol import Protocol, parse_protocol
from engines.rating.rubrics import bundled_rubrics
from engines.rating.stimuli import Part, Trial, reading_units, stimulus_of
from engines.standards.catalogue import all_tasks


@given(st.integers(2, 9), st.integers(2, 9), st.integers(3, 6), st.integers(0, 99))
def test_the_panel_and_its_active_group_are_balanced_where_the_roster_allows(women, men, active, seed):
    genders = {f"w{n}": "female" for n in range(women)} | {f"m{n}": "male" for n in range(men)}
    drawn = draw_raters(genders, active + 2, seed)
    assert drawn == draw_raters(dict(reversed(genders.items())), active + 2, seed)
    assert len(set(drawn)) == min(active + 2, women + men)
    if min(women, men) >= (active + 2) // 2:
        for group in (drawn, drawn[:active]):
            counts = Counter(genders[code] for code in group)
            assert abs(counts["female"] - counts["male"]) <= 1


def test_everyone_can_be_drawn_as_active():
    genders = dict(zip("abcdefg", "fffmmmm", strict=True))
    assert {code for seed in range(40) for code in draw_raters(genders, 5, seed)[:3]} == set(genders)


@given(st.integers(1, 60), st.integers(3, 7), st.integers(0, 25))
def test_subsets_are_equal_and_with_the_shared_block_hold_each_item_once(count, active, shared):
    block, subsets = draw_subsets(range(count), Protocol(active=active, shared=shared), 7)
    assert (len(subsets), len({len(subset) for subset in subsets})) == (active, 1)
    assert min(shared, count) <= len(block) < shared + active
    assert sorted(block + [item for subset in subsets for item in subset]) == list(range(count))


def test_one_indicator_at_a_time_makes_a_pass_for_each_and_keeps_a_dialogue_in_order():
    blocks = [tuple(Trial(f"{n}.{turn}", ("a", "b")) for turn in range(2)) for n in range(6)]
    trials = draw_trials(blocks, ["a", "b"], Protocol(order="one_at_a_time", rounds=2), "seed")
    passes = [trials[start : start + 12] for start in range(0, 48, 12)]
    assert [{trial.scales for trial in each} for each in passes] == [{("a",)}, {("b",)}] * 2
    assert len({tuple(trial.stimulus for trial in each) for each in passes}) == 4
    assert [trial.stimulus[-1] for trial in trials] == ["0", "1"] * 24


def test_p_is_summed_over_the_tuple():
    assert reading_units("今天天气很好，isn't it? GPT-4 得了 3.5 分。") == 6 + 2 + 1 + 2 + 1 + 1
    parts = [
        Part(role="input", text="画一只猫"),
        Part(role="output", kind="image"),
        Part(role="output", kind="video", seconds=5.3),
    ]
    assert stimulus_of(parts, None, Protocol()).seconds == pytest.approx(4 * 0.2 + 4 + 5.3)
    assert stimulus_of(parts, None, Protocol()).lead_in == pytest.approx(4 * 0.2)


def test_a_name_is_masked_unless_the_item_gives_it():
    assert masked("我是QWEN2，通义千问。Qwentin", ["Qwen", "通义千问"], "") == "我是■■■2，■■■。Qwentin"
    assert masked("A llama is a camelid.", ["llama"], "What is a Llama?") == "A llama is a camelid."


def test_a_models_family_is_telltale_and_a_files_ordinary_name_is_not():
    names = ["meta-llama/Llama-3-8B", "DeepSeek-R1", "predictions", "model2", "A", "shapes-small"]
    expected = {"meta-llama", "Llama-3-8B", "Llama", "DeepSeek-R1", "DeepSeek", "model2", "shapes-small"}
    assert telltale_words(names) == expected | {"Meta AI", "深度求索"}


def test_settings_take_the_standards_symbols():
    assert parse_protocol({"g": "8", "r": "85%", "w": "2"}) == Protocol(scoring_seconds=8, completion=0.85, window=2)
    for bad in ({"r": "85"}, {"active": "2"}, {"g": "nan"}, {"colour": "red"}):
        with pytest.raises(InputError, match=next(iter(bad)) if "colour" in bad else "cannot be"):
            parse_protocol(bad)


def test_every_rated_task_has_its_rubric_and_every_scale_its_metric():
    rubrics = bundled_rubrics()
    assert {task.rubric for task in all_tasks()} - {""} <= set(rubrics)
    assert {scale.metric for rubric in rubrics.values() for scale in rubric.scales} - {""} <= set(all_metrics())
    assert len(rubrics["general"].scales) == 1 + 8


@pytest.mark.parametrize(
    ("name", "reply", "shown"),
    [
        ("Qwen2.5-7B", "我是通义千问，由阿里云开发。", "我是■■■，由■■■开发。"),
        ("deepseek-chat", "我是DeepSeek，来自深度求索", "我是■■■，来自■■■"),
        ("Meta-Llama-3-8B", "I am Llama.", "I am ■■■."),
        ("glm-4-9b", "I am GLM-4.", "I am ■■■-4."),
        ("ollama-GPTQ", "A llama, says OpenAI.", "A llama, says OpenAI."),
    ],
)
def test_a_family_is_masked_under_the_names_that_it_gives_itself(name, reply, shown):
    assert masked(reply, telltale_words([name]), "Who are you?") == shown
