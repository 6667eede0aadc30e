"""ROUGE-L (GB/T 45288.2 A.1.6, β = 1) and ROUGE-N: Chinese by character, other text by word."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from rapidfuzz.distance import LCSseq

from engines.metrics.ngrams import Tokens, clipped_matches
from engines.scripts import TextLanguage

UNSPACED = ("zh", "ja", "ko")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(ord(sign.lower() if sign.isalnum() else " ") for sign in map(chr, range(128))).ljust(256)


def _characters(text: str) -> str:
    return "".join(text.split())


def _words(text: str) -> list[str]:
    if text.isascii():  # several times faster than the pattern
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text.lower())


def _splitter(language: TextLanguage) -> Callable[[str], Tokens]:
    return _characters if language in UNSPACED else _words


def rouge_l(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[float]:
    """Each segment against its best reference."""
    split, scores = _splitter(language), []
    for output, group in zip(map(split, outputs), references, strict=True):
        best = 0.0
        for reference in map(split, group):
            if common := LCSseq.similarity(output, reference):
                best = max(best, 2 * common / (len(output) + len(reference)))
        scores.append(best)
    return scores


def rouge_n(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[list[float]]:
    """For each segment, against its best reference: the recall and the F-measure of ROUGE-1, then of ROUGE-2."""
    split = _splitter(language)
    pairs = [
        (output, split(text)) for output, group in zip(map(split, outputs), references, strict=True) for text in group
    ]
    matches = clipped_matches([pair[0] for pair in pairs], [pair[1:] for pair in pairs], 2).tolist()
    scores = (
        [
            2 * common / total if common else 0.0
            for order, common in enumerate(shared)
            for total in (2 * (len(reference) - order), len(output) + len(reference) - 2 * order)
        ]
        for (output, reference), shared in zip(pairs, matches, strict=True)
    )
    return [[*map(max, zip(*islice(scores, len(group)), strict=True))] for group in references]
