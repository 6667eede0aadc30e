"""The clicks of a simulated user, who always corrects the worst error."""

import numpy as np

from engines.vision import masks
from engines.vision.coordinates import from_pixels
from engines.vision.shapes import Rle


def next_click(true: Rle, found: Rle | None, convention: str = "pixels") -> str:
    """At the point deepest inside what is missing, or what is too much. As JSON, it suits any language."""
    import cv2

    wanted = masks.decode(true)
    given = masks.decode(found) if found else np.zeros_like(wanted)
    lacking, extra = (
        cv2.distanceTransform(np.pad(np.ascontiguousarray(wrong, np.uint8), 1), cv2.DIST_L2, 0)[1:-1, 1:-1]
        for wrong in (wanted & ~given, given & ~wanted)
    )
    is_inside = lacking.max() >= extra.max()
    y, x = np.unravel_index((lacking if is_inside else extra).argmax(), wanted.shape)
    point = from_pixels(int(x), int(y), convention, true.size[::-1])
    return f'{{"click": {point}, "inside": {"true" if is_inside else "false"}}}'
