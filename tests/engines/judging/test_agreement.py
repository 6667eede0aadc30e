import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from engines.judging.agreement import Agreement, agreement, nominal_alpha


@pytest.mark.parametrize("seed", range(5))
def test_against_the_reference_tools(seed):
    generator = np.random.default_rng(seed)
    first = generator.choice([1, 2, 4, 5], 60)
    second = np.where(generator.random(60) < 0.5, first, generator.choice([1, 2, 4, 5], 60))
    found = agreement(list(zip(first, second, strict=True)), is_ordinal=True)
    assert found.kappa == pytest.approx(cohen_kappa_score(first, second))
    assert found.weighted_kappa == pytest.approx(
        cohen_kappa_score(first, second, labels=range(1, 6), weights="quadratic")
    )
    assert found.spearman == pytest.approx(stats.spearmanr(first, second).statistic)
    alpha = krippendorff.alpha([first, second], level_of_measurement="nominal")
    assert nominal_alpha(zip(first, second, strict=True)) == pytest.approx(alpha)


def test_what_is_undefined_is_unknown():
    assert agreement([(4, 4)] * 3, is_ordinal=True) == Agreement(3, same=1)
    assert agreement([], is_ordinal=True) == Agreement(0)
    assert nominal_alpha([[1, 1], [2]]) is None
