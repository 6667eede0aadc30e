"""Precision, recall and F1 of each class against the rest, from each item's true and given class."""

from collections.abc import Sequence

import numpy as np

from engines.metrics.metric import Array, Row, ratio, sums_by_class


class ByClass:
    """Arrays are resamples × classes. The classes are those that some item truly has."""

    def __init__(self, rows: Sequence[Row]) -> None:
        known = {row["true_class"] for row in rows}
        counts = [{"counts": self._counts(row["true_class"], row["given_class"], known)} for row in rows]
        self.classes = list(dict.fromkeys(name for row in counts for name in row["counts"]))
        self._sums = sums_by_class(counts, "counts", 3)

    @staticmethod
    def _counts(true: str, given: str, known: set[str]) -> dict[str, list[int]]:
        return (
            {true: [1, 0, 0]} if true == given else {true: [0, 0, 1]} | ({given: [0, 1, 0]} if given in known else {})
        )

    def scores(self, weights: Array) -> dict[str, Array]:
        hits, false, missed = self._sums(weights)
        return {
            "items": hits + missed,
            "accuracy": 1 - (false + missed) / weights.sum(axis=1, keepdims=True),
            "precision": ratio(hits, hits + false),
            "recall": ratio(hits, hits + missed),
            "f1": ratio(2 * hits, 2 * hits + false + missed),
        }

    def mean(self, name: str, weights: Array) -> Array:
        """A class that is never given has no precision. It adds 0, or leaving it out would raise the mean."""
        scores = self.scores(weights)
        is_present = scores["items"] > 0
        return ratio((np.nan_to_num(scores[name]) * is_present).sum(axis=1), is_present.sum(axis=1))
