"""Boxes in the frames of a video, each with the number of the object that it follows."""

from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.shaped import found_objects, parse_scene, prepare_classes, shaped_kind, true_scene
from engines.datasets.items import Item
from engines.vision.tracking import track, track_tallies


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    threshold = method.settings.option("iou")
    return track_tallies(track(found_objects(answer), true_scene(item, method).objects, threshold), threshold)


KIND = shaped_kind(parse_scene("tracks"), tally, prepare=prepare_classes)
