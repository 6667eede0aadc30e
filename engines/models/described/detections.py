"""From a detector's outputs to the objects in a picture."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from engines.i18n import _
from engines.models.described.description import Detections, Detr, Heatmaps, Listed, Yolo
from engines.models.described.preprocessing import Array, Placement
from engines.models.described.tensors import Mismatch, class_numbers, shaped, sigmoid, softmax
from engines.vision import masks
from engines.vision.shapes import Region, Rle

_MOST_CANDIDATES = 30_000  # Suppression takes time in the square of their number.
_MOST_DETR_COORDINATE = 2  # Its boxes are fractions of the input.


def _rounded(values: Array) -> tuple[float, ...]:
    return tuple(values.astype(np.float64).round(3).ravel().tolist())


def _corners(centred: Array) -> Array:
    """From centre, width and height to left, top, right and bottom."""
    return np.hstack([centred[:, :2] - centred[:, 2:4] / 2, centred[:, :2] + centred[:, 2:4] / 2])


def _best(scores: Array, style: Detections, most: int | None = None) -> Array:
    if scores.size and not -1e-3 <= scores.min() <= scores.max() <= 1 + 1e-3:
        raise Mismatch(_("its scores are not between 0 and 1"))
    kept = np.flatnonzero(scores >= style.min_score)
    return kept[np.argsort(-scores[kept], kind="stable")[: most or style.max_objects]]


def _regions(corners: Array, scores: Array, classes: Array, style: Detections) -> list[Region]:
    boxes = np.hstack([corners[:, :2], (corners[:, 2:] - corners[:, :2]).clip(0)]).round(3).tolist()
    rows = zip(class_numbers(classes, style.names).tolist(), boxes, scores.tolist(), strict=True)
    return [Region(style.names[number], tuple(box), round(score, 7)) for number, box, score in rows]


def _inside(corners: Array, place: Placement) -> Array:
    return place.to_picture(corners).clip(0, place.picture * 2)


def _mask(values: Array, threshold: float, corners: Array, place: Placement) -> Rle:
    """Where a map over the input is above the threshold, within a box of the picture."""
    left, top, right, bottom = np.ceil(corners - 0.5).astype(int).tolist()
    pixels = np.zeros(place.picture[::-1], np.bool_, order="F")
    if right > left and bottom > top:
        pixels[top:bottom, left:right] = place.map_to_picture(values, (left, top, right, bottom)) > threshold
    return masks.encode(pixels)


def read_detr(outputs: Sequence[Array], style: Detr, place: Placement) -> list[Region]:
    """Boxes are neither suppressed nor clipped, as in the publisher's pipeline."""
    is_softmax = style.scores == "softmax"
    logits = shaped(outputs, 0, None, len(style.names) + is_softmax)  # Softmax has a last class for "no object".
    boxes = shaped(outputs, 1, len(logits), 4)
    if boxes.size and abs(boxes).max() > _MOST_DETR_COORDINATE:
        raise Mismatch(_("its boxes are not fractions of the input"))
    if is_softmax:
        table = softmax(logits)[:, :-1]
        queries = _best(table.max(1), style)
        classes = table[queries].argmax(1)
    else:
        table = sigmoid(logits)
        queries, classes = np.divmod(_best(table.ravel(), style), len(style.names))
    corners = place.to_picture(_corners(boxes[queries].astype(np.float64)) * (place.input * 2))
    return _regions(corners, table[queries, classes], classes, style)


def read_listed(outputs: Sequence[Array], style: Listed, place: Placement) -> list[Region]:
    """Boxes, class numbers, scores and perhaps masks, in torchvision's order."""
    boxes = shaped(outputs, 0, None, 4)
    classes, scores = shaped(outputs, 1, len(boxes)), shaped(outputs, 2, len(boxes))
    kept = _best(scores, style)
    corners = _inside(boxes[kept], place)
    regions = _regions(corners, scores[kept], classes[kept], style)
    if not style.masks:
        return regions
    maps = shaped(outputs, 3, len(boxes), 1, None, None)[kept, 0]
    rows = zip(regions, maps, corners, strict=True)
    return [replace(region, mask=_mask(values, 0.5, box, place)) for region, values, box in rows]


def _unsuppressed(boxes: Array, angles: Array | None, scores: Array, classes: Array, style: Yolo) -> Array:
    """Within each class, a box gives way to a surer one that overlaps it."""
    import cv2

    candidates = _best(scores, style, _MOST_CANDIDATES)
    kept: list[int] = []
    for number in np.unique(classes[candidates]):
        among = candidates[classes[candidates] == number]
        ranks = list(range(len(among), 0, -1))  # in place of scores, which OpenCV would filter again
        if angles is None:
            rectangles = np.hstack([_corners(boxes[among])[:, :2], boxes[among, 2:]]).astype(np.float64)
            found = cv2.dnn.NMSBoxes(rectangles.tolist(), ranks, 0, style.nms_iou)
        else:
            rows = zip(boxes[among].tolist(), np.degrees(angles[among]).tolist(), strict=True)
            turned = [(tuple(box[:2]), tuple(box[2:]), angle) for box, angle in rows]
            found = cv2.dnn.NMSBoxesRotated(turned, ranks, 0, style.nms_iou)
        kept += among[np.array(found, int)].tolist()
    return np.array(kept, int)[_best(scores[kept], style)]


def _rotated_corners(boxes: Array, angles: Array) -> Array:
    offsets = boxes[:, 2:3] * np.array([-1, 1, 1, -1]) / 2 + 1j * boxes[:, 3:4] * np.array([-1, -1, 1, 1]) / 2
    points = (boxes[:, :1] + 1j * boxes[:, 1:2]) + offsets * np.exp(1j * angles.astype(np.float64))[:, None]
    return np.stack([points.real, points.imag], -1).reshape(len(boxes), 8)


def _yolo_rows(outputs: Sequence[Array], style: Yolo, extras: int) -> tuple[Array, Array, Array, Array]:
    """Centred boxes, scores, class numbers, and the further columns of the head."""
    count = len(style.names)
    if style.rows == "final":
        rows = shaped(outputs, 0, None, 6 + extras)
        sized = np.hstack([(rows[:, :2] + rows[:, 2:4]) / 2, rows[:, 2:4] - rows[:, :2]])
        return rows[:, :4] if style.head == "rotated_boxes" else sized, rows[:, 4], rows[:, 5], rows[:, 6:]
    if style.rows == "objectness":
        rows = shaped(outputs, 0, None, 5 + count + extras)
        table = rows[:, 5 : 5 + count] * rows[:, 4:5]
    else:
        rows = shaped(outputs, 0, 4 + count + extras, None).T
        table = rows[:, 4 : 4 + count]
    return rows[:, :4], table.max(1), table.argmax(1), rows[:, rows.shape[1] - extras :]


def read_yolo(outputs: Sequence[Array], style: Yolo, place: Placement) -> list[Region]:
    prototypes = shaped(outputs, 1, None, None, None) if style.head == "instances" else np.empty(0)
    widths = {"boxes": 0, "rotated_boxes": 1, "instances": len(prototypes), "keypoints": int(np.prod(style.keypoints))}
    boxes, scores, classes, extras = _yolo_rows(outputs, style, widths[style.head])
    angles = extras[:, 0] if style.head == "rotated_boxes" else None
    kept = _best(scores, style) if style.rows == "final" else _unsuppressed(boxes, angles, scores, classes, style)
    corners = _inside(_corners(boxes[kept]), place)
    regions = _regions(corners, scores[kept], classes[kept], style)
    if angles is not None:
        outlines = place.to_picture(_rotated_corners(boxes[kept], angles[kept]))
        return [replace(each, box=None, corners=_rounded(row)) for each, row in zip(regions, outlines, strict=True)]
    if style.head == "instances":
        return [
            replace(each, mask=_mask(np.tensordot(weights, prototypes, 1), 0, box, place))
            for each, weights, box in zip(regions, extras[kept], corners, strict=True)
        ]
    if style.head == "keypoints":
        points = extras[kept].reshape(len(kept), *style.keypoints)
        sureness = points[..., 2:] if style.keypoints[1] == 3 else np.ones_like(points[..., :1])
        poses = np.concatenate([place.to_picture(points[..., :2]), sureness], -1)
        return [replace(each, keypoints=_rounded(pose)) for each, pose in zip(regions, poses, strict=True)]
    return regions


def read_heatmaps(outputs: Sequence[Array], style: Heatmaps, place: Placement) -> list[Region]:
    """One subject, with each keypoint at the centre of its map's highest cell."""
    maps = shaped(outputs, 0, None, None, None)
    flat = maps.reshape(len(maps), -1)
    cells = np.column_stack(np.unravel_index(flat.argmax(1), maps.shape[1:])[::-1])
    points = place.to_picture((cells + 0.5) * np.divide(place.input, maps.shape[:0:-1]))
    pose = _rounded(np.column_stack([points, flat.max(1)]))
    return [Region(style.names[0], score=round(float(flat.max(1).mean()), 7), keypoints=pose)]
