"""Which labels a path means, and in which format they are."""

from pathlib import Path
from types import ModuleType

from engines.datasets.labels import box_table, coco, cvat, dota, labelme, palette, voc, yolo
from engines.datasets.labels.common import Role, several, visible

_FORMATS = (coco, cvat, voc, labelme, dota, yolo, palette, box_table)
_DEPTH = 3
_MOST_SEARCHED = 60  # A folder with more in it than this holds items, not sets.
_SPLITS = ("test", "val", "valid")
Found = tuple[int, Path, ModuleType]


def _search(path: Path, kind: str, role: Role, depth: int) -> list[Found]:
    found = next(([(merit, path, each)] for each in _FORMATS if (merit := each.merit(path, kind, role))), [])
    inside = visible(path) if depth else []
    # A file in a folder of its like is one image's labels, not a set.
    inside = [
        each
        for each in inside
        if each.is_dir() or (not found and each.suffix.lower() in (".json", ".xml", ".csv", ".xlsx"))
    ]
    if (found and found[0][2] is not palette) or len(inside) > _MOST_SEARCHED:
        return found
    return found + [deeper for each in inside for deeper in _search(each, kind, role, depth - 1)]


def choose(path: Path, kind: str, role: Role) -> tuple[Path, ModuleType] | None:
    """Of a published set's splits, the one for testing is meant. Between other equals, the user must choose."""
    found = _search(path, kind, role, _DEPTH)
    best = [each for each in found if each[0] == max(merit for merit, _path, _format in found)]
    for split in _SPLITS if len(best) > 1 else ():
        if of_split := [
            each for each in best if split in each[1].relative_to(path).parts or f"_{split}" in each[1].name
        ]:
            best = of_split
            break
    if len(best) > 1:
        raise several(path, [each[1] for each in best])
    return best[0][1:] if best else None
