import json

import pytest

from app.testing.scoring import score_outputs
from engines.datasets.loading import load_dataset
from engines.errors import InputError
from engines.settings import Settings
from engines.standards.catalogue import find_task
from tests.support.shared import DATA, needs_data


def items(tmp_path, text, name="dev.txt", task="extraction", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return load_dataset(tmp_path / name, find_task(task), Settings()).items


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("张\tB-PER\n伟\tI-PER\n在\tO\n京\tB-LOC\n\n好\tO\n", "utf-8"),
        ("\r\n张 B-PER\r\n伟 E-PER\r\n在 O \r\n京 S-LOC\r\n\r\n\r\n好 O", "gbk"),
        ("张0\tI-PER\n伟1\tI-PER\n在0\tO\n京0\tI-LOC\n\t\n好0\tO\n", "utf-8-sig"),
    ],
)
def test_the_usual_schemes_give_the_same_entities(tmp_path, text, encoding):
    first, second = items(tmp_path, text, encoding=encoding)
    assert (first.input, second.reference) == ("张伟在京", [])
    assert [tuple(entity.values()) for entity in first.reference] == [("PER", "张伟", 0, 2), ("LOC", "京", 3, 4)]


def test_english_words_segmentation_and_parts_of_speech(tmp_path):
    (item,) = items(tmp_path, "-DOCSTART- -X- O\n\nin IN O\nNew NNP B-LOC\nYork NNP I-LOC\n")
    assert (item.input, item.reference) == ("in New York", [{"type": "LOC", "text": "New York", "start": 3, "end": 11}])
    assert items(tmp_path, "我 S\n北 B\n京 E\n", task="text-classification")[0].reference == ["我", "北京"]
    lines = "# text = Go!\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n2\t!\t!\tPUNCT\t.\t_\t1\tpunct\t_\t_\n"
    assert items(tmp_path, lines, "a.conllu", "text-classification")[0].reference == [["Go", "VERB"], ["!", "PUNCT"]]


def test_a_bad_line_and_misaligned_predictions_are_named(tmp_path):
    with pytest.raises(InputError, match="row 2: a line must hold"):
        items(tmp_path, "张 B-PER\n伟\n", "a.conll")
    items(tmp_path, "张 B-PER\n\n好 O\n", "a.conll")
    for text, message in (("张 O\n", "has 1, and .* has 2"), ("好 O\n\n张 B-PER\n", "sentence 1 is not")):
        (tmp_path / "b.conll").write_text(text, encoding="utf-8")
        with pytest.raises(InputError, match=message):
            score_outputs("extraction", tmp_path / "a.conll", tmp_path / "b.conll", Settings())


@needs_data
def test_weibo_ner_gives_the_reference_values(tmp_path):
    folder = DATA / "weibo-ner"
    expected, gold, first = (
        json.loads((folder / "expected.json").read_text()),
        folder / "weiboNER_2nd_conll.dev",
        folder / "weiboNER.conll.dev",
    )
    with pytest.raises(InputError, match="not valid text"):
        score_outputs("extraction", gold, first, Settings())
    (tmp_path / "first.dev").write_text(first.read_text("utf-8", errors="replace"), encoding="utf-8")
    result = score_outputs("45288.2/5.1.3", gold, tmp_path / "first.dev", Settings())
    hits, true, found = (expected[name] for name in ("true_positives", "gold_entities", "predicted_entities"))
    assert (result.items, result.totals) == (270, {"tp": hits, "fp": found - hits, "fn": true - hits})
    assert [result.metrics[name].value for name in ("precision", "recall", "f1", "accuracy")] == pytest.approx(
        [expected["precision"], expected["recall"], expected["micro_f1"], hits / (true + found - hits)]
    )
