"""Comparing two sets of masks pixel by pixel (GB/T 45288.4 C.1.2, C.1.9), on runs of pixels and not on the pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engines.vision.masks import run_ends
from engines.vision.matching import score_of
from engines.vision.names import BACKGROUND, name_key
from engines.vision.shapes import Region, Size

NOTHING = ""  # the class of a pixel that an output leaves out, where the data has no background
_UNNAMED = "object"
_BACKGROUND = 1  # its place among the classes, after NOTHING


class Compared(Struct, frozen=True):
    cells: list[tuple[str, str, int]]  # true class, found class, pixels
    overlaps: dict[str, list[int]]  # for each class, its pixels on both sides and on either


class _Canvas:
    """The picture cut into stretches, within each of which no mask begins or ends."""

    def __init__(self, edges: NDArray[np.int64], classes: int) -> None:
        self._edges = edges
        self.top = np.zeros(len(edges) - 1, np.int64)  # the class painted last
        self.has = np.zeros((classes, len(edges) - 1), np.bool_)

    def paint(self, ends: NDArray[np.int64], number: int) -> None:
        places = np.searchsorted(self._edges, ends)
        is_inside = np.repeat(np.arange(1, len(ends)) % 2 == 1, np.diff(places))
        inside = places[0] + np.flatnonzero(is_inside)
        self.top[inside], self.has[number, inside] = number, True

    def fill_background(self, where: NDArray[np.bool_]) -> None:
        self.top[where], self.has[_BACKGROUND, where] = _BACKGROUND, True


def compare_pixels(found: Sequence[Region] | None, true: Sequence[Region], size: Size, background: str) -> Compared:
    """Masks may overlap, as a cup does its table. IoU takes each class's masks by themselves, and a pixel is right
    if its most confident class is one of its true ones. With no answer, no pixel is right."""
    ranked = sorted((each for each in found or () if not each.crowd), key=score_of, reverse=True)[::-1]
    labels = (NOTHING, background or BACKGROUND, *(each.label or _UNNAMED for each in (*true, *ranked)))
    numbers = {name: number for number, name in enumerate(dict.fromkeys(labels))}
    true_layers, found_layers = (
        [(run_ends(each.mask), 0 if each.crowd else numbers[each.label or _UNNAMED]) for each in side if each.mask]
        for side in (sorted(true, key=lambda each: not each.crowd), ranked)
    )
    edges = np.unique(
        np.concatenate([[0, size[0] * size[1]], *(ends for ends, _number in (*true_layers, *found_layers))])
    )
    truth, output = _Canvas(edges, len(numbers)), _Canvas(edges, len(numbers))
    for canvas, layers in ((truth, true_layers), (output, found_layers)):
        for ends, number in layers:
            canvas.paint(ends, number)
    truth.fill_background(np.logical_not(truth.has.any(axis=0)))
    if found is not None and (background or truth.has[_BACKGROUND].any()):
        output.fill_background(output.top == 0)
    lengths, names = np.diff(edges) * (truth.top > 0), list(numbers)  # Ignored pixels have no length.
    is_right = truth.has[output.top, np.arange(len(lengths))] & (output.top > 0)
    counts = np.bincount(np.where(is_right, output.top, truth.top) * len(names) + output.top, lengths)
    cells = [
        (names[cell // len(names)], names[cell % len(names)], int(counts[cell])) for cell in np.flatnonzero(counts)
    ]
    sums = (
        [int(lengths[ours & theirs].sum()), int(lengths[ours | theirs].sum())]
        for ours, theirs in zip(output.has, truth.has, strict=True)
    )
    return Compared(cells, {name: pair for name, pair in zip(names, sums, strict=True) if name and pair[1]})


def background_of(classes: Sequence[str]) -> str:
    return next((name for name in classes if name_key(name) == BACKGROUND), "")


def pixel_tallies(compared: Compared, without: str = NOTHING) -> dict[str, Any]:
    """`without` is a class that has no IoU of its own. A picture whose every pixel is ignored has no accuracy."""
    right = sum(count for true, found, count in compared.cells if true == found)
    total = sum(cell[2] for cell in compared.cells)
    return {
        "right_pixels": right,
        "pixels": total,
        "pixel_share": right / total if total else 0.0,
        "has_pixels": int(total > 0),
        "class_overlaps": {name: pair for name, pair in compared.overlaps.items() if name != without},
    }
