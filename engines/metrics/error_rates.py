"""Character and word error rates: (S + D + I) / N, pooled over the segments, so they can exceed 1."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from engines.metrics.rouge import LETTER
from engines.scripts import TextLanguage

# Punctuation goes, except where it is part of a word or a number: don't, 3.5, 8:30, 5%.
_WORD = re.compile(rf"(?:{LETTER}|(?<=[a-z])'(?=[a-z])|(?<=\d)[.:](?=\d)|(?<=\d)%)+")


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


def _errors(
    outputs: Sequence[str], references: Sequence[Sequence[str]], units: Callable[[str], Sequence[str]]
) -> list[list[int]]:
    """For each segment: the edits to its nearest reference, and that reference's length."""
    return [
        min([Levenshtein.distance(output, reference), len(reference)] for reference in map(units, group))
        for output, group in zip(map(units, outputs), references, strict=True)
    ]


def characters(outputs: Sequence[str], references: Sequence[Sequence[str]], _language: TextLanguage) -> list[list[int]]:
    return _errors(outputs, references, lambda text: "".join(_words(text)))


def raw_characters(
    outputs: Sequence[str], references: Sequence[Sequence[str]], _language: TextLanguage
) -> list[list[int]]:
    return _errors(outputs, references, str.strip)


def words(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[list[int]]:
    """Nothing for a language that is written without spaces."""
    return [] if language in ("zh", "ja") else _errors(outputs, references, _words)


def raw_words(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[list[int]]:
    return [] if language in ("zh", "ja") else _errors(outputs, references, str.split)
