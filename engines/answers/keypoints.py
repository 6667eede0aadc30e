"""The keypoints of each person or object (GB/T 45288.4 C.1.8)."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from engines.answers.kind import Method, Tallies
from engines.answers.objects import pairings_of, tallies_of
from engines.answers.shaped import parse_scene, prepare_classes, shaped_kind
from engines.datasets.items import DataSet, Item
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation
from engines.vision.geometry import HUMAN_SIGMAS, box_area, similarities, skeletons, stated_areas
from engines.vision.matching import OWN, Pairing, score_of
from engines.vision.shapes import Scene

_parse_scene = parse_scene("keypoints")


def _sigmas(method: Method) -> Sequence[float]:
    return [float(each) for each in re.findall(r"[\d.]+(?:e-\d+)?", method.settings.option("sigmas"))] or HUMAN_SIGMAS


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    counts = {len(each["keypoints"]) // 3 for item in items for each in item.reference["objects"]} or {17}
    try:
        sigmas = _sigmas(method)
    except ValueError:
        sigmas = [0]
    if len(counts) > 1 or len(sigmas) not in (1, *counts) or min(sigmas) <= 0:
        message = _(
            "{path}: its objects have {count} keypoints. All need the same number, and the setting sigmas a positive "
            "constant for each, or one for all.",
            path=dataset.source,
            count=", ".join(map(str, sorted(counts))),
        )
        raise InputError(message)
    if len(sigmas) == 1:
        options = method.settings.options | {"sigmas": ",".join([str(sigmas[0])] * min(counts))}
        method = replace(method, settings=replace(method.settings, options=options))
    return prepare_classes(method, dataset, items)


def parse(text: str, item: Item, method: Method) -> Scene:
    scene, count = _parse_scene(text, item, method), len(_sigmas(method))
    if any(len(each.keypoints) != 3 * count for each in scene.objects):
        raise ValueError
    return scene


def pairings(item: Item, answer: Any, method: Method) -> list[Pairing]:
    return pairings_of(item, answer, method, skeletons(_sigmas(method)))


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    frames, sums = pairings(item, answer, method), {"oks": 0.0, "oks_coco": 0.0, "posed": 0}
    for frame in frames:
        true = [each for each, rules in zip(frame.true, frame.counted, strict=True) if rules & OWN]
        found = [each for each in frame.found if score_of(each) >= method.settings.option("confidence")]
        is_alike = np.array([[one.label == other.label for other in true] for one in found]).reshape(
            len(found), len(true)
        )
        by_box = [box_area(each) for each in true]
        for name, areas in (("oks", by_box), ("oks_coco", stated_areas(true, by_box))):
            sums[name] += float((similarities(found, true, _sigmas(method), areas) * is_alike).max(0, initial=0).sum())
        sums["posed"] += len(true)
    return tallies_of(item, answer, method, frames) | sums


KIND = shaped_kind(parse, tally, prepare=prepare)
