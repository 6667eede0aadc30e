"""The conventions in which a model writes positions. One is chosen for a test, and none is ever guessed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from engines.i18n import Bilingual
from engines.scripts import TextLanguage

Size = tuple[int, int]


class _Convention(NamedTuple):
    whole: int  # the number for an image's full width or height; 0 for pixels
    is_y_first: bool
    words: Bilingual  # for prompts


_CONVENTIONS = {
    "pixels": _Convention(0, False, Bilingual("坐标为像素", "in pixels")),
    "thousandths": _Convention(
        1000,
        False,
        Bilingual("坐标按图像宽高归一化到 0–1000", "with positions from 0 to 1000 across and down the image"),
    ),
    "thousandths_y_first": _Convention(
        1000,
        True,
        Bilingual(
            "坐标按图像宽高归一化到 0–1000，每对坐标先写 y 后写 x（与下例相反）",
            "with positions from 0 to 1000 across and down the image, and in each pair y before x, unlike this sample",
        ),
    ),
    "fractions": _Convention(
        1, False, Bilingual("坐标按图像宽高归一化到 0–1", "with positions from 0 to 1 across and down the image")
    ),
}
_PAIRED = ("box", "bbox", "bbox_2d", "box_2d", "corners", "polygons", "segmentation", "mask")
_NAMED_SIDES = {"xmin": 0, "xmax": 0, "ymin": 1, "ymax": 1}


def units_in_words(name: str, language: TextLanguage) -> str:
    return _CONVENTIONS[name].words.in_language(language)


def is_fraction(box: Sequence[float]) -> bool:
    """A box this small is no box in pixels. Its last two numbers may have been corners."""
    return max(box) <= 1.01


def from_pixels(x: int, y: int, name: str, size: Size) -> list[float]:
    """The middle of a pixel, as the model would write it."""
    whole, is_y_first, _words = _CONVENTIONS[name]
    if not whole:
        return [x, y]
    point = [(place + 0.5) * whole / side for place, side in zip((x, y), size, strict=True)]
    return [round(each, 4) if whole == 1 else round(each) for each in (point[::-1] if is_y_first else point)]


def _points(numbers: Any, stride: int, convention: _Convention, size: Size) -> Any:
    if not isinstance(numbers, list) or not numbers:
        return _converted(numbers, convention, size)
    if isinstance(numbers[0], list):  # A keypoint in a list of its own may lack its third number.
        return [_points(each, len(each) if stride == 3 else stride, convention, size) for each in numbers]
    if len(numbers) % stride:
        raise ValueError
    pixels = []
    for start in range(0, len(numbers), stride):
        first, second, *rest = numbers[start : start + stride]
        x, y = (second, first) if convention.is_y_first else (first, second)
        pixels += [float(x) * size[0] / convention.whole, float(y) * size[1] / convention.whole, *rest]
    return pixels


def _converted(value: Any, convention: _Convention, size: Size) -> Any:
    if isinstance(value, list):
        return [_converted(each, convention, size) for each in value]
    if not isinstance(value, dict):
        return value

    def field(name: str, content: Any) -> Any:
        if name in _NAMED_SIDES:
            return float(content) * size[_NAMED_SIDES[name]] / convention.whole
        if name in (*_PAIRED, "keypoints"):
            return _points(content, 3 if name == "keypoints" else 2, convention, size)
        return _converted(content, convention, size)

    return {"bbox_2d" if name == "box_2d" else name: field(name, content) for name, content in value.items()}


def in_pixels(value: Any, name: str, size: Size) -> Any:
    """A reply's JSON with its boxes, outlines and keypoints in pixels. Raises ValueError if they are no positions."""
    try:
        return _converted(value, _CONVENTIONS[name], size) if _CONVENTIONS[name].whole else value
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError(error) from None
