"""A camera's path through one sequence."""

from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.shaped import shaped_kind
from engines.datasets.items import Item
from engines.vision.reading import trajectory_from
from engines.vision.shapes import Trajectory, as_shape
from engines.vision.trajectories import Aligned, align


def aligned(item: Item, answer: Any, method: Method) -> Aligned | None:
    if answer is None:
        return None
    return align(
        as_shape(answer, Trajectory), as_shape(item.reference, Trajectory), method.settings.option("alignment")
    )


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    estimated = {"estimated_poses": len(answer["positions"]) if answer else 0}
    if not (pair := aligned(item, answer, method)):
        return {"aligned": 0, "poses": 0, **estimated}
    squared = float(((pair.found - pair.true) ** 2).sum())
    return {"aligned": 1, "poses": len(pair.true), "squared_distance": squared, "span": pair.span, **estimated}


KIND = shaped_kind(lambda text, item, method: trajectory_from(text), tally)
