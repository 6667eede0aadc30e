"""A picture as a model's input, and the way back from the input to the picture.

Resizing is Pillow's unless the description says otherwise: another resampler changes answers.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engines.datasets.media import check_pixel_count
from engines.models.described.description import ClipInput, ImageInput

Array = NDArray[Any]


@dataclass(frozen=True)
class Placement:
    """Where the picture lies in the input: input = picture × scale + offset. Pairs are x and y."""

    picture: tuple[int, int]
    input: tuple[int, int]
    scale: tuple[float, float]
    offset: tuple[int, int]

    def to_picture(self, points: Array) -> Array:
        """The last axis holds x, y pairs in the input's pixels."""
        pairs = points.astype(np.float64).reshape(*points.shape[:-1], points.shape[-1] // 2, 2)
        return np.asarray((pairs - self.offset) / self.scale).reshape(points.shape)

    def map_to_picture(
        self, values: Array, window: tuple[int, int, int, int] | None = None, *, smooth: bool = True
    ) -> Array:
        """A map over the input, resampled to the picture or to its `window`: left, top, right, bottom."""
        import cv2

        left, top, right, bottom = window or (0, 0, *self.picture)
        cells = np.divide(values.shape[::-1], self.input)
        steps = cells * self.scale
        starts = (np.add((left, top), 0.5) * self.scale + self.offset) * cells - 0.5  # centres of pixels
        resampled: Array = cv2.warpAffine(
            np.ascontiguousarray(values, np.float32),
            np.column_stack([np.diag(steps), starts]),
            (right - left, bottom - top),
            flags=(cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST) | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return resampled


def sides(size: int | tuple[int, int] | None) -> tuple[int, int]:
    assert size
    return (size, size) if isinstance(size, int) else size


def _resized_size(size: tuple[int, int], steps: ImageInput) -> tuple[int, int]:
    if steps.resize == "none":
        return size
    width, height = sides(steps.size)
    if steps.resize == "stretch":
        return width, height
    if steps.resize == "letterbox":
        scale = min(width / size[0], height / size[1])
        return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    shorter = float(width)
    if steps.longer_side and max(size) / min(size) * shorter > steps.longer_side:
        shorter = steps.longer_side * min(size) / max(size)
    if round(shorter) == min(size):
        return size
    pair = max(round(shorter), 1), int(shorter * max(size) / min(size))
    return pair if size[0] <= size[1] else pair[::-1]


def fitted(image: Image.Image, steps: ImageInput) -> tuple[Image.Image, Placement]:
    """Resized, then padded or cropped. Raises ValueError if that would be too large."""
    size = _resized_size(image.size, steps)
    check_pixel_count(*size)
    if steps.resample == "opencv":
        import cv2

        resized = Image.fromarray(cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_LINEAR))
    else:
        resized = image.resize(size, Image.Resampling[steps.resample.upper()])
    offset = 0, 0
    if steps.resize == "letterbox":
        padded = Image.new("RGB", sides(steps.size), (steps.fill,) * 3)
        offset = (padded.width - size[0]) // 2, (padded.height - size[1]) // 2
        padded.paste(resized, offset)
        resized = padded
    if steps.crop:
        width, height = sides(steps.crop)
        left, top = (resized.width - width) // 2, (resized.height - height) // 2
        resized, offset = resized.crop((left, top, left + width, top + height)), (offset[0] - left, offset[1] - top)
    return resized, Placement(image.size, resized.size, (size[0] / image.width, size[1] / image.height), offset)


@cache
def _gain_and_shift(steps: ImageInput) -> tuple[Array, Array]:
    mean, std = (np.reshape(value, (-1, 1, 1)) for value in (steps.mean, steps.std))
    return (1 / (steps.divide_by * std)).astype(np.float32), (mean / std).astype(np.float32)


def to_numbers(image: Image.Image, steps: ImageInput) -> NDArray[np.float32]:
    """Channels, height, width."""
    bands = [image.convert("L")] if steps.channels == "grey" else [image.getchannel(name) for name in steps.channels]
    numbers = np.array([np.asarray(band) for band in bands], np.float32)
    gain, shift = _gain_and_shift(steps)
    numbers *= gain
    numbers -= shift
    return numbers


def clip_frames(count: int, steps: ClipInput) -> list[int]:
    """Which of a video's frames make its clip. A short video repeats frames."""
    if not steps.frame_step:
        return [(2 * index + 1) * count // (2 * steps.frames) for index in range(steps.frames)]
    first = max((count - 1 - (steps.frames - 1) * steps.frame_step) // 2, 0)
    return [min(first + index * steps.frame_step, count - 1) for index in range(steps.frames)]
