"""How far a test's items have the seven kinds of diversity of GB/T 45288.4 7.3, by their tags or as measured."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from engines.answers.classes import class_key
from engines.checklists.measuring import area_of, bounds_of, size_and_brightness, true_regions
from engines.datasets.columns import plain_name
from engines.datasets.items import Item
from engines.i18n import N_
from engines.vision.shapes import Region

STANDARD, CLAUSE = "45288.4", "7.3"
MEASURED_FILES = 200
_DARK_BELOW, _BRIGHT_ABOVE = 85, 170  # thirds of the range
_SIZE_RATIO = 4  # of areas: twice as wide and high
_ABSENT = {"0", "no", "n", "none", "false", "clean", "无", "否", "没有", "无遮挡", "无干扰", "未遮挡"}
_UNKNOWN = {"", "-", "—", "/", "?", "n/a", "na", "nan", "null", "unknown", "unspecified", "未知", "不详", "未标注"}


class Measure(Struct, frozen=True):
    message: str
    facts: dict[str, int]
    is_diverse: bool


class Diversity(Struct, frozen=True):
    letter: str
    name: str  # a message
    tags: dict[str, dict[str, int]]  # the columns that speak of it, with the counts of their values
    measure: Measure | None
    is_covered: bool | None  # None if nothing tells


@dataclass
class _Sample:
    items: Sequence[Item]

    @cached_property
    def pictures(self) -> list[tuple[tuple[int, int], float]]:
        files = [file for item in self.items for file in item.media if file.kind != "audio" and not file.is_reference]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
            return list(threads.map(size_and_brightness, files[:: len(files) // (MEASURED_FILES + 1) + 1]))

    @cached_property
    def classes(self) -> list[list[Region]]:
        """The true objects of each class."""
        found: defaultdict[str, list[Region]] = defaultdict(list)
        for region in (each for item in self.items for each in true_regions(item)):
            found[region.label].append(region)
        return list(found.values())


def _sizes(sample: _Sample) -> Measure | None:
    areas = ([area for area in map(area_of, regions) if area] for regions in sample.classes)
    count = sum(bool(each) and max(each) >= _SIZE_RATIO * min(each) for each in areas)
    message = N_("In {count} of {total} classes the largest object is at least twice the size of the smallest.")
    return Measure(message, {"count": count, "total": len(sample.classes)}, count > 0) if sample.classes else None


def _lighting(sample: _Sample) -> Measure | None:
    lumas = [luma for _size, luma in sample.pictures]
    bands = Counter("dark" if luma < _DARK_BELOW else "bright" if luma > _BRIGHT_ABOVE else "middle" for luma in lumas)
    message = N_("Of {total} files measured, {dark} are dark, {middle} middling and {bright} bright.")
    facts = {"total": len(lumas), **{name: bands[name] for name in ("dark", "middle", "bright")}}
    # Two pictures on either side of a border are not two kinds of light.
    return Measure(message, facts, len(bands) > 1 and max(lumas) - min(lumas) >= _DARK_BELOW / 2) if lumas else None


def _resolutions(sample: _Sample) -> Measure | None:
    count = len({tuple(sorted(size)) for size, _luma in sample.pictures})
    message = N_("Resolutions among {total} files measured: {count}.")
    return Measure(message, {"count": count, "total": len(sample.pictures)}, count > 1) if count else None


def _positions(sample: _Sample) -> Measure | None:
    def lie_apart(regions: list[Region]) -> bool:
        boxes = list(map(bounds_of, regions))
        return any(max(box[axis] for box in boxes) > min(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1))

    count = sum(map(lie_apart, sample.classes))
    message = N_("In {count} of {total} classes objects lie in wholly different places.")
    return Measure(message, {"count": count, "total": len(sample.classes)}, count > 0) if sample.classes else None


def _hidden_keypoints(sample: _Sample) -> Measure | None:
    count = sum(1 in region.keypoints[2::3] for regions in sample.classes for region in regions)
    return (
        Measure(N_("Objects with a keypoint labelled as hidden: {count}."), {"count": count}, True) if count else None
    )


@dataclass(frozen=True)
class _Kind:
    name: str
    columns: str  # in which two values are diversity
    flags: str = ""  # in which any value but a "no" is
    measure: Callable[[_Sample], Measure | None] = lambda sample: None


_KINDS = {
    "a": _Kind(N_("Viewpoints"), "viewpoint view angle perspective 视角 角度 拍摄角度"),
    "b": _Kind(N_("Object sizes"), "scale objectsize distance 大小 目标大小 尺度 距离 拍摄距离", measure=_sizes),
    "c": _Kind(N_("Lighting"), "lighting light illumination brightness 光照 光线 亮度 色温", measure=_lighting),
    "d": _Kind(N_("Resolutions"), "resolution 分辨率", measure=_resolutions),
    "e": _Kind(
        N_("Shape, colour or position"), "shape colour color position 形状 颜色 位置", "variation 变化", _positions
    ),
    "f": _Kind(N_("Interference"), "background texture 背景 纹理", "interference noise clutter 干扰 噪声"),
    "g": _Kind(N_("Occlusion"), "", "occlusion occluded 遮挡 是否遮挡", _hidden_keypoints),
}


LETTERS = "".join(_KINDS)


def diversity_of(items: Sequence[Item]) -> list[Diversity]:
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (name, value), count in Counter(pair for item in items for pair in item.tags.items()).items():
        if class_key(value) not in _UNKNOWN:
            tags[name][class_key(value)] += count
    found, sample = [], _Sample(items)
    for letter, kind in _KINDS.items():
        columns, flags = (
            {name: values for name, values in tags.items() if plain_name(name) in names.split()}
            for names in (kind.columns, kind.flags)
        )
        signs = [len(values) > 1 for values in columns.values()] + [
            bool(set(values) - _ABSENT) for values in flags.values()
        ]
        measure = kind.measure(sample)
        # A measure sees only one side of a kind, except for resolution, so failing it settles nothing.
        signs += [measure.is_diverse] if measure and (measure.is_diverse or kind.measure is _resolutions) else []
        counted = {name: dict(values.most_common()) for name, values in (columns | flags).items()}
        found.append(Diversity(letter, kind.name, counted, measure, any(signs) if signs else None))
    return found
