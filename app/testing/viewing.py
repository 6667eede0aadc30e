"""One item as a picture: its files, with the truth and the output to draw over them."""

import base64
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, ImageOps

from app.testing.browsing import ItemDetail, answer_text
from engines.answers.kind import kind_name_of
from engines.datasets.items import Item, Media
from engines.datasets.media import open_image
from engines.evaluation.marking import Answer
from engines.i18n import _
from engines.models.interface import Response
from engines.vision import review
from engines.vision.marks import (
    Mark,
    Point,
    coloured,
    extent_of,
    found_marks,
    mark_of,
    marks_of,
    regions_in,
    traced,
    wrong_pixels,
)
from engines.vision.shapes import Event, Region, Size

_LARGEST_SIDE = 4096
_TRAIL_FRAMES = 50


@dataclass(frozen=True)
class Picture:
    title: str
    size: Size  # of the original, in whose pixels marks lie
    pixels: bytes = b""  # RGB; none where the data has labels without pictures
    pixels_size: Size = (0, 0)


@dataclass(frozen=True)
class Frame:
    pictures: list[Picture]
    marks: list[Mark]
    marked: int = 0  # the picture that they lie on
    trails: dict[str, list[Point]] = field(default_factory=dict)
    heat: bytes = b""  # a PNG


@dataclass(frozen=True)
class View:
    files: list[tuple[str, Media]]
    marked: int
    marks: dict[int, list[Mark]]  # by frame, from 1; an image's are under 0
    size: Size | None
    frames: int  # 0 for images
    frame_rate: float
    heat: bytes
    events: list[tuple[bool, review.Verdict]]  # each with whether it is a true one
    paths: Any  # a trajectory's true positions, and the aligned ones if there are any

    @property
    def has_picture(self) -> bool:
        return bool(self.files or self.size)


def is_drawn(item: Item) -> bool:
    """Whether its reference is shapes, which read badly as text."""
    return (
        isinstance(item.reference, dict)
        and not {"objects", "events", "positions", "anomalous"}.isdisjoint(item.reference)
        and bool(item.media or "anomalous" not in item.reference)
    )


def is_visual(item: Item, response: Response) -> bool:
    return is_drawn(item) or any(file.kind != "audio" for file in (*item.media, *response.media))


def short_answer(answer: Answer, *, in_detail: bool = False) -> str:
    """An answer that is shapes is told by its errors."""
    value = answer.value if isinstance(answer.value, dict) else {}
    if "anomalous" in value:
        return _("Anomalous") if value["anomalous"] else _("Normal")
    if "same" in value:
        similarity = f" {value['similarity']:.3f}" if "similarity" in value else ""
        return (_("The same subject") if value["same"] else _("Different subjects")) + similarity
    if "positions" in value:
        return _("Poses: {count}", count=len(value["positions"]))
    if "objects" in value or "events" in value:
        errors = review.errors_of(answer.tallies)
        if errors and in_detail:
            return ", ".join(f"{_(review.ERROR_NAMES[name])} {count}" for name, count in errors.items())
        if errors:
            return _("Errors: {count}", count=sum(errors.values()))
        return _("Outputs: {count}", count=len(value.get("objects") or value.get("events") or ()))
    return answer_text(answer)


def _marks(detail: ItemDetail, matches: review.Matches | None) -> list[Mark]:
    if matches:
        return [
            mark_of(each.shape, "true" if verdicts is matches.truths else "found", each.outcome, each.error)
            for verdicts in (matches.truths, matches.found)
            for each in verdicts
            if isinstance(each.shape, Region)
        ]
    true, value = regions_in(detail.item.reference), detail.answer.value
    marks = marks_of(true, "true") + found_marks(value)
    is_by_pixel = kind_name_of(detail.item, detail.method.kinds) == "mask"
    return marks + wrong_pixels(true, regions_in(value)) if is_by_pixel else marks


def _files(detail: ItemDetail) -> tuple[list[tuple[str, Media]], int]:
    """Marks lie on the last of the inputs."""
    shown = [file for file in detail.item.media if file.kind != "audio"]
    inputs = [(file.name, file) for file in shown if not file.is_reference]
    outputs = [(_("Reply"), file) for file in detail.response.media if file.kind != "audio"]
    references = [
        (_("Reference"), file) for file in shown if file.is_reference and not isinstance(detail.item.reference, dict)
    ]
    return inputs + outputs + references, max(len(inputs) - 1, 0)


def view_of(detail: ItemDetail) -> View:
    item, value = detail.item, detail.answer.value
    reference, answer = (each if isinstance(each, dict) else {} for each in (item.reference, value))
    matches = review.item_matches(item, value, detail.method)
    by_frame: defaultdict[int, list[Mark]] = defaultdict(list)
    for mark in (marks := coloured(_marks(detail, matches))):
        by_frame[mark.frame].append(mark)
    files, marked = _files(detail)
    frames, rate = max(by_frame, default=0), reference.get("frame_rate") or 0
    if videos := [file for _title, file in files if file.kind == "video"]:
        from engines.checklists.measuring import facts_of

        frames, rate = min(facts_of(video).frames for video in videos), facts_of(videos[0]).frame_rate
    sides = ((True, matches.truths), (False, matches.found)) if matches else ()
    events = [(is_true, each) for is_true, verdicts in sides for each in verdicts if isinstance(each.shape, Event)]
    paths = (
        (review.aligned(item, value, detail.method) or (reference["positions"], ()))
        if "positions" in reference
        else None
    )
    size = reference.get("size") or answer.get("size") or extent_of(marks)
    try:
        heat = base64.b64decode(answer.get("heat", ""))
    except ValueError:  # A model wrote it, and it is not scored.
        heat = b""
    return View(files, marked, dict(by_frame), size and (size[0], size[1]), frames, rate, heat, events, paths)


def picture_of(title: str, image: Image.Image) -> Picture:
    size, shown = image.size, image
    if max(size) > _LARGEST_SIDE:
        shown = ImageOps.contain(image, (_LARGEST_SIDE, _LARGEST_SIDE))
    return Picture(title, size, shown.tobytes(), shown.size)


def _picture(title: str, file: Media, number: int) -> Picture:
    if file.kind == "video":
        from engines.datasets.video import frame_at

        image = frame_at(file.path, file.name, max(number - 1, 0))
    else:
        image = open_image(file.path, file.name)
    return picture_of(title, image)


def _trails(view: View, number: int) -> dict[str, list[Point]]:
    """Where the feet of each tracked output have lately been."""
    trails: dict[str, list[Point]] = {
        mark.group: [] for mark in view.marks.get(number, ()) if mark.is_tracked and mark.side == "found"
    }
    for earlier in range(max(number - _TRAIL_FRAMES, 1), number + 1):
        for mark in view.marks.get(earlier, ()):
            if mark.side == "found" and mark.group in trails and mark.outline:
                (right, bottom), (left, _bottom) = mark.outline[2:4]
                trails[mark.group].append(((left + right) / 2, bottom))
    return trails


def frame_of(view: View, number: int) -> Frame:
    """Marks with no frame belong to every one."""
    pictures = [_picture(title, file, number) for title, file in view.files] or [Picture("", view.size or (1, 1))]
    marks = [traced(mark) for frame in {0, number} for mark in view.marks.get(frame, ())]
    return Frame(pictures, marks, view.marked, _trails(view, number), view.heat)
