"""Finished tests on shared items, from outputs that a test spells out."""

from app.testing.outcomes import standing_of
from tests.support.panels import imported_test
from tests.support.scenes import InProcess

SUMS = [
    {"input": f"What is {n} + 100?", "reference": n + 100, "ability": "ab"[n >= 150], "难度": "易难"[n % 2]}
    for n in range(200)
]
ALPHA, BETA = {*range(160)}, {*range(150), 160}  # Both are right on 150, only alpha on 10, only beta on 1.


def scored(workspace, name, items, *runs, task="maths"):
    return standing_of(workspace, imported_test(workspace, InProcess(), name, items, *runs, task=task))


def summed(workspace, name, *rights, items=SUMS):
    """Each run is the set of items that it gets right."""
    runs = ([f"Answer: {n + 100 if n in right else -1}" for n in range(len(items))] for right in rights)
    return scored(workspace, name, items, *runs)
