import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import binomtest

from engines.datasets.items import Item
from engines.evaluation.summary import figures, value_of
from engines.metrics.intervals import wilson
from engines.metrics.metric import all_metrics
from engines.metrics.overlap import overlap_tallies
from tests.support.marking import scored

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


@given(st.text("abAB .,1'-", max_size=30), st.text("abAB .,1'-", max_size=30))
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
