"""The image sizes that YOLO's fractions need: from the setting `sizes`, the truth, or the images themselves."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from engines.datasets.items import as_text, at_row
from engines.datasets.labels import coco, cvat, voc
from engines.datasets.labels.box_table import columns_of
from engines.datasets.labels.common import Purpose, blaming, visible
from engines.datasets.labels.photos import ItemFinder, Photos, stem_of, upright_size
from engines.datasets.media import MEDIA_SUFFIXES
from engines.datasets.tables import read_table
from engines.errors import InputError
from engines.i18n import _
from engines.vision.shapes import Size, as_size

Lookup = Callable[[str], Size | None]


def _from_table(path: Path) -> dict[str, Size | None]:
    table = read_table(path, ("width", "height", "宽", "高"))
    columns = columns_of(table.columns)
    if not {"file", "width", "height"} <= set(columns):
        raise InputError(_("{path}: a table of sizes needs the columns file, width and height.", path=path))
    sizes: dict[str, Size | None] = {}
    for number, cells in table.rows:
        with blaming(at_row(path, number)):
            name, *sides = (as_text(cells.get(columns[role])) for role in ("file", "width", "height"))
            sizes[stem_of(name)] = as_size(*map(float, sides))
    return sizes


def _chosen(purpose: Purpose) -> Lookup:
    chosen = purpose.settings.option("sizes").strip()
    if not chosen:
        return lambda name: None
    if sides := re.fullmatch(r"([1-9]\d{0,4})\s*[x×*,]\s*([1-9]\d{0,4})", chosen, re.IGNORECASE):
        return lambda name: (int(sides[1]), int(sides[2]))
    path = Path(chosen)
    if not path.exists():
        raise InputError(_("{path}: there is no such file or folder.", path=path))
    for labels in (coco, cvat, voc):
        if labels.merit(path, "boxes", "truth"):
            pictures = labels.read(path, replace(purpose, kind="boxes", dataset=None)).pictures
            return {stem_of(picture.name): picture.scene.size for picture in pictures}.get
    if not path.is_dir():
        return _from_table(path).get
    images = {file.stem: file for file in visible(path, *MEDIA_SUFFIXES["image"])}
    return lambda name: upright_size(images[name]) if name in images else None


def size_finder(labels: Path, purpose: Purpose) -> Callable[[str], Size]:
    chosen, photos = _chosen(purpose), Photos(labels)
    items = ItemFinder(purpose.dataset) if purpose.dataset else None

    def find(name: str) -> Size:
        item = items.find(labels, name) if items else None
        if known := (item and item.reference.get("size")) or chosen(name):
            return known[0], known[1]
        if photo := Path(item.media[0].path) if item and item.media else photos.find(name):
            return upright_size(photo)
        message = _(
            "{path}: YOLO's fractions need each image's size, and “{name}” was not found. Set sizes to a folder of the "
            "images, a table of file, width and height, labels in another format, or one size such as 1920x1080.",
            path=labels,
            name=name,
        )
        raise InputError(message)

    return find
