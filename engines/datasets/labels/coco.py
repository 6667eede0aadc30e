"""COCO's annotation and result files."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from engines.datasets.labels.common import (
    BOX_KINDS,
    MASK_KINDS,
    Labels,
    Picture,
    Purpose,
    Role,
    blaming,
    head_of,
    true_numbering,
)
from engines.datasets.labels.numbering import chosen_numbering, name_of, unknown_numbering
from engines.datasets.labels.photos import ItemFinder
from engines.errors import InputError
from engines.files import format_suffix, read_bytes, read_structured
from engines.i18n import _
from engines.vision.reading import box_from, corners_of, mask_from
from engines.vision.shapes import Coordinate, Length, Region, Scene, Size, as_shape, as_size

_MOST_NUMBERS = 100_000
_FIELDS = {"keypoints": b'"keypoints"', "caption": b'"caption"'} | dict.fromkeys(MASK_KINDS, b'"segmentation"')


class Image(Struct, gc=False):
    id: int | str
    file_name: str = ""
    width: int = 0
    height: int = 0


class Category(Struct):
    id: int
    name: str


class Annotation(Struct, gc=False):
    image_id: int | str
    category_id: int = -1
    bbox: tuple[float, ...] = ()
    score: Coordinate | None = None
    segmentation: Any = None
    keypoints: tuple[Coordinate, ...] = ()
    area: Length | None = None
    iscrowd: int | bool = 0
    caption: str | None = None
    attributes: dict[str, Any] | list[Any] | None = None


class Categories(Struct):
    categories: list[Category] = []


class Annotated(Categories):
    images: list[Image] = []
    annotations: list[Annotation] = []


def categories(path: Path) -> dict[int, str]:
    return {category.id: category.name for category in read_structured(path, Categories).categories}


def merit(path: Path, kind: str, role: Role) -> int:
    if kind not in (*BOX_KINDS, *_FIELDS) or path.is_dir() or format_suffix(path) != ".json":
        return 0
    content = read_bytes(path).replace(b"\0", b"")
    field = _FIELDS.get(kind, b'"bbox"')
    if _is_list(path):
        if content.strip(b"\xef\xbb\xbf\xff\xfe[] \t\r\n") == b"":
            return int(role == "output")
        has_classes = kind == "caption" or b'"category_id"' in content
        is_results = b'"image_id"' in content and has_classes and (role == "output" or kind == "caption")
        return 0 if not is_results else 3 if field in content else int(kind in BOX_KINDS)
    if (
        b'"annotations"' not in content
        or b'"images"' not in content
        or (field not in content and kind not in BOX_KINDS)
    ):
        return 0
    # A file of people's keypoints has their boxes and masks too, but only theirs.
    is_meant = field in content and (kind == "keypoints" or b'"num_keypoints"' not in content)
    return 2 if is_meant and role == "truth" else 1


def _is_list(path: Path) -> bool:
    return (read_bytes(path).lstrip() if path.suffix.lower() == ".gz" else head_of(path)).startswith(b"[")


def read_file(path: Path) -> Annotated:
    return (
        Annotated(annotations=read_structured(path, list[Annotation]))
        if _is_list(path)
        else read_structured(path, Annotated)
    )


def _corners(entry: Annotation) -> tuple[float, ...]:
    """A four-sided outline, or else the box, turned by CVAT's angle if it has one."""
    outline = entry.segmentation
    if isinstance(outline, list) and len(outline) == 1 and len(outline[0]) == 8:
        return as_shape(outline[0], tuple[Coordinate, ...])
    degrees = entry.attributes.get("rotation", 0) if isinstance(entry.attributes, dict) else 0
    return corners_of(box_from(entry.bbox, "xywh"), as_shape(degrees, float) * 0.017453292519943295)


def _region(entry: Annotation, label: str, kind: str, size: Size | None) -> Region:
    box = box_from(entry.bbox, "xywh") if entry.bbox else None
    needs_mask = kind in MASK_KINDS or (kind == "boxes" and not box)
    return Region(
        label,
        box,
        entry.score,
        _corners(entry) if kind == "rotated_boxes" else (),
        mask_from(entry.segmentation, size) if needs_mask else None,
        entry.keypoints if kind == "keypoints" else (),
        area=entry.area if entry.score is None else None,
        crowd=bool(entry.iscrowd),
        difficult=isinstance(entry.attributes, dict) and entry.attributes.get("difficult") in (1, "1", "true"),
    )


def _numbering_of_results(path: Path, purpose: Purpose) -> dict[int, str]:
    """Results use the numbers of the COCO file that they were made for."""
    assert purpose.dataset
    names = chosen_numbering(purpose) or true_numbering(purpose.dataset, "coco")
    if not names and not all(name.isdecimal() for name in purpose.dataset.classes):
        raise unknown_numbering(path)
    return names


def read(path: Path, purpose: Purpose) -> Labels:
    content = read_file(path)
    names = {category.id: category.name for category in content.categories}
    images = {str(image.id): image for image in content.images}
    if len(images) < len(content.images):
        raise InputError(_("{path}: two images have the same id.", path=path))
    entries: dict[str, list[Annotation]] = {number: [] for number in images}
    for entry in content.annotations:
        entries.setdefault(str(entry.image_id), []).append(entry)
    finder = ItemFinder(purpose.dataset) if purpose.dataset and not images else None
    if finder and entries:
        names = _numbering_of_results(path, purpose)
    pictures = []
    for number, listed in entries.items():
        with blaming(_("{path}, image {id}", path=path, id=number[:60])):
            if finder:
                name, size = "", finder.find(path, "", number).reference.get("size")
            elif image := images.get(number):
                name, size = image.file_name, (image.width, image.height) if image.width else None
            else:
                raise ValueError(_("it is not among the file's images"))
            size = as_size(*size) if size else None
            regions = (_region(entry, name_of(entry.category_id, names), purpose.kind, size) for entry in listed)
            pictures.append(Picture(name, Scene(tuple(regions), size), number))
    if not 0 <= min(names, default=-1) <= max(names, default=0) < _MOST_NUMBERS:
        return Labels(pictures, tuple(names.values()), not images)
    return Labels(pictures, tuple(names.get(number, "") for number in range(max(names) + 1)), not images, "coco")
