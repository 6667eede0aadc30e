"""PASCAL VOC: an XML file for each image. roLabelImg's rotated boxes are read too."""

from pathlib import Path
from xml.etree.ElementTree import Element

from engines.datasets.labels.common import BOX_KINDS, Labels, Picture, Purpose, Role, blaming, files_of, head_of
from engines.datasets.labels.markup import numbers_of, read_xml
from engines.vision.reading import box_from, corners_of
from engines.vision.shapes import Box, Region, Scene


def merit(path: Path, kind: str, role: Role) -> int:
    files = files_of(path, ".xml") if kind in BOX_KINDS else []
    is_voc = bool(files) and b"<annotation" in (head := head_of(files[0])) and b"<annotations" not in head
    return 0 if not is_voc else 2 if role == "truth" else 1


def _region(element: Element) -> Region:
    label, score = (element.findtext("name") or "").strip(), element.findtext("score") or element.findtext("confidence")
    difficult = (element.findtext("difficult") or "").strip().lower() in ("1", "true")
    box: Box | None = None
    corners: tuple[float, ...] = ()
    if (turned := element.find("robndbox")) is not None:
        *numbers, angle = numbers_of(turned, "cx", "cy", "w", "h", "angle")
        corners = corners_of(box_from(numbers, "cxcywh"), angle)
    else:
        box = box_from(numbers_of(element, *(f"bndbox/{side}" for side in ("xmin", "ymin", "xmax", "ymax"))), "xyxy")
    return Region(label, box, float(score) if score else None, corners, difficult=difficult)


def read(path: Path, purpose: Purpose) -> Labels:
    """An image is known by its XML file's name, since the name inside goes stale when files are renamed."""
    pictures = []
    for file in files_of(path, ".xml"):
        root = read_xml(file)
        with blaming(file):
            width, height = (int(float(root.findtext(f"size/{side}") or 0)) for side in ("width", "height"))
            regions = tuple(map(_region, root.findall("object")))  # Their parts, such as hands, are not objects.
            pictures.append(Picture(file.stem, Scene(regions, (width, height) if width and height else None)))
    return Labels(pictures)
