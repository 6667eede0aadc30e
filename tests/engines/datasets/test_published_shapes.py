"""Columns and cells whose meaning a plain reading would get wrong."""

import json

import pytest

from engines.datasets.loading import load_dataset
from engines.datasets.predictions import load_predictions
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.files import write_jsonl

CHOICES = [{"label": "A", "text": "x"}, {"label": "B", "text": "y"}]


def load(folder, *rows, task="commonsense"):
    return load_dataset(write_jsonl(folder / "items.jsonl", rows), find_task(task), Settings())


@pytest.mark.parametrize(
    "row",
    [
        *(
            {"question": "q", first: "x", second: "y"}
            for first, second in map(
                str.split, ["选项1 选项2", "choice0 choice1", "（A） （B）", "答案A 答案B", "opa opb"]
            )
        ),
        {"question": "q", "choices": CHOICES},
        {"question": {"stem": "q", "choices": CHOICES}},
    ],
    ids=json.dumps,
)
def test_options_reach_the_model(tmp_path, row):
    (item,) = load(tmp_path, row | {"answer": "B"}).items
    assert (item.input, item.options, item.reference) == ("q", {"A": "x", "B": "y"}, "B")


def test_no_option_is_lost_after_a_missing_column(tmp_path):
    with pytest.raises(InputError, match="column for option D"):
        load(tmp_path, {"question": "q", "A": "x", "B": "y", "D": "z", "answer": "A"})


@pytest.mark.parametrize(
    "answers",
    [
        {"text": ["x", "y"], "answer_start": [0, 2]},
        [{"text": "x", "answer_start": 0}, {"text": "y", "answer_start": 2}],
    ],
)
def test_answers_lose_their_places_in_the_passage(tmp_path, answers):
    assert load(tmp_path, {"question": "q", "context": "x y", "answers": answers}).items[0].reference == ["x", "y"]


@pytest.mark.parametrize("topic", ["label", "category"])
def test_a_topic_is_no_summary(tmp_path, topic):
    (item,) = load(tmp_path, {"text": "long", topic: "sport", "summary": "short"}, task="45288.2/5.2.2").items
    assert item.reference == "short"


def test_the_text_beside_a_recording_is_its_reference_and_is_not_sent(tmp_path):
    (item,) = load(tmp_path, {"path": "a.wav", "sentence": "开灯"}, task="45288.2/5.2.16").items
    assert (item.input, item.reference) == ("", "开灯")


def outputs(folder, *rows):
    data = load(folder, {"question": "a", "answer": 2}, {"question": "b", "answer": 4}, task="maths")
    (run,) = load_predictions(write_jsonl(folder / "outputs.jsonl", rows), data, find_task("maths"), Settings())
    return {item: response.output for item, response in run.items()}


def test_wrapped_outputs(tmp_path):
    whole_reply = {"choices": [{"message": {"content": "4"}}], "created": 5}
    assert outputs(tmp_path, {"id": 1, "output": ["2"]}, {"id": 2, "output": whole_reply}) == {"1": "2", "2": "4"}
    with pytest.raises(InputError, match="row 1: the output is a list"):
        outputs(tmp_path, {"id": 1, "output": ["2", "3"]})


def test_an_id_that_its_input_contradicts_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 1: the id is “1”, but the input is that of item “2”"):
        outputs(tmp_path, {"id": 1, "question": "b", "output": "4"})


def joined(folder, task, references, made):
    (folder / "truth.txt").write_text(references, "utf-8")
    (folder / "made.txt").write_text(made, "utf-8")
    data = load_dataset(folder / "truth.txt", find_task(task), Settings())
    (run,) = load_predictions(folder / "made.txt", data, find_task(task), Settings())
    return [(item.reference, run[item.id].output) for item in data.items]


@pytest.mark.parametrize(
    ("references", "made"),
    [
        ("u1 开 灯\nu2 关灯\n", "u2\n\nu1\t开灯\n"),
        ("<s> 开 灯 </s> (u1)\n<s> 关灯 </s> (u2)\n", "(u2 -17)\n开灯 (u1 -30)\n"),
        ("开 灯\n关灯\n", "开灯\n\n"),
    ],
)
def test_the_ids_of_transcripts_join_them_and_are_not_scored(tmp_path, references, made):
    assert joined(tmp_path, "45288.2/5.2.16", references, made) == [("开 灯", "开灯"), ("关灯", "")]


def test_spoken_numbers_are_no_ids(tmp_path):
    assert joined(tmp_path, "45288.2/5.2.16", "1 2\n3 4", "3 4\n1 2") == [("1 2", "3 4"), ("3 4", "1 2")]


@pytest.mark.parametrize("made", ["x\n\ny\n\n", "x\ny"])
def test_empty_lines_between_segments_are_no_items(tmp_path, made):
    assert joined(tmp_path, "45288.2/5.2.3", "a\n\nb\n", made) == [("a", "x"), ("b", "y")]
    with pytest.raises(InputError, match="numbers of lines differ"):
        joined(tmp_path, "45288.2/5.2.3", "a\n\nb\n", "x\ny\nz")
