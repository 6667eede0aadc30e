"""Generated pictures of shapes, as a data set that is still in memory."""

import io
from random import Random

from engines.datasets.items import DataSet, Item, Media
from engines.datasets.shapes import SHAPES, draw_shape
from engines.datasets.starters.suites import PREFIX


def shapes(count: int, seed: int) -> DataSet:
    chance, classes, items = Random(seed), list(SHAPES), []
    for number in range(count):
        shape, picture = classes[number % len(classes)], io.BytesIO()
        draw_shape(shape, chance).save(picture, "PNG", compress_level=1)
        name = f"{shape}/{number:04}.png"
        items.append(Item(name, reference=shape, media=(Media("image", name, content=picture.getvalue()),)))
    return DataSet(f"{PREFIX}shapes", tuple(items), is_synthetic=True)
