import json

import pytest
import sacrebleu
from scipy import stats

from app.insight import wording
from app.insight.comparing import compare, named_groups
from app.insight.profile import profile_of
from app.insight.slicing import slices_of
from app.insight.spread import steadiness
from app.testing.outcomes import standing_of, standings
from app.testing.searching import Narrowing, Search, StoredItems, find_rows
from engines.errors import InputError
from engines.standards.catalogue import all_tasks, find_task
from engines.standards.dimensions import dimension_name
from tests.support.command import hengjian, hengjian_json
from tests.support.compared import ALPHA, BETA, SUMS, scored, summed
from tests.support.panels import SUMMARY, draw, enrol, output_of, rate_all
from tests.support.reports import report_text
from tests.support.scenes import InProcess, box, finished, scene


def between(workspace, *tests, metric=""):
    return compare(workspace, InProcess(), [tests], metric).differences


def test_three_runs_of_200_items_give_mcnemars_p_on_the_command_line_and_in_the_report(workspace, worker):
    tests = [summed(workspace, "alpha", *[ALPHA] * 3), summed(workspace, "beta", *[BETA] * 3)]
    (found,) = hengjian_json("compare", "alpha", "beta", "--workspace", workspace.folder)["differences"]
    assert (found["items"], found["method"], found["better"], round(found["p"], 4)) == (200, "mcnemar", 1, 0.0117)
    assert (found["difference"], found["first_ahead"], found["second_ahead"]) == (pytest.approx(0.045), 10, 1)
    assert [row["id"] for row in found["differing"]] == [f"i{n}" for n in range(150, 161)]
    lines = hengjian("compare", 2, 1, "--items", 1, "--workspace", workspace.folder).stdout
    assert all(words in lines for words in ("-4.5 points", "#1 alpha is better", "i150"))
    text = report_text(workspace, worker, [each.test for each in tests])
    assert all(words in text for words in ("0.0117", "#1 alpha is better", "Results by ability", "50 20.0%"))
    assert "难度" not in text.partition("Results by ability")[2].partition("Test data")[0]


def test_many_comparisons_are_corrected_together(workspace):
    rights = {"alpha": ALPHA, "beta": {*range(151), 160}, "gamma": ALPHA}
    found = between(workspace, *(summed(workspace, name, right) for name, right in rights.items()))
    p = stats.binomtest(1, 10).pvalue
    assert [each.p for each in found] == pytest.approx([p, 1, p])
    assert [each.p_adjusted for each in found] == pytest.approx([3 * p, 1, 3 * p])
    assert p < 0.05
    assert {wording.finding(each) for each in found} == {"No difference is shown"}


def test_other_items_or_tasks_are_refused_but_other_tags_are_not(workspace):
    alpha = summed(workspace, "alpha", ALPHA)
    changed = [{**SUMS[0], "input": "What is 50 + 50?"}, *SUMS[1:]]
    with pytest.raises(InputError, match="200 and 200, with 199 in common"):
        between(workspace, alpha, summed(workspace, "beta", BETA, items=changed))
    with pytest.raises(InputError, match="199 in common"):
        compare(workspace, InProcess(), named_groups(standings(workspace), ["alpha", "beta"]))
    with pytest.raises(InputError, match="different tasks"):
        between(workspace, alpha, scored(workspace, "qa", SUMS[:2], ["1", "2"], task="question-answering"))
    with pytest.raises(InputError, match="no complete tests of one task on the same items"):
        named_groups(standings(workspace), ["alpha", "qa"])
    with pytest.raises(InputError, match="“9” cannot be compared"):
        named_groups(standings(workspace), ["1", "9"])
    untagged = [{"input": item["input"], "reference": item["reference"]} for item in SUMS]
    assert between(workspace, alpha, summed(workspace, "gamma", BETA, items=untagged))[0].p == pytest.approx(24 / 2**11)


def test_a_task_done_on_other_items_is_named_beside_those_that_are_compared(workspace):
    for count, name in enumerate(("alpha", "beta"), 1):
        summed(workspace, name, ALPHA, items=SUMS[:3])
        scored(workspace, name, SUMS[:count], ["100"] * count, task="question-answering")
    found = hengjian_json("compare", "alpha", "beta", "--workspace", workspace.folder)
    assert [(each["task"], each["p"]) for each in found["differences"]] == [("45288.2/5.1.4", 1)]
    assert ["5.1.8" in caution for caution in found["cautions"]] == [True]


def test_items_in_another_order_are_paired_by_id(workspace):
    items = [{**item, "id": f"i{n}"} for n, item in enumerate(SUMS[:3])]
    alpha = scored(workspace, "alpha", items, ["100", "101", "0"])
    (found,) = between(workspace, alpha, scored(workspace, "beta", items[::-1], ["0", "101", "0"]))
    assert (found.first_ahead, found.second_ahead, found.differing.positions) == (1, 0, ([0], [2]))


def test_a_corpus_metric_is_compared_by_the_paired_bootstrap(workspace):
    references = [f"the cat number {n} sat on the old mat" for n in range(40)]
    worse = [text.replace("sat on", "lay by") if n % 2 else text for n, text in enumerate(references)]
    items = [{"input": f"第 {n} 只猫坐在旧垫子上", "reference": text} for n, text in enumerate(references)]
    tests = [scored(workspace, name, items, run, task="translation") for name, run in (("a", worse), ("b", references))]
    (found,) = between(workspace, *tests)
    assert found.difference == pytest.approx(sacrebleu.corpus_bleu(worse, [references]).score / 100 - 1)
    assert (found.method, found.better.model, found.first_ahead, found.second_ahead) == ("bootstrap", "b", 0, 20)
    assert found.low < found.difference < found.high < 0


def test_average_precision_is_compared_though_it_is_no_sum(workspace):
    def detector(misses):
        rows = [{"grey": n, "reference": scene(box("cat", 10, 10, 60, 60))} for n in range(4)]
        outputs = [scene(box("cat", 120 if n in misses else 10, 10, 60, 60, score=0.9 - n / 10)) for n in range(4)]
        return finished(workspace, "45288.4/6.1.4", rows, outputs)

    (found,) = between(workspace, detector(()), detector((3,)), metric="ap50")
    assert found.difference == pytest.approx(1 - 76 / 101)  # Recall reaches 0.75, on COCO's 101 points.
    assert (found.differing.positions[0], found.better) == ([3], None)


def test_opinion_scores_are_compared_sliced_and_kept_off_the_percentage_axis(workspace):
    items = [{"input": f"Text {n}", "kind": "xy"[n % 2]} for n in range(8)]
    good, poor = (
        scored(workspace, name, items, [f"{word} {n}" for n in range(8)], task=SUMMARY)
        for name, word in (("m1", "Fine"), ("m2", "Weak"))
    )
    assert profile_of([good]).without_figure == [1]
    enrol(workspace)
    panel = draw(workspace, InProcess(), [good.test, poor.test])
    rate_all(workspace, panel, lambda cycle: (4 if "Fine" in output_of(cycle) else 2) + int(output_of(cycle)[-1]) % 2)
    good, poor = (standing_of(workspace, each.test) for each in (good, poor))
    (found,) = between(workspace, good, poor)
    assert (found.metric, found.first.value, found.difference, found.p) == ("mos", 4.5, 2, 2 / 2**8)
    assert [(each.name, each.figure.value) for each in slices_of(workspace, InProcess(), good).slices] == [
        ("x", 4),
        ("y", 5),
    ]
    scales = profile_of([good, summed(workspace, "m1", ALPHA)]).scales
    assert [[entry.metric for entry in entries] for entries in scales.values()] == [["accuracy"], ["mos"]]


def test_slices_have_their_own_n_and_wilson_interval(workspace):
    summed(workspace, "alpha", *[ALPHA] * 3)
    first, second, *untested = hengjian_json("slices", 1, "--workspace", workspace.folder)["slices"]
    limits = stats.binomtest(10, 50).proportion_ci(method="wilson")
    assert (first["items"], first["figure"]["value"], second["items"]) == (150, 1, 50)
    assert [second["figure"][name] for name in ("value", "low", "high")] == pytest.approx([0.2, *limits])
    assert {(each["items"], each["figure"]["value"]) for each in untested} <= {(0, None)}
    assert "ability, 难度" in hengjian("slices", 1, "--by", "x", "--workspace", workspace.folder, status=2).stderr
    (entry,) = json.loads(hengjian("profile", "--json", "--workspace", workspace.folder).stdout)["figures"]
    assert (entry["dimension"], entry["figure"]["value"]) == ("Understanding · Text", 0.8)


def test_every_task_has_a_dimension():
    assert not [task.id for task in all_tasks() if dimension_name(task) == task.standard.designation]
    assert dimension_name(find_task("45288.2/5.1.29")) == "Understanding · Image and audio"


def test_runs_that_disagree_are_counted_by_item(workspace):
    unsteady = summed(workspace, "alpha", {0, 1, 2}, {0, 1}, {0}, items=SUMS[:5])
    assert [group.positions for group in steadiness(workspace, unsteady.test)] == [[0], [1], [2], [3, 4]]
    (found,) = between(workspace, unsteady, summed(workspace, "beta", set(), items=SUMS[:5]))
    assert (found.method, found.difference, found.p) == ("sign_flip", pytest.approx(6 / 15), pytest.approx(2 / 8))


def test_a_search_takes_its_words_as_text_in_any_case(workspace):
    inputs = ["Größe É", "50% [a]*", "it's ]^-\n", "数学"]
    items = [{"input": text, "reference": 1} for text in inputs]
    test = scored(workspace, "m", items, ["1", "2", "", "1 Yes"], ["1", "1", "", "3"]).test

    def found(**search):
        rows = find_rows(workspace, test, StoredItems(workspace.evidence, test.value.items), Search(**search))
        return [(row.item, row.run) for row in rows]

    for words, item in (("GRÖßE é", 0), ("%", 1), ("[A]*", 1), ("'s ]^-", 2), ("数", 3), ("I2", 2)):
        assert found(words=words) == [(item, 1), (item, 2)]
    assert (found(words="?"), found(words="yes"), found(verdict="wrong")) == ([], [(3, 1)], [(1, 1), (3, 2)])
    assert found(verdict="right", within=Narrowing(positions=[1, 3], run=2)) == [(1, 2)]
