"""A picture as the square tiles that SmolVLM and Idefics3 see, and the words that place them in a prompt."""

from math import ceil
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray
from PIL import Image

IMAGE_TOKEN = "<image>"
_FRAME, _WHOLE = "<fake_token_around_image>", "<global-img>"

Size = tuple[int, int]  # width, height


class _Edge(Struct, frozen=True):
    longest_edge: Annotated[int, Meta(ge=16, le=4096)]


class Tiling(Struct, frozen=True):
    """From preprocessor_config.json."""

    size: _Edge
    max_image_size: _Edge
    image_mean: tuple[float, float, float]
    image_std: tuple[float, float, float]
    do_image_splitting: bool = True
    do_resize: bool = True
    rescale_factor: float = 1 / 255
    resample: Annotated[int, Meta(ge=0, le=5)] = 1

    @property
    def side(self) -> int:
        return self.max_image_size.longest_edge

    def _sizes(self, size: Size) -> list[Size]:
        """The publisher resizes twice: to the longest edge, then to whole tiles. Its roundings decide the grid."""

        def across(longer: int) -> int:
            ratio = size[0] / size[1]
            return int(longer / ratio if ratio >= 1 else longer * ratio)

        def upright(longer: int, shorter: int) -> Size:
            return (longer, shorter) if size[0] >= size[1] else (shorter, longer)

        if self.do_resize:
            shorter = across(self.size.longest_edge)
            size = upright(self.size.longest_edge, max(shorter + shorter % 2, 1))
        if not self.do_image_splitting:
            return [size, (self.side, self.side)]
        longer = ceil(max(size) / self.side) * self.side
        shorter = across(longer)
        return [size, upright(longer, max(ceil(shorter / self.side), 1) * self.side)]

    def grid(self, size: Size) -> Size:
        """Columns and rows, or none if the picture is one tile."""
        columns, rows = (length // self.side for length in self._sizes(size)[-1])
        return (columns, rows) if columns * rows > 1 else (0, 0)

    def tiles(self, image: Image.Image) -> list[Image.Image]:
        """Row by row, and then the whole picture."""
        (columns, rows), side = self.grid(image.size), self.side
        for size in self._sizes(image.size):
            image = image.resize(size, self.resample)
        corners = [(column * side, row * side) for row in range(rows) for column in range(columns)]
        return [*(image.crop((x, y, x + side, y + side)) for x, y in corners), self.unsplit(image)]

    def unsplit(self, image: Image.Image) -> Image.Image:
        return image.resize((self.side, self.side), self.resample)

    def pixels(self, tile: Image.Image) -> NDArray[np.float32]:
        numbers = (np.asarray(tile) * self.rescale_factor - self.image_mean) / self.image_std
        return np.ascontiguousarray(numbers.transpose(2, 0, 1), np.float32)


def placeholder(grid: Size, tokens_per_tile: int) -> str:
    slots, (columns, rows) = IMAGE_TOKEN * tokens_per_tile, grid
    lines = [
        "".join(f"{_FRAME}<row_{row + 1}_col_{column + 1}>{slots}" for column in range(columns)) + "\n"
        for row in range(rows)
    ]
    return "".join([*lines, "\n" * bool(rows), _FRAME, _WHOLE, slots, _FRAME])
