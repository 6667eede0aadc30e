"""Comparing two pictures pixel by pixel (GB/T 45288.4 C.1.2, C.1.9), on runs of pixels and not on the pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.vision.masks import run_ends
from engines.vision.matching import score_of
from engines.vision.names import BACKGROUND, name_key
from engines.vision.shapes import Region, Size

NOTHING = ""  # the class of a pixel that an output leaves out, where the data has no background
Cell = tuple[str, str, int]  # true class, found class, pixels


def _painted(edges: NDArray[np.int64], layers: Sequence[tuple[NDArray[np.int64], int]], blank: int) -> NDArray[np.int64]:
    """The class of the stretch that begins at each edge. Later layers cover earlier ones."""
    classes = np.full(len(edges) - 1, blank)
    for ends, number in layers:
        places = np.searchsorted(edges, ends)
        is_inside = np.repeat(np.arange(1, len(ends)) % 2 == 1, np.diff(places))
        classes[places[0] : places[-1]][is_inside] = number
    return classes


def pixel_confusion(found: Sequence[Region] | None, true: Sequence[Region], size: Size, background: str) -> list[Cell]:
    """Where found masks overlap, the most confident has the pixel. With no answer, no pixel is right."""
    counted, ignored = [each for each in true if not each.crowd], [each for each in true if each.crowd]
    ranked = sorted((each for each in found or () if not each.crowd), key=score_of, reverse=True)[::-1]
    labels = (each.label for each in (*counted, *ranked))
    names = list(dict.fromkeys((NOTHING, background or BACKGROUND, *labels)))
    truth, output = (
        [(run_ends(each.mask), -1 if each.crowd else names.index(each.label)) for each in side if each.mask]
        for side in ((*ignored, *counted), ranked)
    )
    edges = np.unique(np.concatenate([[0, size[0] * size[1]], *(ends for ends, _number in (*truth, *output))]))
    true_classes = _painted(edges, truth, 1)
    has_background = found is not None and (bool(background) or (true_classes == 1).any())
    cells = true_classes * len(names) + _painted(edges, output, int(has_background))
    counts = np.bincount(cells[true_classes >= 0], np.diff(edges)[true_classes >= 0])
    return [(names[cell // len(names)], names[cell % len(names)], int(counts[cell])) for cell in np.flatnonzero(counts)]


def background_of(classes: Sequence[str]) -> str:
    return next((name for name in classes if name_key(name) == BACKGROUND), "")


def class_overlaps(cells: Sequence[Cell], without: str = NOTHING) -> dict[str, list[int]]:
    """For each class, its pixels in both pictures and in either."""
    overlaps: dict[str, list[int]] = {}
    for true, found, count in cells:
        for name in dict.fromkeys((true, found)):
            if name not in (NOTHING, without):
                both, either = overlaps.get(name, (0, 0))
                overlaps[name] = [both + count * (true == found), either + count]
    return overlaps


def pixel_tallies(cells: Sequence[Cell], without: str = NOTHING) -> dict[str, Any]:
    """`without` is a class that has no IoU of its own. A picture whose every pixel is ignored has no accuracy."""
    right, total = sum(count for true, found, count in cells if true == found), sum(cell[2] for cell in cells)
    return {
        "right_pixels": right,
        "pixels": total,
        "pixel_share": right / total if total else 0.0,
        "has_pixels": int(total > 0),
        "class_overlaps": class_overlaps(cells, without),
    }
