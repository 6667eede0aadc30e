"""Rubrics: what each score from 1 to 5 means. People and model judges use the same ones."""

from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from engines.i18n import Bilingual
from resources import merged_tables

SCORES = (1, 2, 3, 4, 5)

Name = Annotated[str, Meta(pattern=r"^[a-z0-9_.-]{1,40}$")]


class Scale(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One indicator. 5 is always the best."""

    id: Name
    name: Bilingual
    question: Bilingual
    levels: Annotated[tuple[Bilingual, ...], Meta(min_length=5, max_length=5)]  # from 1 to 5
    metric: str = ""  # the figure that it gives a test; without one it appears only in the panel's analysis
    optional: bool = False  # "not applicable" is an answer
    across_runs: bool = False  # It is asked of an item's runs, shown together.


class Rubric(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Bilingual
    version: int
    scales: Annotated[tuple[Scale, ...], Meta(min_length=1, max_length=12)]  # in the order asked; the overall one first
    per_turn: bool = False  # Each reply of a dialogue is rated (GB/T 45288.4 C.2.2).


@cache
def bundled_rubrics() -> dict[str, Rubric]:
    """By the name that task rows give."""
    return merged_tables("rubrics", Rubric)
