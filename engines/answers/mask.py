"""A class for each pixel."""

from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.shaped import found_objects, parse_scene, prepare_classes, shaped_kind, spellings_of, true_scene
from engines.datasets.items import Item
from engines.vision.names import BACKGROUND
from engines.vision.pixels import NOTHING, background_of, compare_pixels, pixel_tallies


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    true, background = true_scene(item, method), background_of(method.classes)
    assert true.size
    compared = compare_pixels(None if answer is None else found_objects(answer), true.objects, true.size, background)
    cells, empty = compared.cells, (NOTHING, background or BACKGROUND)
    return pixel_tallies(compared) | {
        "confusion": [list(cell) for cell in cells],
        "tp": sum(count for truth, found, count in cells if truth == found and truth not in empty),
        "fp": sum(count for truth, found, count in cells if truth != found and found not in empty),
        "fn": sum(count for truth, found, count in cells if truth != found and truth not in empty),
        "foreign_classes": sorted({cell[1] for cell in cells} - spellings_of(method).classes - set(empty)),
    }


KIND = shaped_kind(parse_scene("mask"), tally, prepare=prepare_classes)
