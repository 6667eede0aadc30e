"""What is drawn over a picture, apart from how it is drawn."""

import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal

from msgspec import Struct

from engines.vision.shapes import Region, Rle, as_shape

Point = tuple[float, float]
# COCO's human skeleton, by the keypoints' places from 0.
_HUMAN_POINTS = 17
_BONES = ((15, 13, 11, 12, 14, 16), (9, 7, 5, 6, 8, 10), (5, 11), (6, 12), (5, 3, 1, 0, 2, 4, 6), (1, 2))
_SURE_KEYPOINT = 0.3
_COLOURS = (
    "#56b4e9",
    "#e69f00",
    "#00c08b",
    "#f0e442",
    "#cc79a7",
    "#ff6e3a",
    "#8c7bff",
    "#00e5f8",
    "#b5e655",
    "#ff9dc8",
    "#c49a6c",
)


class Mark(Struct, frozen=True, kw_only=True):
    side: Literal["true", "found"]
    caption: str
    outcome: str = ""  # tp, fp, fn or ignored, where objects are paired
    error: str = ""
    score: float | None = None
    frame: int = 0
    group: str = ""  # Marks of one class, or of one track, share a colour.
    outline: tuple[Point, ...] = ()
    bones: tuple[tuple[Point, Point], ...] = ()
    dots: tuple[Point, ...] = ()
    mask: Rle | None = None


def _outline(region: Region) -> tuple[Point, ...]:
    if region.corners:
        return tuple(zip(region.corners[::2], region.corners[1::2], strict=False))
    if not region.box:
        return ()
    left, top, width, height = region.box
    return (left, top), (left + width, top), (left + width, top + height), (left, top + height)


def mark_of(region: Region, side: Literal["true", "found"], outcome: str = "", error: str = "") -> Mark:
    triples = list(zip(*[iter(region.keypoints)] * 3, strict=False))
    # Some models write 0 for every keypoint's confidence.
    least = _SURE_KEYPOINT if side == "true" or any(region.keypoints[2::3]) else 0
    points = {number: (x, y) for number, (x, y, sureness) in enumerate(triples) if sureness >= least}
    pairs = [pair for chain in _BONES for pair in pairwise(chain)] if len(triples) == _HUMAN_POINTS else []
    track, score = f"#{region.track}" if region.track else "", "" if region.score is None else f"{region.score:.2f}"
    return Mark(
        side=side,
        caption=" ".join(filter(None, (region.label[:40], track, score))),
        outcome=outcome or ("ignored" if region.crowd else ""),
        error=error,
        score=region.score,
        frame=region.frame,
        group=track or region.label,
        outline=_outline(region),
        bones=tuple((points[one], points[other]) for one, other in pairs if one in points and other in points),
        dots=tuple(points.values()),
        mask=region.mask,
    )


def regions_in(value: Any) -> Iterable[Region]:
    """Of a reference or an answer of any kind."""
    return as_shape(value.get("objects", ()), list[Region]) if isinstance(value, dict) else ()


def found_marks(answer: Any) -> list[Mark]:
    return [mark_of(region, "found") for region in regions_in(answer)]


def colour_of(group: str) -> str:
    """The same in every picture. Tracks are numbered in turn, so they take the colours in turn."""
    is_track = group.startswith("#") and group[1:].isdecimal()
    return _COLOURS[(int(group[1:]) if is_track else zlib.crc32(group.encode())) % len(_COLOURS)]
