"""What a metric is: a function of weighted per-item tallies.

The value, its interval, slices and live charts all come from giving the same items different weights.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engines.discovery import modules_of

Array = NDArray[np.float64]
Sums = Mapping[str, Array]  # each tally's weighted sum; "items" is the sum of the weights
Estimator = Callable[[Array], Array]  # weights (resamples × items) to one value a resample; NaN if undefined


@dataclass(frozen=True, kw_only=True)
class Metric:
    id: str
    name: str  # marked for translation
    clause: str  # where its formula is printed
    needs: str  # It applies to the items that have this tally.
    shown_if: str = ""  # It is reported only if some item also has this one.
    formula: Callable[[Sums], Array] | None = None
    reweigh: Callable[[Sequence[Mapping[str, Any]]], Estimator] | None = (
        None  # for metrics that are no function of sums
    )
    interval: Literal["wilson", "bootstrap", "student", "none"] = "bootstrap"
    is_ratio: bool = True  # a fraction in JSON, a percentage on screen
    higher_is_better: bool = True

    def estimator(self, tallies: Sequence[Mapping[str, Any]]) -> Estimator:
        if self.reweigh:
            return self.reweigh(tallies)
        formula = self.formula
        assert formula
        columns = _Columns(tallies)
        return lambda weights: formula(_WeightedSums(columns, weights))


class _Columns(dict[str, Array]):
    def __init__(self, tallies: Sequence[Mapping[str, Any]]) -> None:
        super().__init__(items=np.ones(len(tallies)))
        self._tallies = tallies

    def __missing__(self, name: str) -> Array:
        column = self[name] = np.array([row.get(name, 0) for row in self._tallies], np.float64)
        return column


class _WeightedSums(dict[str, Array]):
    """A tally may be a number, or a list of them of one length; a list's sum has a last axis."""

    def __init__(self, columns: _Columns, weights: Array) -> None:
        self._columns, self._weights = columns, weights

    def __missing__(self, name: str) -> Array:
        total = self[name] = self._weights @ self._columns[name]
        return total


def ratio(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is 0: unknown is never turned into 0."""
    quotient = np.full(np.broadcast(numerator, denominator).shape, np.nan)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


def mean_of(tally: str) -> Callable[[Sums], Array]:
    return lambda sums: ratio(sums[tally], sums["items"])


@cache
def all_metrics() -> dict[str, Metric]:
    return {metric.id: metric for module in modules_of("engines.metrics.definitions") for metric in module.METRICS}
