"""A mask for each object, compared object by object and also pixel by pixel."""

from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.objects import paired, pairings_of, tallies_of
from engines.answers.shaped import found_objects, parse_scene, prepare_classes, shaped_kind, true_scene
from engines.datasets.items import Item
from engines.vision.geometry import MASKS
from engines.vision.matching import Pairing, score_of
from engines.vision.names import BACKGROUND
from engines.vision.pixels import compare_pixels, pixel_tallies


def pairings(item: Item, answer: Any, method: Method) -> list[Pairing]:
    return pairings_of(item, answer, method, MASKS)


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    true, found = true_scene(item, method), found_objects(answer)
    assert true.size
    confident = [each for each in found if score_of(each) >= method.settings.option("confidence")]
    compared = compare_pixels(None if answer is None else confident, true.objects, true.size, BACKGROUND)
    by_object = tallies_of(item, answer, method, paired(found, true.objects, method, MASKS))
    return by_object | pixel_tallies(compared, without=BACKGROUND)


KIND = shaped_kind(parse_scene("instances"), tally, prepare=prepare_classes)
