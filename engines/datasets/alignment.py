"""Lining up two spellings of one text."""

from rapidfuzz.distance import Indel


def similarity(text: str, other: str) -> float:
    return Indel.normalized_similarity(text, other)


def aligned_places(text: str, other: str) -> list[int]:
    """For each character of `text`, its place in `other`. One that is not there gets a negative place of its own."""
    places = list(range(-len(text), 0))
    for block in Indel.editops(text, other).as_matching_blocks():
        places[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    return places
