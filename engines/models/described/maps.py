"""From maps over the input to semantic masks and anomalies."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from engines.models.described.description import AnomalyMap, Segments
from engines.models.described.preprocessing import Array, Placement
from engines.models.described.tensors import class_numbers, shaped
from engines.vision import masks
from engines.vision.shapes import Anomaly, Region

_HEAT_SIDE = 128
_MOST_PATCHES = 50


def _class_map(outputs: Sequence[Array], style: Segments, place: Placement) -> Array:
    if style.threshold is not None:
        return class_numbers(place.map_to_picture(shaped(outputs, 0, None, None)) > style.threshold, style.names)
    if outputs[0].dtype.kind in "iu":
        return class_numbers(place.map_to_picture(shaped(outputs, 0, None, None), smooth=False), style.names)
    # Scores are resampled before the best is taken, and a class at a time, so that many classes take no more memory.
    highest = np.full(place.picture[::-1], -np.inf, np.float32)
    best = np.zeros(highest.shape, np.int32)
    for number, scores in enumerate(shaped(outputs, 0, len(style.names), None, None)):
        resampled = place.map_to_picture(scores)
        best[resampled > highest] = number
        np.maximum(highest, resampled, out=highest)
    return best


def read_segments(outputs: Sequence[Array], style: Segments, place: Placement) -> list[Region]:
    return list(masks.regions_of(_class_map(outputs, style, place), dict(enumerate(style.names))))


def _heat(values: Array, threshold: float) -> str:
    """Mid-grey is the threshold, so that pictures can be compared."""
    low = min(float(values.min()), 0, threshold - 1e-6)
    picture = Image.fromarray(((values - low) / (threshold - low) * 127.5).clip(0, 255).astype(np.uint8))
    picture.thumbnail((_HEAT_SIDE, _HEAT_SIDE))
    picture.save(encoded := io.BytesIO(), "PNG")
    return base64.b64encode(encoded.getvalue()).decode()


def _patches(pixels: Array) -> tuple[Region, ...]:
    """Each connected patch is one anomaly. Past the limit the rest are kept together."""
    import cv2

    count, numbers = cv2.connectedComponents(pixels.view(np.uint8))
    numbers = np.minimum(numbers, _MOST_PATCHES)
    return tuple(Region(mask=masks.encode(numbers == each)) for each in range(1, min(count, _MOST_PATCHES + 1)))


def read_anomaly(outputs: Sequence[Array], style: AnomalyMap, place: Placement) -> Anomaly:
    """The picture's score is the second tensor if one is named, else the map's peak within the picture."""
    values = place.map_to_picture(shaped(outputs, 0, None, None))
    score = float(shaped(outputs, 1) if len(style.tensors) > 1 else values.max())
    threshold = style.threshold if style.pixel_threshold is None else style.pixel_threshold
    is_anomalous = score > style.threshold
    patches = _patches(values > threshold) if is_anomalous else ()
    return Anomaly(is_anomalous, score, patches, place.picture, _heat(values, threshold))
