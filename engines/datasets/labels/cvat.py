"""CVAT's XML: images with boxes, polygons and masks, or one video's tracks."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from msgspec.structs import replace

from engines.datasets.labels.common import BOX_KINDS, MASK_KINDS, Labels, Picture, Purpose, Role, blaming, head_of
from engines.datasets.labels.markup import numbers_of, read_xml
from engines.datasets.media import check_pixel_count
from engines.i18n import _
from engines.vision import masks
from engines.vision.reading import box_from, corners_of, outlined
from engines.vision.shapes import Region, Rle, Scene, Size, as_size


def merit(path: Path, kind: str, role: Role) -> int:
    is_xml = kind in (*BOX_KINDS, *MASK_KINDS, "tracks") and path.is_file() and path.suffix.lower() == ".xml"
    if not is_xml or b"<annotations" not in (head := head_of(path)):
        return 0
    is_meant = role == "truth" and (kind not in MASK_KINDS or b"<polygon" in head or b"<mask" in head)
    return 2 if is_meant else 1


def _mask(element: Element, size: Size) -> Rle:
    """Its runs go along the rows of its own box."""
    left, top, width, height = map(int, numbers_of(element, "left", "top", "width", "height"))
    lengths = [int(length) for length in element.get("rle", "").split(",")]
    check_pixel_count(*size)
    if sum(lengths) != width * height or not (0 <= left <= size[0] - width and 0 <= top <= size[1] - height):
        raise ValueError(_("a mask is damaged, or is not of the image's size"))
    pixels = np.zeros(size[::-1], np.bool_)
    pixels[top : top + height, left : left + width] = np.repeat(np.arange(len(lengths)) % 2, lengths).reshape(
        height, width
    )
    return masks.encode(pixels)


def _region(element: Element, label: str, kind: str, size: Size) -> Region:
    if element.tag == "mask":
        region = Region(label, mask=_mask(element, size))
    elif element.tag == "polygon":
        region = outlined(label, [float(each) for each in re.split("[,;]", element.get("points", ""))], kind, size)
    else:
        box = box_from(numbers_of(element, "xtl", "ytl", "xbr", "ybr"), "xyxy")
        angle = math.radians(float(element.get("rotation", 0)))
        region = Region(label, corners=corners_of(box, angle)) if angle else Region(label, box)
    attributes = {each.get("name"): (each.text or "").strip().lower() for each in element.findall("attribute")}
    score = float(attributes["score"]) if attributes.get("score") else None
    return replace(region, score=score, difficult=attributes.get("difficult") in ("1", "true"))


def _shapes(parent: Element) -> list[Element]:
    return [each for each in parent if each.tag in ("box", "polygon", "mask") and each.get("outside") != "1"]


def _size(element: Element) -> Size:
    return as_size(*numbers_of(element, "width", "height"))


def _video(path: Path, root: Element, kind: str) -> Picture:
    """CVAT counts frames from 0."""
    size = _size(next(root.iter("original_size"), root))
    regions = (
        replace(_region(shape, track.get("label", ""), kind, size), frame=int(shape.get("frame", "")) + 1, track=number)
        for number, track in enumerate(root.findall("track"), 1)
        for shape in _shapes(track)
    )
    return Picture(root.findtext(".//source") or path.stem, Scene(tuple(regions), size))


def read(path: Path, purpose: Purpose) -> Labels:
    root, pictures = read_xml(path), []
    for image in root.findall("image"):
        with blaming(_("{path}, image {id}", path=path, id=image.get("name"))):
            size = _size(image)
            regions = (_region(shape, shape.get("label", ""), purpose.kind, size) for shape in _shapes(image))
            pictures.append(Picture(image.get("name", ""), Scene(tuple(regions), size)))
    if not pictures:
        with blaming(path):
            pictures.append(_video(path, root, purpose.kind))
    return Labels(pictures, tuple(name.text or "" for name in root.findall("meta//labels/label/name")))
