"""How far two sets of verdicts agree. A figure is None where it is undefined, as when all verdicts are the same."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from engines.metrics.metric import Array


class Agreement(Struct, frozen=True):
    cases: int
    same: float | None = None  # the share
    kappa: float | None = None  # Cohen's
    weighted_kappa: float | None = None  # with quadratic weights; for scores only
    spearman: float | None = None  # for scores only


def _mid_ranks(values: Array) -> Array:
    _distinct, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[position])


def agreement(pairs: Sequence[tuple[int, int]], *, is_ordinal: bool) -> Agreement:
    if not pairs:
        return Agreement(0)
    first, second = np.array(pairs, float).T
    same = float((first == second).mean())
    chance = sum(float((first == value).mean() * (second == value).mean()) for value in set(first))
    kappa = (same - chance) / (1 - chance) if chance < 1 else None
    if not is_ordinal:
        return Agreement(len(pairs), same, kappa)
    apart_by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    weighted = float(1 - ((first - second) ** 2).mean() / apart_by_chance) if apart_by_chance else None
    varies = first.var() and second.var()
    spearman = float(np.corrcoef(_mid_ranks(first), _mid_ranks(second))[0, 1]) if varies else None
    return Agreement(len(pairs), same, kappa, weighted, spearman)


def nominal_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's, over the units that have several votes."""
    shared = [Counter(votes) for votes in units if len(votes) > 1]

    def unlike_pairs(votes: Counter[int]) -> float:
        return (votes.total() ** 2 - sum(count**2 for count in votes.values())) / (votes.total() - 1)

    pooled = Counter(vote for votes in shared for vote in votes.elements())
    return 1 - sum(map(unlike_pairs, shared)) / unlike_pairs(pooled) if len(pooled) > 1 else None


def majority(votes: Sequence[int]) -> int | None:
    """The verdict of more than half."""
    return next((vote for vote, count in Counter(votes).items() if count * 2 > len(votes)), None)
