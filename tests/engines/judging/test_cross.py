from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from engines.errors import InputError
from engines.judging.cross import Mark, combine
from engines.judging.rules import Stopping
from engines.judging.tables import combine_table
from tests.support.command import hengjian, hengjian_json

UNANIMOUS = [("B", "A", 90), ("C", "A", 90), ("A", "B", 80), ("C", "B", 80), ("A", "C", 70), ("B", "C", 70)]
UNEVEN = [("B", "A", 95), ("C", "A", 40), ("A", "B", 60), ("C", "B", 90), ("A", "C", 30), ("B", "C", 55)]


def crossed(rows, **stopping):
    return combine([Mark(*row) for row in rows], Stopping(**stopping))


def solved(rows):
    """The fixed point by a root finder, with no iteration of weights."""
    names = sorted({model for _judge, model, _score in rows})

    def residues(values):
        own = dict(zip(names, values, strict=True))
        given = {name: [(score, own[judge]) for judge, model, score in rows if model == name] for name in names}
        return [own[name] - sum(s * w for s, w in given[name]) / sum(w for _s, w in given[name]) for name in names]

    start = [fmean(score for _judge, model, score in rows if model == name) for name in names]
    return dict(zip(names, optimize.root(residues, start).x, strict=True))


def test_unanimous_scores_come_back_from_the_command_line(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("judge,model,score\n" + "".join(f"{j},{m},{s}\n" for j, m, s in UNANIMOUS))
    result = hengjian_json("judge", "combine", path)
    assert result["scores"] == pytest.approx({"A": 90, "B": 80, "C": 70})
    assert result["weights"] == pytest.approx({"A": 90 / 240, "B": 80 / 240, "C": 70 / 240})
    assert result["converged"] is True
    path.write_text("judge,model,score\nA,B,1\nB,A,2\n")
    assert "needs 3 to 50 models, and there are 2" in hengjian("judge", "combine", path, status=2).stderr


@given(st.integers(3, 7), st.integers(0, 10**6), st.booleans())
def test_uneven_matrices_agree_with_a_root_finder(count, seed, has_gap):
    generator = np.random.default_rng(seed)
    rows = [(f"m{j}", f"m{m}", generator.uniform(20, 100)) for j in range(count) for m in range(count) if j != m]
    found = crossed(rows[has_gap:])
    assert found.scores == pytest.approx(solved(rows[has_gap:]), abs=1e-4)
    assert (found.converged, found.missing_cells) == (True, has_gap)


def test_each_stop_condition():
    assert crossed(UNEVEN).stop == "change"
    assert (crossed(UNEVEN, t1=0).stop, crossed(UNEVEN, t1=0).converged) == ("variance", True)
    capped = crossed(UNEVEN, cap=2)
    assert (capped.stop, capped.converged) == ("cap", False)
    assert capped.trace[0] == pytest.approx({"A": 67.5, "B": 75, "C": 42.5})
    assert capped.scores["A"] == pytest.approx((95 * 75 + 40 * 42.5) / (75 + 42.5))


def test_self_scores_and_zeros():
    found = crossed([*UNANIMOUS, ("C", "C", 100)])
    assert (found.scores["C"], found.self_scores_ignored) == (pytest.approx(70), 1)
    zeros = crossed([(judge, model, 0) for judge, model, _score in UNANIMOUS])
    assert (set(zeros.scores.values()), set(zeros.weights.values()), zeros.converged) == ({0}, {1 / 3}, True)
    assert set(zeros.ranks.values()) == {1}
    only_a = crossed([(judge, model, score * (model == "A")) for judge, model, score in UNANIMOUS])
    assert only_a.scores == {"A": 90, "B": 0, "C": 0}
    with pytest.raises(InputError, match="No other model scored “D”"):
        crossed([*UNANIMOUS, ("D", "A", 50)])


def test_leniency_and_dropping_a_judge():
    found = crossed(UNEVEN)
    assert found.leniency == pytest.approx({"A": (-30 - 25) / 2, "B": (55 + 25) / 2, "C": (-55 + 30) / 2})
    assert found.ranks_without["B"] == {"B": 1, "A": 2, "C": 3}  # A has 40 from C alone, and C has 30 from A.
    assert crossed(UNANIMOUS[1:]).ranks_without["C"] is None


def test_intervals_are_over_questions():
    values = np.random.default_rng(1).integers(1, 6, 100)
    rows = [(j, m, value if m == "A" else 3, str(at)) for at, value in enumerate(values) for j, m, _score in UNANIMOUS]
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    figure = crossed(rows).figures["A"]
    assert (figure.low, figure.high) == pytest.approx(tuple(expected), abs=0.04)
    assert crossed(UNEVEN).figures["A"].low is None


def test_a_table_as_users_save_it(tmp_path):
    path = tmp_path / "互评.csv"
    rows = "".join(f"{j};{m.lower() if j == 'C' else m};{s},0\r\n" for j, m, s in UNANIMOUS)
    path.write_bytes(f"交叉评测得分表\r\n裁判;被测模型;得分\r\n\r\n{rows}Ｂ;A;9.0e+01\r\nA;A;\r\n".encode("gbk"))
    assert combine_table(path, Stopping()).scores == pytest.approx({"A": 90, "B": 80, "C": 70})
    for bad in ("-5", "nan", "high"):
        path.write_text(f"judge,model,score\nA,B,1\nB,A,{bad}\n")
        with pytest.raises(InputError, match=r"row 3: .* is not a score"):
            combine_table(path, Stopping())
