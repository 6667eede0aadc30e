import json

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from engines.errors import InputError
from engines.rating.statistics import Scores, bt500_rejected, krippendorff_alpha, mean_figure, p910_model
from engines.rating.summary import summarise_votes
from engines.rating.tables import read_votes
from tests.support.shared import DATA, needs_data


def scores_of(rows):
    return Scores((f"r{r}", f"i{i}", value) for r, row in enumerate(rows) for i, value in enumerate(row) if value)


@needs_data
@pytest.mark.parametrize(
    ("name", "rejected"), [("nflx_public.csv", []), ("nflx_public_4_outliers.csv", ["r27", "r30"])]
)
def test_the_figures_of_sureal_and_krippendorff(name, rejected):
    expected = json.loads((DATA / "opinion-scores/expected.json").read_text())[name]
    summary = summarise_votes(read_votes(DATA / "opinion-scores" / name))
    assert summary.alpha_ordinal == pytest.approx(expected["krippendorff_alpha_ordinal"], abs=1e-12)
    assert summary.alpha_interval == pytest.approx(expected["krippendorff_alpha_interval"], abs=1e-12)
    assert summary.bt500_rejected == rejected
    assert (len(summary.items), len(summary.raters)) == (expected["items"], expected["raters"])
    to_student = stats.t.ppf(0.975, expected["raters"] - 1) / 1.95996
    for item, known in expected["per_item"].items():
        figure = summary.items[item]
        found = (figure.value, figure.high - figure.value, summary.p910_scores[item])
        assert found == pytest.approx((known["mos"], known["mos_ci95"] * to_student, known["p910_score"]), abs=1e-9)
    for rater, known in expected["per_rater"].items():
        found = summary.raters[rater]
        assert (found.bias, found.inconsistency) == pytest.approx(
            (known["p910_bias"], known["p910_inconsistency"]), abs=1e-9
        )
    assert summary.mos.value == pytest.approx(np.mean([known["mos"] for known in expected["per_item"].values()]))


@given(st.lists(st.lists(st.integers(0, 5), min_size=6, max_size=6), min_size=2, max_size=5))
def test_alpha_with_missing_scores_equals_the_reference(rows):
    table = np.where(np.array(rows) == 0, np.nan, rows)
    paired = table[:, (~np.isnan(table)).sum(axis=0) > 1]
    assume(len(set(paired[~np.isnan(paired)])) > 1)
    for level in ("ordinal", "interval"):
        expected = krippendorff.alpha(table, level_of_measurement=level)
        assert krippendorff_alpha(scores_of(rows), level) == pytest.approx(expected)


def test_the_interval_is_students():
    figure, values = mean_figure([2, 3, 5, 4]), [2, 3, 5, 4]
    assert (figure.low, figure.high) == pytest.approx(stats.t.interval(0.95, 3, 3.5, stats.sem(values)))
    assert (mean_figure([4]).value, mean_figure([4]).low, mean_figure([]).value) == (4, None, None)
    assert mean_figure([1, 5], [3, 1]).value == 2


def test_what_too_few_scores_cannot_tell_is_unknown():
    assert krippendorff_alpha(scores_of([[3, 3], [3, 3]])) is None
    assert krippendorff_alpha(scores_of([[1, 0], [0, 5]])) is None
    assert bt500_rejected(scores_of([[1, 5]] + [[5, 1]] * 4)) is None
    assert p910_model(scores_of([[1, 2, 3], [2, 3, 4]])) is None
    # Item means 2, 3, 4. The first rater's residuals are -1, -1, -1; the others' are 0, 1, 1 and 1, 0, 0.
    small = p910_model(scores_of([[1, 2, 3], [2, 4, 5], [3, 3, 4]]))
    assert (small.bias, small.is_weighted) == (pytest.approx({"r0": -1, "r1": 2 / 3, "r2": 1 / 3}), False)
    assert small.inconsistency == pytest.approx({"r0": 0, "r1": 2**0.5 / 3, "r2": 2**0.5 / 3})


def test_rounds_are_averaged_before_raters():
    assert Scores([("a", "x", 1), ("a", "x", 2), ("a", "x", 3), ("b", "x", 4)]).item_means() == {"x": 3}


def test_a_table_as_a_lab_saves_it(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_bytes(
        "主观评分记录\r\n\r\n评分员;样本;分数\r\n甲;007;４\r\n乙;007;3,5\r\n丙;007;不适用\r\n".encode("gbk")
    )
    assert read_votes(path) == [("甲", "007", 4), ("乙", "007", 3.5)]


@pytest.mark.parametrize("score", ["0", "6", "good", "nan", "inf"])
def test_a_score_off_the_scale_is_refused_with_its_row(tmp_path, score):
    (tmp_path / "votes.csv").write_text(f"rater,item,score\na,x,3\na,y,{score}\n")
    with pytest.raises(InputError, match=f"row 3: “{score}” is not a score"):
        read_votes(tmp_path / "votes.csv")


def test_an_excluded_raters_exported_votes_are_left_out(tmp_path):
    (path := tmp_path / "votes.csv").write_text(
        "rater,counted,test,item_id,indicator,score\na,1,1,x,o,4\nb,0,1,x,o,1\n"
    )
    assert read_votes(path) == [("a", "x", 4)]


@pytest.mark.parametrize("column", ["test", "Model", "indicator", "维度"])
def test_models_and_indicators_are_not_averaged_as_rounds(tmp_path, column):
    (path := tmp_path / "votes.csv").write_text(f"评价员,样品,{column},打分\na,x,A,5\na,y,B,3\nb,x,B,1\n", "utf-8")
    with pytest.raises(InputError, match="row 4: the item “x” is rated for both “A” and “B”"):
        read_votes(path)
