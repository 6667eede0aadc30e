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
    if not polygons:
        return from_run_lengths([size[0] * size[1]], size)
    return _ours(runs.merge(runs.frPyObjects([list(map(float, each)) for each in polygons], size[1], size[0])))


def from_run_lengths(lengths: Sequence[int], size: Size) -> Rle:
    return _ours(runs.frPyObjects({"size": [size[1], size[0]], "counts": list(lengths)}, size[1], size[0]))


def from_box(box: Box, size: Size) -> Rle:
    (left, top), (right, bottom) = np.clip(np.reshape(box, (2, 2)).cumsum(axis=0), 0, size).tolist()
    return from_polygons([[left, top, left, bottom, right, bottom, right, top]], size)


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


def run_ends(mask: Rle) -> NDArray[np.int64]:
    """Where each run ends, counting down the columns. The first run is outside the mask, and they alternate."""
    codes = np.frombuffer((mask.counts or "0").encode(), np.uint8).astype(np.int64) - ord("0")
    # A length is written five bits to a character, lowest first; the sixth bit says that more follow.
    last = np.flatnonzero(codes & 32 == 0)
    first = np.concatenate([[0], last[:-1] + 1])
    shifts = 5 * (np.arange(len(codes)) - np.repeat(first, last - first + 1))
    lengths = np.add.reduceat((codes & 31) << shifts, first) - ((codes[last] & 16) << (shifts[last] + 1))
    # From the fourth on, each is stored as its difference from the one two before.
    lengths[1::2], lengths[2::2] = lengths[1::2].cumsum(), lengths[2::2].cumsum()
    ends: NDArray[np.int64] = lengths.cumsum()
    return ends


def is_sound(mask: Rle, size: Size | None) -> bool:
    """Whether its runs fit it, and it fits a picture of this size."""
    try:
        area(mask)
    except (ValueError, OverflowError):
        return False
    return mask.counts[-1:] < "P" and (not size or mask.size == size[::-1])
