"""Cross-evaluation: models score each other, and a judge counts for as much as the others think of it.

It is no standard method. A model's score is the mean of its judges' scores, weighted by each judge's weight and
renormalised over those who scored it. A model's next weight is its score over the sum of scores.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from engines.errors import InputError
from engines.evaluation.result import Figure
from engines.i18n import _
from engines.judging.rules import Stopping
from engines.metrics.intervals import RESAMPLES, resampled_weights
from engines.metrics.metric import Array

FEWEST_MODELS, MOST_MODELS = 3, 50
MOST_CELLS = 20_000_000  # questions × judges × models
Stop = Literal["change", "variance", "cap"]


class Mark(NamedTuple):
    judge: str
    model: str
    score: float
    question: str = ""


class Crossed(Struct, frozen=True, kw_only=True):
    scores: dict[str, float]  # the best first
    weights: dict[str, float]  # that gave those scores
    converged: bool
    stop: Stop
    ranks: dict[str, int]  # Equal scores share a rank.
    figures: dict[str, Figure]  # the scores with their intervals over questions
    matrix: dict[str, dict[str, float]]  # by judge, then model; a cell with no score is absent
    trace: list[dict[str, float]]  # the scores of each round
    leniency: dict[str, float | None]  # how far above the other judges of the same models
    ranks_without: dict[str, dict[str, int] | None]  # by the judge dropped; None if a model then has no judge
    self_scores_ignored: int

    @property
    def missing_cells(self) -> int:
        return len(self.scores) * (len(self.scores) - 1) - sum(map(len, self.matrix.values()))


def _ratio(above: Array, below: Array, otherwise: Array | float = np.nan) -> Array:
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)


def _iterate(matrix: Array, stopping: Stopping) -> tuple[list[Array], Array, Stop]:
    """On a matrix of judge by model with NaN for no score, or a stack of them. Gives each round's scores."""
    present, values = (~np.isnan(matrix)).astype(float), np.nan_to_num(matrix)
    plain = _ratio(values.sum(axis=-2), present.sum(axis=-2))
    weights = equal = np.full(plain.shape, 1 / plain.shape[-1])
    trace: list[Array] = []
    while True:
        # Where all of a model's judges weigh nothing, they weigh the same.
        row = weights[..., None, :]
        trace.append(_ratio((row @ values)[..., 0, :], (row @ present)[..., 0, :], plain))
        if len(trace) > 1 and np.nan_to_num(abs(trace[-1] - trace[-2])).max() < stopping.t1:
            return trace, weights, "change"
        if len(trace) >= stopping.k and np.nan_to_num(np.var(trace[-stopping.k :], axis=0)).max() < stopping.t2:
            return trace, weights, "variance"
        if len(trace) >= stopping.cap:
            return trace, weights, "cap"
        scores = np.nan_to_num(trace[-1])
        weights = _ratio(scores, scores.sum(axis=-1, keepdims=True), equal)


def _ranks(names: list[str], scores: Array) -> dict[str, int]:
    """Scores that differ by less than the iteration's own error are equal."""
    margin = 1e-6 * max(scores.max(), 1)
    return {name: 1 + int((scores > score + margin).sum()) for name, score in zip(names, scores, strict=True)}


def _intervals(cells: Array, stopping: Stopping) -> list[tuple[float | None, float | None]]:
    """The whole iteration again on each resample of the questions, which keeps the models paired."""
    questions, count = cells.shape[:2]
    if questions < 2:
        return [(None, None)] * count
    flat = cells.reshape(questions, -1)
    values, present = np.nan_to_num(flat), (~np.isnan(flat)).astype(float)
    matrices = (_ratio(drawn @ values, drawn @ present) for drawn in resampled_weights(questions))
    scores = np.concatenate([_iterate(each.reshape(-1, count, count), stopping)[0][-1] for each in matrices])
    known = [column[~np.isnan(column)] for column in scores.T]
    # One scored question resamples to itself, which would claim certainty.
    has_spread = (~np.isnan(cells)).any(axis=1).sum(axis=0) > 1
    return [
        tuple(np.percentile(each, [2.5, 97.5]).tolist()) if spread and len(each) >= RESAMPLES / 2 else (None, None)
        for each, spread in zip(known, has_spread, strict=True)
    ]


def _leniency(matrix: Array) -> Array:
    present, values = (~np.isnan(matrix)).astype(float), np.nan_to_num(matrix)
    gaps = matrix - _ratio(values.sum(axis=0) - values, present.sum(axis=0) - present)
    return _ratio(np.nansum(gaps, axis=1), (~np.isnan(gaps)).sum(axis=1))


def _cells(marks: list[Mark], names: list[str]) -> Array:
    """By question, judge and model: the mean of the marks."""
    places = {name: place for place, name in enumerate(names)}
    questions = {name: place for place, name in enumerate(sorted({mark.question for mark in marks}))}
    shape = len(questions), len(names), len(names)
    if (size := shape[0] * shape[1] * shape[2]) > MOST_CELLS:
        raise InputError(_("Questions × judges × models may not be over {limit}.", limit=MOST_CELLS))
    index = [
        (questions[each.question] * shape[1] + places[each.judge]) * shape[2] + places[each.model] for each in marks
    ]
    sums = np.bincount(index, [mark.score for mark in marks], size).astype(float)
    return _ratio(sums, np.bincount(index, minlength=size).astype(float)).reshape(shape)


def check_model_count(count: int) -> None:
    if not FEWEST_MODELS <= count <= MOST_MODELS:
        message = _(
            "Cross-evaluation needs {fewest} to {most} models, and there are {count}.",
            fewest=FEWEST_MODELS,
            most=MOST_MODELS,
            count=count,
        )
        raise InputError(message)


def combine(given: Iterable[Mark], stopping: Stopping, models: Iterable[str] = ()) -> Crossed:
    """Scores are not negative. A model's scores of itself are left out. `models` must each get a score."""
    every = list(given)
    marks = [mark for mark in every if mark.judge != mark.model]
    names = sorted({*models, *(mark.judge for mark in every), *(mark.model for mark in every)})
    check_model_count(len(names))
    if unscored := sorted(set(names) - {mark.model for mark in marks}):
        raise InputError(_("No other model scored “{name}”, so it has no score and no weight.", name=unscored[0]))
    cells = _cells(marks, names)
    matrix = _ratio(np.nansum(cells, axis=0), (~np.isnan(cells)).sum(axis=0))
    trace, weights, stop = _iterate(matrix, stopping)
    ranks, intervals = _ranks(names, trace[-1]), _intervals(cells, stopping)
    order = sorted(range(len(names)), key=lambda place: ranks[names[place]])

    def by_name(values: Array) -> dict[str, float]:
        return {names[place]: float(values[place]) for place in order if not np.isnan(values[place])}

    def ranks_without(judge: int) -> dict[str, int] | None:
        scores = _iterate(np.where(np.arange(len(names))[:, None] == judge, np.nan, matrix), stopping)[0][-1]
        return None if np.isnan(scores).any() else _ranks(names, scores)

    leniency = by_name(_leniency(matrix))
    return Crossed(
        scores=by_name(trace[-1]),
        weights=by_name(weights),
        converged=stop != "cap",
        stop=stop,
        ranks=ranks,
        figures={names[place]: Figure(float(trace[-1][place]), *intervals[place]) for place in order},
        matrix={names[place]: by_name(matrix[place]) for place in order},
        trace=[by_name(scores) for scores in trace],
        leniency={names[place]: leniency.get(names[place]) for place in order},
        ranks_without={names[place]: ranks_without(place) for place in order},
        self_scores_ignored=len(every) - len(marks),
    )
