from statistics import fmean

import pytest

from engines.evaluation.result import Figure
from engines.standards.catalogue import find_task
from engines.standards.decisions import Limit, decide
from engines.standards.model_types import find_model_type, model_types

NINETY = Figure(0.9, 0.851, 0.934)


@pytest.mark.parametrize(
    ("figure", "value", "band", "rule", "higher", "expected"),
    [
        (NINETY, 0.9, None, "simple", True, "pass"),
        (NINETY, 0.901, None, "simple", True, "fail"),
        (NINETY, 0.9, None, "simple", False, "pass"),
        (NINETY, 0.899, None, "simple", False, "fail"),
        (Figure(fmean([0.1, 0.7])), 0.4, None, "simple", True, "pass"),  # 0.39999999999999997
        (NINETY, 0.85, None, "guard_band", True, "pass"),
        (NINETY, 0.86, None, "guard_band", True, "inconclusive"),
        (NINETY, 0.93, None, "guard_band", True, "inconclusive"),
        (NINETY, 0.94, None, "guard_band", True, "fail"),
        (NINETY, 0.94, None, "guard_band", False, "pass"),
        (NINETY, 0.85, None, "guard_band", False, "fail"),
        (NINETY, 0.88, 0.02, "guard_band", True, "pass"),
        (NINETY, 0.89, 0.02, "guard_band", True, "inconclusive"),
        (Figure(0.9), 0.1, None, "guard_band", True, "inconclusive"),
        (Figure(0.01, coverage=0.5), 0.1, None, "simple", False, "inconclusive"),
        (Figure(), 0.1, None, "simple", False, "inconclusive"),
        (None, 0.1, None, "simple", True, "pending"),
    ],
)
def test_decision_rules(figure, value, band, rule, higher, expected):
    limit = Limit(metric="accuracy", value=value, band=band, source="Contract")
    assert decide(figure, limit, rule, higher_is_better=higher) == expected


def test_table_3_has_the_standards_tasks():
    sizes = {key: (len(set(row.basic)), len(set(row.enhanced) - set(row.basic))) for key, row in model_types().items()}
    assert [*sizes.values()] == [(12, 5), (3, 2), (2, 1), (20, 14), (15, 6), (6, 3), (20, 9)]
    enhanced = [find_task(task).name.zh for task in model_types()["text"].enhanced]
    assert enhanced == ["长文本理解", "数学推理", "代码理解", "代码生成", "半结构化数据生成"]
    listed = {find_task(task).id for row in model_types().values() for task in row.basic + row.enhanced}
    assert len(listed) == 46 - 4  # Speech synthesis, recognition and translation, and one captioning task, are extras.
    assert find_model_type("图文") == find_model_type("Image_Text") == "image-text"
