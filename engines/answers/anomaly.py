"""Whether an item is anomalous, or has changed, and where."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engines.answers.decisions import bare_number, decision_tallies, verdict_in
from engines.answers.kind import Method, Tallies
from engines.answers.shaped import positions_in, shaped_kind, true_size
from engines.datasets.items import Item
from engines.vision import masks
from engines.vision.names import says_abnormal
from engines.vision.pixels import compare_pixels
from engines.vision.reading import anomaly_from
from engines.vision.shapes import Anomaly, Region, Size, as_shape

NAMES = ("normal", "anomalous")


def parse(text: str, item: Item, method: Method) -> Anomaly:
    if (score := bare_number(text)) is not None:
        found = Anomaly(score=score)
    elif (verdict := verdict_in(text, says_abnormal)) is not None:
        found = Anomaly(verdict)
    else:
        found = anomaly_from(positions_in(text, item, method), true_size(item), method.settings.option("box_format"))
    if found.anomalous is None and found.score is not None:
        return replace(found, anomalous=found.score >= method.settings.option("threshold"))
    return found


def _marked(regions: Sequence[Region], size: Size) -> list[Region]:
    return [Region(NAMES[1], mask=each.mask or masks.from_box(each.box or (0, 0, 0, 0), size)) for each in regions]


def _location(found: Anomaly, true: Anomaly) -> Tallies:
    """An anomaly that the labels do not locate cannot be scored for its place."""
    boxes = [each.box for each in (*found.objects, *true.objects) if each.box]
    if true.anomalous and not true.objects:
        return {}
    if not boxes:
        return {"class_overlaps": {}}
    extent = [min(int(max(box[axis] + box[axis + 2] for box in boxes)) + 1, 65_535) for axis in (0, 1)]
    size = true.size or found.size or (max(extent[0], 1), max(extent[1], 1))
    compared = compare_pixels(_marked(found.objects, size), _marked(true.objects, size), size, NAMES[0])
    overlaps = {name: pair for name, pair in compared.overlaps.items() if name == NAMES[1]}
    return {"class_overlaps": overlaps, **({"located": 1} if true.objects else {})}


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    true, found = as_shape(item.reference, Anomaly), as_shape(answer or {}, Anomaly)
    return decision_tallies(bool(true.anomalous), found.anomalous, found.score, NAMES) | _location(found, true)


KIND = shaped_kind(parse, tally)
