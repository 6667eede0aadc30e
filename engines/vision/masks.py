"""Masks as pixels and as runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from hotcoco import mask as runs
from numpy.typing import NDArray

from engines.vision.shapes import Box, Region, Rle, Size


def _ours(found: Any) -> Rle:
    counts = found["counts"]
    return Rle((found["size"][0], found["size"][1]), counts.decode() if isinstance(counts, bytes) else counts)


def _theirs(mask: Rle) -> dict[str, Any]:
    return {"size": list(mask.size), "counts": mask.counts}


def encode(pixels: NDArray[Any]) -> Rle:
    """From an array of height × width that is true inside the mask."""
    return _ours(runs.encode(np.asfortranarray(pixels != 0).view(np.uint8)))


def decode(mask: Rle) -> NDArray[np.bool_]:
    return np.asarray(runs.decode(_theirs(mask)), np.bool_)


def from_polygons(polygons: Sequence[Sequence[float]], size: Size) -> Rle:
    return _ours(runs.merge(runs.frPyObjects([list(map(float, each)) for each in polygons], size[1], size[0])))


def from_run_lengths(lengths: Sequence[int], size: Size) -> Rle:
    return _ours(runs.frPyObjects({"size": [size[1], size[0]], "counts": list(lengths)}, size[1], size[0]))


def from_box(box: Box, size: Size) -> Rle:
    left, top, width, height = box
    return from_polygons([[left, top, left, top + height, left + width, top + height, left + width, top]], size)


def area(mask: Rle) -> int:
    return int(runs.area(_theirs(mask)))


def bounds(mask: Rle) -> Box:
    left, top, width, height = map(float, runs.toBbox(_theirs(mask)))
    return left, top, width, height


def union(masks: Sequence[Rle]) -> Rle:
    return _ours(runs.merge([_theirs(mask) for mask in masks]))


def overlaps(found: Sequence[Rle], true: Sequence[Rle], crowd: Sequence[bool]) -> NDArray[np.float64]:
    """IoU of found × true. With a crowd, the share of the found mask that lies inside it."""
    table = runs.iou(list(map(_theirs, found)), list(map(_theirs, true)), list(crowd))
    return np.asarray(table, np.float64).reshape(len(found), len(true))


def regions_of(numbers: NDArray[Any], names: Mapping[int, str], ignored: int | None = None) -> tuple[Region, ...]:
    """A map of class numbers as a semantic mask."""
    numbers = np.asfortranarray(numbers)
    return tuple(
        Region(mask=encode(numbers == number), crowd=True)
        if number == ignored
        else Region(names[number], mask=encode(numbers == number))
        for number in np.flatnonzero(np.bincount(numbers.ravel("K"))).tolist()
    )
