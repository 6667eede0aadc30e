"""Means, agreement and screening of opinion scores. Memory grows with the votes, not with raters × items."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.evaluation.result import Figure

Array = NDArray[np.float64]
Indexes = NDArray[np.intp]

BT500_MIN_RATERS = 6  # With fewer, no score can lie two standard deviations from its item's mean.
P910_MIN_RATERS, P910_MIN_ITEMS = 3, 3


class Score(NamedTuple):
    rater: str
    item: str
    value: float


class Scores:
    """One score for each rater and item that met: the mean of their rounds (GB/T 45288.4 7.2 k)."""

    def __init__(self, scores: Iterable[tuple[str, str, float]]) -> None:
        listed = list(scores)
        self.raters, rater = _numbered([score[0] for score in listed])
        self.items, item = _numbered([score[1] for score in listed])
        value = np.array([score[2] for score in listed], np.float64)
        cells, cell = np.unique(item * len(self.raters) + rater, return_inverse=True)
        self.item, self.rater = np.divmod(cells, max(len(self.raters), 1))
        self.value = _means(cell, value)

    def shared(self) -> "Scores":
        """Only the items that several raters scored: the others say nothing about agreement."""
        kept = np.bincount(self.item)[self.item] > 1
        if kept.all():
            return self
        rows = zip(self.rater[kept].tolist(), self.item[kept].tolist(), self.value[kept].tolist(), strict=True)
        return Scores(Score(self.raters[rater], self.items[item], value) for rater, item, value in rows)

    def item_means(self) -> dict[str, float]:
        return dict(zip(self.items, _means(self.item, self.value).tolist(), strict=True))


def _numbered(names: Sequence[str]) -> tuple[list[str], Indexes]:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))


def _means(group: Indexes, values: Array) -> Array:
    return np.bincount(group, values) / np.bincount(group)


def _central_moment(group: Indexes, values: Array, power: int) -> Array:
    return _means(group, (values - _means(group, values)[group]) ** power)


def _student_reach(variance: Array, count: Array) -> Array:
    """Half the 95% interval of a mean, from the variance about it; NaN for a single value."""
    from scipy.special import stdtrit

    freedom = np.where(count > 1 + 1e-9, count - 1, np.nan)
    return np.asarray(stdtrit(freedom, 0.975) * np.sqrt(variance / freedom))


def _figure(mean: float, reach: float) -> Figure:
    return Figure(mean) if math.isnan(reach) else Figure(mean, mean - reach, mean + reach)


def mean_figure(values: Sequence[float], weights: Sequence[float] | None = None) -> Figure:
    """The mean with Student's t interval. Unequal weights count as Kish's effective number of values."""
    if not values:
        return Figure()
    weight = np.ones(len(values)) if weights is None else np.array(weights)
    mean = np.average(values, weights=weight)
    variance = np.average((np.array(values) - mean) ** 2, weights=weight)
    return _figure(float(mean), float(_student_reach(variance, weight.sum() ** 2 / (weight**2).sum())))


def item_figures(scores: Scores) -> dict[str, Figure]:
    """Each item's mean, with its interval over raters."""
    reach = _student_reach(_central_moment(scores.item, scores.value, 2), np.bincount(scores.item).astype(np.float64))
    pairs = zip(scores.item_means().items(), reach.tolist(), strict=True)
    return {item: _figure(mean, half) for (item, mean), half in pairs}


def krippendorff_alpha(scores: Scores, level: Literal["ordinal", "interval"] = "ordinal") -> float | None:
    """None where no item has two scores, or all scores are the same."""
    shared = scores.shared()
    distinct, position, counts = np.unique(shared.value, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return None
    # The ordinal distance is the interval distance between mid-ranks.
    values = (np.cumsum(counts) - counts / 2)[position] if level == "ordinal" else shared.value
    sizes = np.bincount(shared.item)
    within = (sizes**2 / (sizes - 1) * _central_moment(shared.item, values, 2)).sum() / len(values)
    return float(1 - within / values.var(ddof=1))


def bt500_rejected(scores: Scores) -> list[str] | None:
    """ITU-R BT.500 screening, with the sample standard deviation and unanimous items skipped. None if too few."""
    item, rater, value = scores.item, scores.rater, scores.value
    sizes = np.bincount(item)
    if sizes.max(initial=0) < BT500_MIN_RATERS:
        return None
    second = _central_moment(item, value, 2)
    second = np.where(second > 1e-12, second, np.nan)
    kurtosis = _central_moment(item, value, 4) / second**2
    spread = np.sqrt(second * sizes / np.maximum(sizes - 1, 1))
    reach = (np.where((kurtosis >= 2) & (kurtosis <= 4), 2, math.sqrt(20)) * spread)[item]
    offset = value - _means(item, value)[item]
    above, below = np.bincount(rater, offset >= reach), np.bincount(rater, offset <= -reach)
    outside, compared = above + below, np.bincount(rater, sizes[item] > 1)
    rejected = (outside > 0.05 * compared) & (abs(above - below) < 0.3 * outside)
    return sorted(name for name, is_rejected in zip(scores.raters, rejected, strict=True) if is_rejected)


class RaterModel(NamedTuple):
    bias: dict[str, float]  # by rater; they sum to zero
    inconsistency: dict[str, float]  # by rater
    quality: dict[str, float]  # by item
    is_weighted: bool  # False where only the first pass, which weighs the raters equally, could be used


def p910_model(scores: Scores) -> RaterModel | None:
    """ITU-T P.910 annex E, by alternating projection, over the items that raters share. None if too few."""
    shared = scores.shared()
    item, rater, value = shared.item, shared.rater, shared.value
    if len(shared.raters) < P910_MIN_RATERS or len(shared.items) < P910_MIN_ITEMS:
        return None
    quality = plain_quality = _means(item, value)
    bias = plain_bias = _means(rater, value - quality[item])
    for _step in range(1000):
        variance = _central_moment(rater, value - quality[item] - bias[rater], 2)
        weight = 1 / (variance + 1e-8)[rater]
        previous, quality = quality, np.bincount(item, (value - bias[rater]) * weight) / np.bincount(item, weight)
        bias = _means(rater, value - quality[item])
        if np.linalg.norm(quality - previous) < 1e-8:
            break
    # In a small panel the fit tends to collapse onto one rater, who then seems flawless.
    if not (is_weighted := bool(variance.min() > 1e-4)):
        quality, bias = plain_quality, plain_bias
        variance = _central_moment(rater, value - quality[item], 2)
    return RaterModel(
        dict(zip(shared.raters, (bias - bias.mean()).tolist(), strict=True)),
        dict(zip(shared.raters, np.sqrt(variance).tolist(), strict=True)),
        dict(zip(shared.items, (quality + bias.mean()).tolist(), strict=True)),
        is_weighted,
    )
