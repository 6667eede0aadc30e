"""A table with a row for each box, whose header says what the numbers are."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from engines.datasets.columns import plain_name
from engines.datasets.items import as_text, at_row
from engines.datasets.labels.common import Labels, Picture, Purpose, Role, blaming, number_in
from engines.datasets.labels.numbering import name_of, numbering
from engines.datasets.tables import Table, read_table
from engines.errors import InputError
from engines.files import format_suffix
from engines.vision.reading import box_from
from engines.vision.shapes import Region, Scene

_NAMES = {
    "file": "filename file image imagename video videoname videoid imageid id path 文件名 文件 图片 图像 视频 编号",
    "label": "label class classname category event action name 类别 标签 事件 行为 动作",
    "score": "score confidence conf 置信度 得分",
    "frame": "frame 帧 帧号",
    "left": "xmin x1 left 左",
    "top": "ymin y1 top 上",
    "right": "xmax x2 right 右",
    "bottom": "ymax y2 bottom 下",
    "width": "width w 宽 宽度",
    "height": "height h 高 高度",
    "start": "start starttime onset begin tstart 开始 开始时间 起始时间",
    "end": "end endtime offset stop tend 结束 结束时间",
}
_NOT_A_FILE = re.compile(r"(?:(?:grand |sub)?totals?|sum|合计|总计|小计)[:：]?|```\w*", re.IGNORECASE)


def columns_of(columns: Sequence[str]) -> dict[str, str]:
    """Role to column. A unit in brackets after a name is set aside."""
    by_name = {plain_name(column).partition("(")[0]: column for column in reversed(columns)}
    found = {
        role: next((by_name[name] for name in names.split() if name in by_name), "") for role, names in _NAMES.items()
    }
    return {role: column for role, column in found.items() if column}


def row_table(path: Path, *needed: str) -> tuple[Table, dict[str, str]] | None:
    """The table and its columns, if it has those that are needed."""
    if path.is_dir() or format_suffix(path) not in (
        ".csv",
        ".tsv",
        ".xlsx",
        *((".jsonl", ".json") if "start" in needed else ()),
    ):
        return None
    try:
        table = read_table(path, " ".join(_NAMES.values()).split())
    except InputError:
        return None  # The ordinary reader of tables will say why.
    columns = columns_of(table.columns)
    if not {"file", *needed} <= set(columns):
        return None
    rows = [row for row in table.rows if not _NOT_A_FILE.fullmatch(as_text(row[1].get(columns["file"])).strip())]
    return replace(table, rows=rows), columns


def merit(path: Path, kind: str, role: Role) -> int:
    found = row_table(path, "file", "left", "top") if kind == "boxes" else None
    if not found or not ({"right", "bottom"} <= set(found[1]) or {"width", "height"} <= set(found[1])):
        return 0
    return 2 + (role == "output") if ("score" in found[1]) == (role == "output") else 1


def read(path: Path, purpose: Purpose) -> Labels:
    """A row with no numbers stands for an image with no objects."""
    found = row_table(path)
    assert found
    table, columns = found
    rows = [
        (number, {role: as_text(cells.get(name)).strip() for role, name in columns.items()})
        for number, cells in table.rows
    ]
    names = numbering(path, purpose) if any(row.get("label", "").isdecimal() for _number, row in rows) else {}
    box_format, sides = ("xyxy", ("right", "bottom")) if "right" in columns else ("xywh", ("width", "height"))
    regions: dict[str, list[Region]] = {}
    for number, row in rows:
        listed, label = regions.setdefault(row["file"], []), row.get("label", "")
        if row["left"] or row["top"]:
            with blaming(at_row(path, number)):
                box = box_from([number_in(row[side]) for side in ("left", "top", *sides)], box_format)
                score, frame = number_in(row["score"]) if row.get("score") else None, int(row.get("frame") or 0)
                listed.append(
                    Region(name_of(int(label), names) if label.isdecimal() else label, box, score, frame=frame)
                )
    return Labels([Picture(name, Scene(tuple(listed))) for name, listed in regions.items()], omits_empty=True)
