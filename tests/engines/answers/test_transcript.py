import csv
import json

import pytest

from engines.datasets.items import DataSet, Item
from engines.evaluation.method import marking_method
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.command import hengjian_json
from tests.support.marking import scored
from tests.support.shared import DATA, needs_data

TASK = "speech-recognition"


def items(references):
    return [Item(str(number), reference=text) for number, text in enumerate(references)]


def rates(references, outputs, **options):
    return {name: figure.value for name, figure in scored(TASK, items(references), outputs, options=options).items()}


def test_script_case_width_and_punctuation_count_only_as_written():
    found = rates(["打开WiFi设置", "關燈"], ["打開 ｗｉｆｉ 設置。", "关灯"])
    assert (found["cer"], found["cer_raw"]) == (0, pytest.approx(11 / 10))
    assert rates(["开灯了"], ["開燈了"], chinese_script="distinct")["cer"] == pytest.approx(2 / 3)


def test_words_in_silence_and_a_missing_transcript_are_errors():
    assert rates(["开灯", ""], ["开灯", "嗯"])["cer"] == 1 / 2
    assert rates(["开灯", "关灯"], ["开灯", ""])["cer"] == 1 / 2


@pytest.mark.parametrize(
    ("references", "told"),
    [
        (["打开空调", "播放 Jay 的歌", ""], "zh"),
        (["turn on the light", "a café"], "en"),
        (["turn on the light in the hall", "开灯"], "auto"),
        (["電気をつけて"], "auto"),
    ],
)
def test_the_model_is_told_a_language_only_if_all_references_are_in_it(references, told):
    method, _deviations = marking_method(find_task(TASK), DataSet("data", tuple(items(references))), Settings())
    assert method.settings.option("speech_language") == told


def read_json(data, name):
    return json.loads((DATA / data / name).read_text("utf-8"))


@needs_data
def test_the_public_folders_score_as_jiwer_scores_them():
    def score(data):
        where = ["--data", DATA / data, "--predictions", DATA / data / "transcripts.csv"]
        metrics = hengjian_json("score", "--task", TASK, *where)["metrics"]
        return {name: figure["value"] for name, figure in metrics.items()}

    mandarin, english = score("aishell-asr"), score("librivox-asr")
    expected = read_json("librivox-asr", "expected.json")
    assert mandarin["cer"] == mandarin["cer_raw"] == pytest.approx(read_json("aishell-asr", "expected.json")["cer"])
    assert english["wer"] == english["wer_raw"] == pytest.approx(expected["words"]["wer"])
    assert english["cer_raw"] == pytest.approx(expected["characters"]["cer"])


@needs_data
@pytest.mark.parametrize(
    ("data", "metric", "normalised"), [("aishell-asr", "cer", "basic_simplified"), ("librivox-asr", "wer", "basic")]
)
def test_whispers_published_transcripts_give_its_published_rates(data, metric, normalised):
    published = read_json(data, "reference-model.json")
    rows = list(csv.DictReader((DATA / data / "transcripts.csv").read_text("utf-8").splitlines()))
    found = rates([row["reference"] for row in rows], [published["items"][row["file"]] for row in rows])
    assert found[metric] == pytest.approx(published["totals"][normalised][metric])
    assert found[f"{metric}_raw"] == pytest.approx(published["totals"]["none"][metric])
