"""Speakers and faces: verification and identification, from embeddings or from answers."""

from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from engines.datasets.loading import load_dataset
from engines.errors import InputError
from engines.models.sources import local_source
from engines.settings import parse_settings
from engines.standards.catalogue import find_task
from tests.support.files import write_jsonl
from tests.support.live import picture, ran, tone, values
from tests.support.local_models import write_graph
from tests.support.scripted_program import as_sent, asked_of, scripted
from tests.support.shared import DATA, needs_data
from tests.support.vision import result_of, tables

TASK = "45288.2/5.1.17"
# Cosines: li1–li2 0.96, li1–wu1 0, li1–wu2 0.8, li2–wu1 0.28, li2–wu2 0.936, wu1–wu2 0.6; x is opposite li1.
VECTORS = {"li1": [1, 0], "li2": [24, 7], "wu1": [0, 1], "wu2": [4, 3], "x": [-1, 0]}


@pytest.fixture
def encoder(tmp_path):
    files = [tone(tmp_path / f"{name}.wav", 300 + 50 * place) for place, name in enumerate(VECTORS)]
    return scripted(tmp_path / "encoder", dict(zip(map(as_sent, files), VECTORS.values(), strict=True)))


def table(folder, *rows, columns=("file", "speaker", "role")):
    return write_jsonl(folder / "table.jsonl", [dict(zip(columns, row.split(), strict=False)) for row in rows])


def test_with_no_enrolment_each_recording_is_sought_among_the_others(workspace, worker, tmp_path, encoder):
    data = table(tmp_path, "li1.wav 0", "li2.wav 0", "wu1.wav 1", "wu2.wav 1")
    _test, result = ran(workspace, worker, TASK, data, encoder, identified_by="embeddings", threshold=0.99)
    assert values(result) == dict.fromkeys(("accuracy", "precision", "recall", "f1"), 0.75)
    assert len(asked_of(encoder)) == 4


def test_enrolled_recordings_are_no_queries_and_a_stranger_is_turned_away(workspace, worker, tmp_path, encoder):
    data = table(tmp_path, "li1.wav 李 注册", "wu1.wav 吴 enrol", "li2.wav 李", "wu2.wav 吴", "x.wav 未知")
    _test, result = ran(workspace, worker, TASK, data, encoder, identified_by="embeddings")
    assert (result.items, result.totals) == (3, {"tp": 1, "fp": 1, "fn": 1})
    assert (values(result)["accuracy"], values(result)["false_alarm_rate"]) == (pytest.approx(2 / 3), 0)
    assert [len(each["messages"][0]["media"]) for each in asked_of(encoder)] == [1] * 5


def test_pairs_and_names_in_one_table(workspace, worker, tmp_path, encoder):
    rows = ("li1.wav same li2.wav", "wu1.wav same li2.wav", "li1.wav different wu2.wav", "li1.wav different x.wav")
    names = ("li1.wav li", "li2.wav li", "wu1.wav wu", "wu2.wav wu")
    data = table(tmp_path, *rows, *names, columns=("audio", "reference", "audio2"))
    test, result = ran(workspace, worker, TASK, data, encoder, identified_by="embeddings")
    assert result.totals == {"tp": 1 + 3, "fp": 1 + 1, "fn": 1 + 1}
    assert (values(result)["accuracy"], values(result)["auroc"]) == (5 / 8, 3 / 4)
    assert [values(result)[f"accuracy_of_{form}"] for form in ("verification", "identification")] == [0.5, 0.75]
    assert "".join(item.ability for item in workspace.evidence.get_items(test.value.items)) == "aaaabbbb"


@pytest.mark.parametrize("digits", [1, 6])
def test_the_equal_error_rate_is_where_scikit_learns_curve_crosses(tmp_path, digits):
    generator = np.random.default_rng(0)
    same = generator.random(300) < 0.3
    scores = (same + generator.normal(size=300)).round(digits)
    false_alarms, hits, _thresholds = roc_curve(same, scores)
    crossing = np.interp(0, false_alarms + hits - 1, false_alarms)
    files = tables(tmp_path, np.where(same, "same", "different").tolist(), [{"similarity": each} for each in scores])
    figure = result_of(TASK, *files).metrics["eer"]
    assert figure.value == pytest.approx(crossing)
    assert figure.low < crossing < figure.high


def test_giving_no_score_never_helps(tmp_path):
    files = tables(tmp_path, ["same", "different", "different"], [{"similarity": 0.9}, {"similarity": 0.1}, None])
    figures = result_of(TASK, *files).metrics
    assert (figures["auroc"].value, figures["eer"].value) == (0.5, 0.5)
    assert figures["false_alarm_rate"].high == pytest.approx(1.96**2 / (1 + 1.96**2), abs=1e-4)  # Wilson, 0 of 1


def test_a_model_names_the_speaker_itself(workspace, worker, tmp_path, encoder):
    replies = {"li1": "Answer: Li", "li2": "wu", "wu1": "unknown", "wu2": "wu"}
    model = scripted(tmp_path / "chat", {as_sent(tmp_path / f"{name}.wav"): reply for name, reply in replies.items()})
    _test, result = ran(
        workspace, worker, TASK, table(tmp_path, *(f"{name}.wav {name[:2]}" for name in replies)), model
    )
    assert values(result) == pytest.approx({"accuracy": 1 / 2, "precision": 2 / 3, "recall": 1 / 2, "f1": 4 / 7})


def test_a_subject_with_nothing_to_match_is_named(workspace, worker, tmp_path, encoder):
    with pytest.raises(InputError, match=r"wu1\.wav.*no other sample of “wu”"):
        ran(
            workspace,
            worker,
            TASK,
            table(tmp_path, "li1.wav li", "li2.wav li", "wu1.wav wu"),
            encoder,
            identified_by="embeddings",
        )


COLOUR = "colour (float[1, 3, 2, 2] pixels) => (float[1, 3] out) { out = ReduceMean <keepdims = 0> (pixels, sides) }"


def test_a_local_face_encoder_identifies_a_folder_of_people(workspace, worker, tmp_path):
    graph = write_graph(tmp_path / "model/face.onnx", COLOUR, sides=[2, 3])
    steps = 'kind = "image"\nresize = "stretch"\nsize = 2\ndivide_by = 255\nmean = 0\nstd = 1'
    graph.with_suffix(".toml").write_text(f'[input]\n{steps}\n[output]\nstyle = "embedding"')
    people = {"red": [(200, 0, 0), (200, 20, 0)], "blue": [(0, 0, 200), (0, 20, 200), (200, 0, 150)]}
    for name, colours in people.items():
        (tmp_path / "faces" / name).mkdir(parents=True)
        for number, colour in enumerate(colours):
            picture(tmp_path / "faces" / name / f"{number}.png", colour)
    _test, result = ran(workspace, worker, "45288.4/B.2.2", tmp_path / "faces", local_source(graph))
    assert (values(result)["recognition_rate"], values(result)["false_rate"]) == (0.8, 0.2)


@needs_data
def test_spoken_digits_give_both_forms_as_they_are():
    items = load_dataset(DATA / "spoken-digits", find_task(TASK), parse_settings({"trials": "both"})).items
    assert Counter(item.reference.get("name") for item in items if item.ability == "b").most_common()[-1][1] == 50
    pairs = [item for item in items if item.ability == "a"]
    assert Counter(item.reference["same"] for item in pairs) == {True: 100, False: 100}
    for item in pairs:
        first, second = (file.name for file in item.media)
        assert first != second
        assert (first.split("_")[1] == second.split("_")[1]) == item.reference["same"]
    assert len({frozenset(file.name for file in item.media) for item in pairs}) == 200
