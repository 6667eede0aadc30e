"""ROUGE-L (GB/T 45288.2 A.1.6) with β = 1: Chinese by character, other text by word."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from engines.scripts import TextLanguage


def units(text: str, language: TextLanguage) -> Sequence[str]:
    if language in ("zh", "ja", "ko"):
        return "".join(text.split())
    return re.findall(r"[^\W_]+", text.lower())


def _f_measure(output: Sequence[str], reference: Sequence[str]) -> float:
    common = LCSseq.similarity(output, reference)
    return 2 * common / (len(output) + len(reference)) if common else 0.0


def rouge_l(outputs: Sequence[str], references: Sequence[Sequence[str]], language: TextLanguage) -> list[float]:
    """Each segment against its best reference."""
    return [
        max(_f_measure(units(output, language), units(reference, language)) for reference in group)
        for output, group in zip(outputs, references, strict=True)
    ]
