"""One object's mask, corrected click by click until it is good enough (GB/T 45288.4 A.1.4).

Outputs made elsewhere give all their masks at once, as {"turns": [scene, …]}.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engines.answers.kind import NO_ANSWER, Method, Reply, Tallies
from engines.answers.shaped import shaped_kind, true_size
from engines.answers.text import without_reasoning
from engines.datasets.items import Item
from engines.models.interface import Message, Response
from engines.vision import masks
from engines.vision.clicks import next_click
from engines.vision.coordinates import from_pixels, in_pixels
from engines.vision.reading import json_in, scene_from
from engines.vision.shapes import Region, Rle, Scene, as_shape, as_value

_GIVEN_CLICK = re.compile(r'"click": ?\[(\d{1,5}), ?(\d{1,5})\]')


def _whole(scene: Scene) -> Rle:
    assert scene.size
    return masks.union([masks.from_box((0, 0, 0, 0), scene.size), *(each.mask for each in scene.objects if each.mask)])


def _overlap(found: Rle, item: Item) -> float:
    return float(masks.overlaps([found], [_whole(as_shape(item.reference, Scene))], [False])[0, 0])


def _turns(texts: Sequence[str], item: Item, method: Method) -> list[Rle]:
    values = [in_pixels(json_in(text), method.settings.option("coordinates"), true_size(item)) for text in texts]
    turns = values[-1].get("turns", values) if isinstance(values[-1], dict) else values
    if not isinstance(turns, list) or not turns:
        raise ValueError
    return [_whole(scene_from(turn, "interactions", true_size(item))) for turn in turns]


def read(reply: Reply, item: Item, method: Method) -> Any:
    try:
        turns = _turns((*reply.earlier, reply.text), item, method)[: method.settings.option("max_interactions")]
    except ValueError:
        return NO_ANSWER
    return as_value(Scene((Region(mask=turns[-1]),), true_size(item))) | {"turns": [as_value(each) for each in turns]}


def _click(item: Item, found: Rle | None, method: Method) -> str:
    return next_click(_whole(as_shape(item.reference, Scene)), found, method.settings.option("coordinates"))


def prompt_fields(item: Item, method: Method) -> dict[str, str]:
    """Where no words say which object is meant, a click does. One that the data gives is in pixels."""
    if not method.templates:
        return {}
    convention, size = method.settings.option("coordinates"), true_size(item)
    text = _GIVEN_CLICK.sub(lambda at: f'"click": {from_pixels(int(at[1]), int(at[2]), convention, size)}', item.input)
    return {"input": text if text.strip() else _click(item, None, method)}


def follow_up(item: Item, method: Method, responses: Sequence[Response]) -> Message | None:
    text = without_reasoning(responses[-1].output or "")
    try:
        found = _turns([text], item, method)[-1]
    except ValueError:
        return None
    is_over = '"turns"' in text or len(responses) >= method.settings.option("max_interactions")
    if is_over or _overlap(found, item) >= method.settings.option("target_iou"):
        return None
    return Message("user", _click(item, found, method))


def tally(item: Item, answer: Any, method: Method) -> Tallies:
    """The IoU is that of the turn that reached the target, or else of the last."""
    overlaps = [_overlap(as_shape(turn, Rle), item) for turn in answer["turns"]] if answer else [0.0]
    reached = next((turn for turn, each in enumerate(overlaps, 1) if each >= method.settings.option("target_iou")), 0)
    return {
        "correct": int(reached > 0),
        "interactions": reached or method.settings.option("max_interactions"),
        "turns": len(overlaps),
        "overlap": overlaps[reached - 1],
        "overlapped": 1,
    }


KIND = replace(
    shaped_kind(lambda text, item, method: {}, tally, follow_up=follow_up, prompt_fields=prompt_fields), read=read
)
