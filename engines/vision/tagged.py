"""Boxes that vision-language models write between tags, in place of JSON."""

import re
from typing import Any

_LABEL = r"(?:<ref>|<\|ref\|>|<\|object_ref_start\|>)([^<>]{0,200})<"
_BOXES = r"(?:<box>|<\|det\|>|<\|box_start\|>|<\|begin_of_box\|>)([\d\s.,()\[\]-]{1,20000})<"
_PART = re.compile(f"{_LABEL}|{_BOXES}")


def tagged_boxes(text: str) -> list[dict[str, Any]]:
    """Each is two corners, and takes the label before it. Raises ValueError for numbers that make no boxes."""
    entries, label = [], ""
    for named, boxes in _PART.findall(text):
        label = label if boxes else named.strip()
        numbers = [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", boxes)]
        if len(numbers) % 4:
            raise ValueError
        entries += [{"label": label, "bbox_2d": numbers[start : start + 4]} for start in range(0, len(numbers), 4)]
    return entries
