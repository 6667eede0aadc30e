"""labelme: a JSON file for each image, with rectangles and polygons."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engines.datasets.labels.common import (
    BOX_KINDS,
    MASK_KINDS,
    Labels,
    Picture,
    Purpose,
    Role,
    blaming,
    files_of,
    head_of,
)
from engines.files import read_structured
from engines.i18n import _
from engines.vision import masks
from engines.vision.geometry import box_around
from engines.vision.reading import outlined, with_box
from engines.vision.shapes import Coordinate, Region, Scene, Side, Size


class Shape(Struct):
    label: str
    points: list[tuple[Coordinate, Coordinate]]
    shape_type: str = "polygon"
    group_id: int | None = None
    score: Coordinate | None = None


class Drawing(Struct, rename="camel"):
    shapes: list[Shape]
    image_width: Side
    image_height: Side


def merit(path: Path, kind: str, role: Role) -> int:
    files = files_of(path, ".json") if kind in (*BOX_KINDS, *MASK_KINDS) else []
    return 0 if not files or b'"shapes"' not in head_of(files[0])[:2000] else 2 if role == "truth" else 1


def _region(shape: Shape, kind: str, size: Size) -> Region:
    outline = [number for point in shape.points for number in point]
    if shape.shape_type == "rectangle":
        box = box_around(outline[0::2], outline[1::2])
        region = Region(shape.label, box, mask=masks.from_box(box, size) if kind in MASK_KINDS else None)
    elif shape.shape_type in ("polygon", "rotation"):
        region = outlined(shape.label, outline, kind, size)
    else:
        raise ValueError(_("shapes of the type “{name}” are not read", name=shape.shape_type))
    return replace(region, score=shape.score, crowd=shape.label == "__ignore__")


def _joined(parts: list[Region]) -> Region:
    """The shapes of one group are one object, seen in pieces."""
    if len(parts) == 1:
        return parts[0]
    boxes = [box for part in parts if (box := with_box(part).box)]
    xs, ys = ([end for box in boxes for end in (box[axis], box[axis] + box[axis + 2])] for axis in (0, 1))
    pieces = [part.mask for part in parts if part.mask]
    return replace(parts[0], box=box_around(xs, ys), corners=(), mask=masks.union(pieces) if pieces else None)


def read(path: Path, purpose: Purpose) -> Labels:
    pictures = []
    for file in files_of(path, ".json"):
        drawing = read_structured(file, Drawing)
        size = drawing.image_width, drawing.image_height
        groups: dict[object, list[Region]] = {}
        with blaming(file):
            for place, shape in enumerate(drawing.shapes):
                group = place if shape.group_id is None else (shape.label, shape.group_id)
                groups.setdefault(group, []).append(_region(shape, purpose.kind, size))
            pictures.append(Picture(file.stem, Scene(tuple(map(_joined, groups.values())), size)))
    return Labels(pictures)
