"""How far each found object overlaps each true one (GB/T 45288.4 C.1.2, C.1.8). Tables are found × true."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hotcoco import mask as runs

from engines.metrics.metric import Array
from engines.vision import masks
from engines.vision.shapes import Box, Region

# COCO's constants for the 17 points of a person
HUMAN_SIGMAS = tuple(sigma / 1000 for sigma in (26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89))


@dataclass(frozen=True)
class Geometry:
    overlaps: Callable[[Sequence[Region], Sequence[Region]], Array]
    areas: Callable[[Sequence[Region]], list[float]]
    most_found: int = 100  # COCO's AP counts only this many of an image's objects of one class


def box_around(xs: Sequence[float], ys: Sequence[float]) -> Box:
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def box_overlaps(found: Any, true: Any, crowd: Sequence[bool]) -> Array:
    table = runs.bbox_iou(np.asarray(found, np.float64), np.asarray(true, np.float64), list(crowd))
    return np.asarray(table, np.float64)


def _boxes(found: Sequence[Region], true: Sequence[Region]) -> Array:
    return box_overlaps([each.box for each in found], [each.box for each in true], [each.crowd for each in true])


def masks_of(regions: Sequence[Region]) -> list[Any]:
    return [region.mask for region in regions]


def polygons_of(regions: Sequence[Region]) -> Any:
    """Corners that were listed out of turn make sides that cross; their hull is the box that was meant."""
    import shapely

    polygons = shapely.polygons(np.array([region.corners for region in regions], np.float64).reshape(-1, 4, 2))
    return np.where(shapely.is_valid(polygons), polygons, shapely.convex_hull(polygons))


def _polygon_areas(regions: Sequence[Region]) -> list[float]:
    import shapely

    return list(shapely.area(polygons_of(regions)).tolist())


def _polygons(found: Sequence[Region], true: Sequence[Region]) -> Array:
    import shapely

    ours, theirs, table = polygons_of(found), polygons_of(true), np.zeros((len(found), len(true)))
    rows, columns = shapely.STRtree(theirs).query(ours)
    common = shapely.area(shapely.intersection(ours[rows], theirs[columns]))
    union = shapely.area(ours[rows]) + shapely.area(theirs[columns]) - common
    table[rows, columns] = np.minimum(common / np.maximum(union, np.finfo(float).tiny), 1)
    return table


def similarities(
    found: Sequence[Region], true: Sequence[Region], sigmas: Sequence[float], areas: Sequence[float]
) -> Array:
    """OKS. A true object with no labelled point is compared by the distance from its surroundings, as COCO does."""
    points = np.array([each.keypoints for each in found]).reshape(len(found), len(sigmas), 3)[:, :, :2]
    table = np.empty((len(found), len(true)))
    for column, (truth, area) in enumerate(zip(true, areas, strict=True)):
        marked = np.reshape(truth.keypoints, (-1, 3))
        labelled = marked[:, 2] > 0
        if labelled.any():
            offsets = points - marked[:, :2]
        else:
            corner, sides = np.reshape(truth.box or (0, 0, 0, 0), (2, 2))
            offsets, labelled = points - np.clip(points, corner - sides, corner + 2 * sides), ~labelled
        errors = (offsets**2).sum(axis=2) / (2 * np.asarray(sigmas)) ** 2 / (area + np.spacing(1)) / 2
        table[:, column] = np.exp(-errors[:, labelled]).mean(axis=1)
    return table


def box_area(region: Region) -> float:
    return region.box[2] * region.box[3] if region.box else 0.0


def stated_areas(true: Sequence[Region], areas: Sequence[float]) -> list[float]:
    return [area if each.area is None else each.area for each, area in zip(true, areas, strict=True)]


def skeletons(sigmas: Sequence[float]) -> Geometry:
    def areas(regions: Sequence[Region]) -> list[float]:
        return [box_area(region) for region in regions]

    return Geometry(lambda found, true: similarities(found, true, sigmas, stated_areas(true, areas(true))), areas, 20)


BOXES = Geometry(_boxes, lambda regions: [box_area(region) for region in regions])
POLYGONS = Geometry(_polygons, _polygon_areas)
MASKS = Geometry(
    lambda found, true: masks.overlaps(masks_of(found), masks_of(true), [each.crowd for each in true]),
    lambda regions: [masks.area(mask) for mask in masks_of(regions)],
)
