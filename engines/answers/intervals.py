"""Events with their start and end, paired by how far they overlap in time (GB/T 45288.4 C.1.2)."""

from collections.abc import Sequence
from typing import Any

from engines.answers.kind import Method, Tallies
from engines.answers.objects import paired, tallies_of
from engines.answers.shaped import has_field, prepare_classes, respelled, shaped_kind
from engines.datasets.items import Item
from engines.vision.geometry import BOXES
from engines.vision.matching import Pairing
from engines.vision.reading import timeline_from
from engines.vision.shapes import Event, Region, Timeline, as_shape


def _as_boxes(events: Sequence[Event]) -> list[Region]:
    """Boxes of one height overlap as their widths do."""
    return [Region(each.label, (each.start, 0, each.end - each.start, 1), each.score) for each in events]


def event_of(region: Region) -> Event:
    assert region.box
    return Event(region.box[0], region.box[0] + region.box[2], region.label, region.score)


def pairings(item: Item, answer: Any, method: Method) -> list[Pairing]:
    true = respelled(as_shape(item.reference, Timeline).events, method)
    return paired(_as_boxes(as_shape(answer, Timeline).events if answer else ()), _as_boxes(true), method, BOXES)


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    tallies = tallies_of(item, answer, method, pairings(item, answer, method))
    if item.reference["events"]:
        return tallies | {"miss": int(not tallies["tp"])}
    return tallies | {"false_alarm": int(tallies["fp"] > 0), "decided": int(answer is not None)}


KIND = shaped_kind(
    lambda text, item, method: Timeline(respelled(timeline_from(text).events, method)),
    tally,
    fits=has_field("events"),
    prepare=prepare_classes,
)
