"""What the kinds share whose answers are objects to be paired with true ones."""

from collections.abc import Sequence
from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.shaped import found_objects, spellings_of, true_scene
from engines.datasets.items import Item
from engines.vision.coordinates import is_fraction
from engines.vision.geometry import Geometry
from engines.vision.matching import Pairing, pair_by_frame
from engines.vision.object_tallies import object_tallies
from engines.vision.shapes import Region


def paired(found: Sequence[Region], true: Sequence[Region], method: Method, geometry: Geometry) -> list[Pairing]:
    threshold = method.settings.option("iou") + (1e-9 if method.task.standard.matches_above else 0)
    return pair_by_frame(found, true, geometry, threshold, method.settings.option("confidence"))


def pairings_of(item: Item, answer: Any, method: Method, geometry: Geometry) -> list[Pairing]:
    return paired(found_objects(answer), true_scene(item, method).objects, method, geometry)


def tallies_of(item: Item, answer: Any, method: Method, pairings: Sequence[Pairing]) -> Tallies:
    """No answer is wrong, even where there was nothing to find."""
    tallies = object_tallies(item.id, pairings, spellings_of(method).classes)
    boxes = [each["box"] for each in answer.get("objects", ()) if "box" in each] if answer and not tallies["tp"] else []
    if boxes and all(map(is_fraction, boxes)):
        tallies["fractional"] = 1
    return tallies | {"correct": 0} if answer is None else tallies
