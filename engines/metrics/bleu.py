"""Corpus BLEU (GB/T 45288.2 A.1.5), equal to sacreBLEU's with its default smoothing."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from engines.metrics.metric import Array, Sums, ratio
from engines.scripts import TextLanguage

ORDER = 4
Integers = NDArray[np.int64]


def tokeniser_name(language: TextLanguage) -> str:
    """The default tokeniser splits at spaces, and would make a Chinese sentence one word."""
    return {"zh": "zh", "ja": "char", "ko": "char"}.get(language, "13a")


@cache
def _tokeniser(name: str) -> Callable[[str], str]:
    from sacrebleu.metrics.bleu import BLEU

    tokeniser: Callable[[str], str] = BLEU(tokenize=name).tokenizer
    return tokeniser


def clipped_matches(outputs: Sequence[Sequence[str]], references: Sequence[Sequence[Sequence[str]]]) -> Integers:
    """For each segment and order, the output's n-grams that a reference has, each at most as often as it has them."""
    texts = [*outputs, *chain.from_iterable(references)]
    lengths = np.array([len(text) for text in texts])
    segments = np.concatenate([np.arange(len(outputs)), np.repeat(np.arange(len(outputs)), [*map(len, references)])])
    sides = np.concatenate([np.zeros(len(outputs), int), *(np.arange(1, len(group) + 1) for group in references)])
    vocabulary: dict[str, int] = {}
    tokens = np.array([vocabulary.setdefault(token, len(vocabulary)) for text in texts for token in text], np.int64)
    segment, side = np.repeat(segments, lengths), np.repeat(sides, lengths)
    ends = np.repeat(lengths.cumsum(), lengths)
    matches = np.zeros((len(outputs), ORDER), np.int64)
    starts, grams = np.arange(len(tokens)), segment
    for order in range(ORDER):
        # An n-gram is numbered by its first n-1 tokens and its last; only those that matched can grow into a match.
        fits = starts + order < ends[starts]
        starts, grams = starts[fits], grams[fits]
        distinct, grams = np.unique(grams * len(vocabulary) + tokens[starts + order], return_inverse=True)
        counts = [np.bincount(grams[side[starts] == each], minlength=len(distinct)) for each in range(sides.max() + 1)]
        clipped = np.minimum(counts[0], np.max(counts[1:], axis=0))
        owners = np.zeros(len(distinct), np.int64)
        owners[grams] = segment[starts]
        matches[:, order] = np.bincount(owners, clipped, len(outputs))
        starts, grams = starts[clipped[grams] > 0], grams[clipped[grams] > 0]
    return matches


def statistics(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[list[int]]:
    """For each segment: output length, nearest reference length, four match counts and four n-gram counts."""
    tokenise = _tokeniser(tokeniser_name(language))
    output_tokens = [tokenise(text.rstrip()).split() for text in outputs]
    reference_tokens = [[tokenise(text.rstrip()).split() for text in group] for group in references]
    rows = []
    all_matches = clipped_matches(output_tokens, reference_tokens).tolist()
    for output, group, matches in zip(output_tokens, reference_tokens, all_matches, strict=True):
        nearest = min((abs(len(reference) - len(output)), len(reference)) for reference in group)[1]
        rows.append([len(output), nearest, *matches, *(max(len(output) - order, 0) for order in range(ORDER))])
    return rows


def bleu(sums: Sums) -> Array:
    totals = sums["bleu"]
    length, reference_length = totals[:, 0], totals[:, 1]
    matches, grams = totals[:, 2 : 2 + ORDER], totals[:, 2 + ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=1))
    penalty = np.exp(np.minimum(0, 1 - ratio(reference_length, length)))
    score = penalty * np.exp(np.log(ratio(smoothed, grams)).mean(axis=1))
    return np.where((grams > 0).all(axis=1) & (matches > 0).any(axis=1), score, 0.0)
