import json

import jiwer
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import binomtest

from engines.datasets.items import Item
from engines.evaluation.summary import figures, value_of
from engines.metrics.intervals import wilson
from engines.metrics.metric import all_metrics
from engines.metrics.overlap import overlap_tallies
from tests.support.marking import scored
from tests.support.shared import DATA, needs_data

sentences = st.lists(st.sampled_from(["a", "b", "c", "The", "3.5", ",", "天", "气"]), max_size=9).map(" ".join)


def test_chinese_is_scored_by_character():
    metrics = scored("translation", [Item("1", "", "今天天气很好")], ["今天天气不好"])
    assert metrics["bleu"].value == pytest.approx(0.5373, abs=5e-5)
    assert metrics["rouge_l"].value == pytest.approx(5 / 6)
    assert scored("translation", [Item("1", "", "涨了5%")], ["跌了5%"])["rouge_l"].value == pytest.approx(3 / 4)


@pytest.mark.parametrize(("language", "tokeniser"), [("en", "13a"), ("zh", "zh")])
@given(st.lists(st.tuples(sentences, sentences.filter(bool), sentences.filter(bool)), min_size=1, max_size=6))
def test_bleu_equals_sacrebleu(language, tokeniser, segments):
    outputs, *references = map(list, zip(*segments, strict=True))
    tallies = overlap_tallies(["bleu"], outputs, [segment[1:] for segment in segments], language)
    expected = sacrebleu.corpus_bleu(outputs, references, tokenize=tokeniser).score / 100
    assert value_of(all_metrics()["bleu"], tallies) == pytest.approx(expected)


@given(st.text("abAB .,1'-é’天", max_size=30), st.text("abAB .,1'-é’", max_size=30))
def test_english_rouge_l_equals_rouge_score(output, reference):
    expected = RougeScorer(["rougeL"]).score(reference, output)["rougeL"].fmeasure
    assert overlap_tallies(["rouge_l"], [output], [[reference]], "en")[0]["rouge_l"] == pytest.approx(expected)


@given(st.integers(1, 500), st.floats(0, 1))
def test_wilson_equals_scipy(count, share):
    right = round(count * share)
    assert wilson(right / count, count) == pytest.approx(tuple(binomtest(right, count).proportion_ci(method="wilson")))


def test_three_runs_of_200_items_are_not_600_items():
    runs = [[{"correct": int(item < right)} for item in range(200)] for right in (180, 178, 182)]
    figure = figures([all_metrics()["accuracy"]], runs)["accuracy"]
    assert figure.runs == (0.9, 0.89, 0.91)
    assert (figure.value, figure.low, figure.high) == pytest.approx((0.9, 0.851, 0.934), abs=5e-4)


def test_the_bootstrap_of_a_mean_is_near_its_normal_interval():
    run = [{"rouge_l": item % 2} for item in range(400)]
    figure = figures([all_metrics()["rouge_l"]], [run] * 3)["rouge_l"]
    assert (figure.low, figure.high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


awkward = st.text("a1.,-& \n天，“\u3000<>;", max_size=14)


@pytest.mark.parametrize(("language", "tokeniser"), [("en", "13a"), ("zh", "zh"), ("ja", "char")])
@settings(max_examples=400)
@given(awkward, awkward)
def test_bleu_counts_sacrebleus_tokens_in_awkward_text(language, tokeniser, output, reference):
    expected = sacrebleu.corpus_bleu([output], [[f"{reference}x"]], tokenize=tokeniser)
    (row,) = overlap_tallies(["bleu"], [output], [[f"{reference}x"]], language)
    assert row["bleu"] == [expected.sys_len, expected.ref_len, *expected.counts, *expected.totals]


@given(st.text("abAB .,1'-", max_size=30), st.text("abAB .,1'-", max_size=30))
def test_english_rouge_n_equals_rouge_score(output, reference):
    scores = RougeScorer(["rouge1", "rouge2"]).score(reference, output).values()
    expected = [value for score in scores for value in (score.recall, score.fmeasure)]
    assert overlap_tallies(["rouge_1"], [output], [[reference]], "en")[0]["rouge_n"] == pytest.approx(expected)


@needs_data
@pytest.mark.parametrize("system", ["GPT-4-1106-preview", "WMT_Winners"])
@pytest.mark.parametrize("direction", ["en-zh", "zh-en"])
def test_rouge_n_of_wmt22_equals_the_reference_values(direction, system):
    folder, target = DATA / "wmt22", direction[3:]
    results = json.loads((folder / "expected.json").read_text("utf-8"))["results"]
    expected = results[f"{direction}/hyp.{system}.{target}"]["rouge_first_200_segments"]
    references, outputs = (
        (folder / direction / f"{name}.{target}").read_text("utf-8").split("\n")[:200]
        for name in ("reference", f"hyp.{system}")
    )
    metrics = scored("summarisation", [Item(str(n), "", text) for n, text in enumerate(references)], outputs)
    assert [metrics[name].value for name in ("rouge_1", "rouge_1_f", "rouge_2", "rouge_2_f")] == pytest.approx(
        [expected[order][part] for order in ("rouge1", "rouge2") for part in ("recall", "f1")], abs=1e-9
    )


def error_rates(references, outputs):
    metrics = scored("speech-recognition", [Item(str(n), "", text) for n, text in enumerate(references)], outputs)
    return {name: figure.value for name, figure in metrics.items()}


def test_error_rates_are_pooled_and_silence_counts():
    assert error_rates(["今天天气很好"], ["今天天气不好。"]) == pytest.approx({"cer": 1 / 6, "cer_raw": 2 / 6})
    assert error_rates(["开灯", ""], ["开灯", "嗯"])["cer"] == 1 / 2
    assert error_rates(["涨了3.5%"], ["涨了３５％"])["cer"] == 1 / 6
    assert error_rates(["", ""], ["开灯", "嗯"]) == {}


spoken = st.lists(st.sampled_from(["the", "cat", "is", "on"]), min_size=1, max_size=6).map(" ".join)


@given(st.lists(st.tuples(spoken, spoken), min_size=1, max_size=4))
def test_error_rates_equal_jiwer(segments):
    references, outputs = map(list, zip(*segments, strict=True))
    tallies = overlap_tallies(["wer", "cer_raw"], outputs, [[text] for text in references], "en")
    found = [value_of(all_metrics()[name], tallies) for name in ("wer", "cer_raw")]
    assert found == pytest.approx([jiwer.wer(references, outputs), jiwer.cer(references, outputs)])


def test_words_of_other_scripts_count():
    assert overlap_tallies(["rouge_l", "wer"], ["कि"], [["का"]], "other") == [{"rouge_l": 0, "wer": [1, 1]}]
    assert overlap_tallies(["rouge_l"], ["跌了5%"], [["涨了5%"]], "en")[0]["rouge_l"] == 3 / 4
