"""Boxes at any angle, each given by its four corners."""

from typing import Any

from engines.answers.kind import Method
from engines.answers.objects import pairings_of, tallies_of
from engines.answers.shaped import parse_scene, prepare_classes, shaped_kind
from engines.datasets.items import Item
from engines.vision.geometry import POLYGONS
from engines.vision.matching import Pairing


def pairings(item: Item, answer: Any, method: Method) -> list[Pairing]:
    return pairings_of(item, answer, method, POLYGONS)


KIND = shaped_kind(
    parse_scene("rotated_boxes"),
    lambda item, answer, method: tallies_of(item, answer, method, pairings(item, answer, method)),
    prepare=prepare_classes,
)
