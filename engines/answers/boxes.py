"""Upright boxes with their classes, in an image or in the frames of a video."""

from collections.abc import Sequence
from typing import Any

from engines.answers.kind import Method
from engines.answers.objects import pairings_of, tallies_of
from engines.answers.shaped import has_field, parse_scene, prepare_classes, shaped_kind
from engines.datasets.items import DataSet, Item
from engines.standards.deviations import Deviation
from engines.vision.geometry import BOXES
from engines.vision.matching import Pairing


def pairings(item: Item, answer: Any, method: Method) -> list[Pairing]:
    return pairings_of(item, answer, method, BOXES)


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    method, deviations = prepare_classes(method, dataset, items)
    if "mean_precision" in method.task.metrics and (iou := method.settings.option("iou")) < 0.5:
        deviations.append(Deviation("low_iou", {"iou": f"{iou:g}"}, "GB/T 45288.4 7.5"))
    return method, deviations


KIND = shaped_kind(
    parse_scene("boxes"),
    lambda item, answer, method: tallies_of(item, answer, method, pairings(item, answer, method)),
    fits=has_field("objects"),
    prepare=prepare,
)
