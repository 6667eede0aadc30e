"""What a metric is: a function of weighted per-item tallies.

The value, its interval, slices and live charts all come from giving the same items different weights.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from string import Formatter
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from engines.discovery import modules_of

T = TypeVar("T")
Array = NDArray[np.float64]
Sums = Mapping[str, Array]  # each tally's weighted sum; "items" is the sum of the weights
Estimator = Callable[[Array], Array]  # weights (resamples × items) to one value a resample; NaN if undefined
Row = Mapping[str, Any]  # one item's tallies


class Rows(list[Row]):
    """The items' tallies, with whatever several metrics derive from them, which is worked out once."""

    def __init__(self, tallies: Sequence[Row]) -> None:
        super().__init__(tallies)
        self._derived: dict[Callable[[Rows], Any], Any] = {}

    def derived(self, derive: Callable[["Rows"], T]) -> T:
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        found: T = self._derived[derive]
        return found


@dataclass(frozen=True, kw_only=True)
class Metric:
    id: str
    name: str  # marked for translation
    clause: str  # where its formula is printed
    needs: str  # It applies to the items that have this tally.
    shown_if: str = ""  # It is reported only if some item also has this one.
    formula: Callable[[Sums], Array] | None = None
    reweigh: Callable[[Rows], Estimator] | None = None  # for metrics that are no function of sums
    across_runs: Callable[[Sequence[dict[str, Any]]], dict[str, Any]] | None = None  # an item's runs as one row
    reported_as: str = ""  # the id under which a result holds it, if not its own
    covered: str = ""  # where a missing answer leaves it undefined: the tally that is 1 for the items it covers
    totals: str = ""  # a message whose fields are tallies: the counts behind the figure
    caution: str = ""  # the same, as a warning, if none of them is 0
    reading: str = ""  # a message on how it is computed, whose fields are the task's options
    interval: Literal["wilson", "bootstrap", "student", "none"] = "bootstrap"
    is_ratio: bool = True  # a fraction in JSON, a percentage on screen
    higher_is_better: bool = True

    @property
    def reported_id(self) -> str:
        return self.reported_as or self.id

    def estimator(self, tallies: Sequence[Row]) -> Estimator:
        rows = tallies if isinstance(tallies, Rows) else Rows(tallies)
        if self.reweigh:
            return self.reweigh(rows)
        formula = self.formula
        assert formula
        columns = rows.derived(_Columns)
        return lambda weights: formula(_WeightedSums(columns, weights))


class _Columns(dict[str, Array]):
    def __init__(self, tallies: Sequence[Row]) -> None:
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


def fields_of(message: str) -> list[str]:
    return [name for _text, name, _spec, _conversion in Formatter().parse(message) if name]


def ratio(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is 0: unknown is never turned into 0."""
    quotient = np.full(np.broadcast(numerator, denominator).shape, np.nan)
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient


def mean_of(tally: str) -> Callable[[Sums], Array]:
    return lambda sums: ratio(sums[tally], sums["items"])


def share(part: str, whole: str) -> Callable[[Sums], Array]:
    return lambda sums: ratio(sums[part], sums[whole])


def mean_of_known(values: Array) -> Array:
    """Along the last axis, without the NaNs: over the classes that a resample has."""
    return ratio(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def sums_by_class(tallies: Sequence[Row], name: str, width: int) -> Callable[[Array], Array]:
    """For a tally that gives each class `width` numbers: from weights to an array of width × resamples × classes."""
    entries: dict[str, tuple[list[int], list[Sequence[float]]]] = {}
    for position, row in enumerate(tallies):
        for label, numbers in row[name].items():
            positions, values = entries.setdefault(label, ([], []))
            positions.append(position)
            values.append(numbers)
    columns = [(np.array(positions), np.array(values, np.float64)) for positions, values in entries.values()]

    def total(weights: Array) -> Array:
        by_item, sums = np.ascontiguousarray(weights.T), np.empty((width, len(weights), len(columns)))
        for column, (positions, values) in enumerate(columns):
            sums[:, :, column] = values.T @ by_item[positions]
        return sums

    return total


@cache
def all_metrics() -> dict[str, Metric]:
    return {metric.id: metric for module in modules_of("engines.metrics.definitions") for metric in module.METRICS}
