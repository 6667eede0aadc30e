"""A text file for each image with a class and numbers on each line: YOLO's fractions, or boxes in pixels."""

import re
from pathlib import Path

from msgspec.structs import replace

from engines.datasets.items import at_row
from engines.datasets.labels.common import (
    BOX_KINDS,
    MASK_KINDS,
    Labels,
    Picture,
    Purpose,
    Role,
    blaming,
    number_in,
    visible,
)
from engines.datasets.labels.lines import NUMBER, first_line, label_files, lines_of
from engines.datasets.labels.numbering import is_in_order, name_of, numbering
from engines.datasets.labels.photos import mirror_of
from engines.datasets.labels.sizes import size_finder
from engines.datasets.media import MEDIA_SUFFIXES
from engines.errors import InputError
from engines.i18n import _
from engines.vision.reading import box_from, outlined
from engines.vision.shapes import Region, Scene, Size

_WORD = re.compile(r"(?!(?:nan|inf)$)[^\W\d]", re.IGNORECASE)
_MOST_FRACTION = 1.5  # A box may reach a little past the image's edge.
Entry = tuple[int, str, list[float]]  # the line's number, its class and its numbers


def merit(path: Path, kind: str, role: Role) -> int:
    if kind not in (*BOX_KINDS, *MASK_KINDS, "keypoints") or not label_files(path):
        return 0
    words = (line := first_line(path)).split()
    if not line:
        return int(role == "output")
    if (
        len(words) < 5
        or not all(re.fullmatch(NUMBER, word) for word in words[-4:])
        or (len(words) < 7 and kind not in BOX_KINDS)
    ):
        return 0
    has_scores = len(words) == 6
    return 2 + has_scores if has_scores == (role == "output") else 1


def _entries(file: Path) -> list[Entry]:
    entries = []
    for number, words in lines_of(file):
        named = 1
        while named < len(words) and _WORD.match(words[named]) and not words[0].isdecimal():  # traffic light
            named += 1
        try:
            entries.append((number, " ".join(words[:named]), [float(word) for word in words[named:]]))
        except ValueError:
            with blaming(at_row(file, number)):  # The slower reading forgives more, and names the fault.
                entries.append((number, " ".join(words[:named]), [number_in(word) for word in words[named:]]))
    return entries


def _box_format(path: Path, purpose: Purpose, rows: list[list[float]]) -> str:
    """Only YOLO's own lines can be told by looking. Pixels, or six numbers, could be in several orders."""
    chosen: str = purpose.settings.option("box_format")
    are_fractions = all(max(row[:4], default=0) <= _MOST_FRACTION for row in rows)
    if are_fractions and all(len(row) != 5 for row in rows):
        return "yolo"
    if chosen == "auto" or are_fractions != chosen.startswith("yolo"):
        message = _(
            "{path}: the order of the numbers on its lines cannot be known. Set box_format to one of: {choices}.",
            path=path,
            choices=_("yolo (confidence last), yolo_score_first")
            if are_fractions
            else _("xywh (left, top, width, height), xyxy (two corners), cxcywh (centre, width, height)"),
        )
        raise InputError(message)
    return chosen


def _is_score_first(box_format: str, rows: list[list[float]]) -> bool:
    """Among pixels, the confidence is the column that stays within 1."""
    if box_format.startswith("yolo"):
        return box_format == "yolo_score_first"
    scored = [row for row in rows if len(row) == 5]
    return all(row[0] <= 1 for row in scored) or not all(row[4] <= 1 for row in scored)


def _region(label: str, numbers: list[float], kind: str, box_format: str, size: Size | None) -> Region:
    """The confidence, if there is one, is last."""
    is_pose = kind == "keypoints"
    has_score = (len(numbers) - 4) % 3 == 1 if is_pose else len(numbers) % 2 == 1
    score, numbers = (numbers[-1], numbers[:-1]) if has_score else (None, numbers)
    if len(numbers) < 4 or (len(numbers) > 4 and not size):
        raise ValueError(_("a line needs a class and four numbers"))
    if not size:
        return Region(label, box_from(numbers, box_format), score)
    in_pixels = [number * size[place % 2] for place, number in enumerate(numbers)]
    if is_pose:
        points = tuple(number * (*size, 1)[place % 3] for place, number in enumerate(numbers[4:]))
        return Region(label, box_from(in_pixels[:4], "cxcywh"), score, keypoints=points)
    if len(numbers) > 4:
        return replace(outlined(label, in_pixels, kind, size), score=score)
    # Six decimals of a fraction leave a thousandth of a pixel of noise, which would tip overlaps that are exactly 0.5.
    left, top, width, height = box_from(in_pixels, "cxcywh")
    return Region(label, box_from([round(side, 2) for side in (left, top, left + width, top + height)], "xyxy"), score)


def read(path: Path, purpose: Purpose) -> Labels:
    entries = {file: _entries(file) for file in label_files(path)}
    rows = [numbers for listed in entries.values() for _number, _label, numbers in listed]
    is_numbered = any(label.isdecimal() for listed in entries.values() for _number, label, _numbers in listed)
    names = numbering(path, purpose) if is_numbered else {}
    box_format = _box_format(path, purpose, rows)
    is_score_first = _is_score_first(box_format, rows)
    size_of = size_finder(path, purpose) if box_format.startswith("yolo") and rows else None
    pictures = []
    for file, listed in entries.items():
        size, regions, number = size_of(file.stem) if size_of else None, [], 0
        try:
            for number, label, numbers in listed:  # noqa: B007
                ordered = [*numbers[1:], numbers[0]] if is_score_first and len(numbers) == 5 else numbers
                name = name_of(int(label), names) if label.isdecimal() else label
                regions.append(_region(name, ordered, purpose.kind, box_format, size))
        except ValueError:
            with blaming(at_row(file, number)):
                raise
        pictures.append(Picture(file.stem, Scene(tuple(regions), size)))
    if size_of and not purpose.dataset:  # In YOLO's layout, an image with nothing in it has no label file.
        bare = {file.stem for file in visible(mirror_of(path), *MEDIA_SUFFIXES["image"])} - {
            file.stem for file in entries
        }
        pictures += [Picture(name, Scene((), size_of(name))) for name in bare]
    return Labels(pictures, tuple(names.values()), omits_empty=True, numbered_as="yolo" if is_in_order(names) else "")
