"""Counting the n-grams that outputs share with their references, for a whole corpus at once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

Tokens = Sequence[str]


def clipped_matches(
    outputs: Sequence[Tokens], references: Sequence[Sequence[Tokens]], orders: int
) -> NDArray[np.int64]:
    """For each segment and order, the output's n-grams that a reference has, each at most as often as it has them."""
    texts = [*outputs, *chain.from_iterable(references)]
    lengths, sizes = np.fromiter(map(len, texts), np.int64), np.fromiter(map(len, references), np.int64)
    owners = np.repeat(np.arange(len(outputs)), sizes)
    places = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners] + 1
    segment = np.repeat(np.concatenate([np.arange(len(outputs)), owners]), lengths)
    side = np.repeat(np.concatenate([np.zeros(len(outputs), np.int64), places]), lengths)  # 0 is the output
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    tokens = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int64, len(segment))
    ends = np.repeat(lengths.cumsum(), lengths)
    matches = np.zeros((len(outputs), orders), np.int64)
    starts, grams = np.arange(len(tokens)), segment
    for order in range(orders):
        # An n-gram is numbered by its first n-1 tokens and its last; only those that matched can grow into a match.
        fits = starts + order < ends[starts]
        starts, grams = starts[fits], grams[fits]
        distinct, grams = np.unique(grams * len(vocabulary) + tokens[starts + order], return_inverse=True)
        sides = side[starts]
        counts = [np.bincount(grams[sides == each], minlength=len(distinct)) for each in range(sizes.max() + 1)]
        clipped = np.minimum(counts[0], np.max(counts[1:], axis=0))
        gram_segments = np.zeros(len(distinct), np.int64)
        gram_segments[grams] = segment[starts]
        matches[:, order] = np.bincount(gram_segments, clipped, len(outputs))
        has_matched = clipped[grams] > 0
        starts, grams = starts[has_matched], grams[has_matched]
    return matches
