"""Training items and gold items: tuples whose right score the lab knows."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from engines.datasets.columns import plain_name
from engines.datasets.items import Media, at_row
from engines.datasets.media import find_media_file, media_kind_of
from engines.errors import InputError
from engines.i18n import _
from engines.rating.stimuli import Lesson, Role
from engines.rating.tables import parse_score, rows_by_role

Use = Literal["training", "gold"]
Content = tuple[Role, str | Media]

_COLUMNS = {
    "use": "use kind type 用途 类型",
    "input": "input prompt question 输入 题目 问题",
    "input_file": "input_file image audio video 输入文件 图片 音频 视频",
    "output": "output response 输出 回答",
    "output_file": "output_file 输出文件",
    "reference": "reference 参考 参考答案",
    "reference_file": "reference_file 参考文件",
    "scale": "indicator scale 指标",
    "score": "score 分数 评分",
    "explanation": "explanation reason 说明 理由",
}
_USES: dict[str, Use] = {"training": "training", "培训": "training", "练习": "training", "gold": "gold", "金标": "gold"}
_ROLES: tuple[Role, ...] = ("input", "output", "reference")


class Example(Struct, frozen=True):
    use: Use
    contents: tuple[Content, ...]
    scale: str
    lesson: Lesson


def read_examples(path: Path, scales: list[str]) -> list[Example]:
    """`scales` are the ids of the indicators that the panel rates; a row that names none is for the first."""
    examples = []
    for number, cells in rows_by_role(path, _COLUMNS, ("use", "score")):
        where, score = at_row(path, number), parse_score(cells["score"], path, number)
        scale = cells["scale"].lower() or scales[0]
        for value, known in ((plain_name(cells["use"]), list(_USES)), (scale, scales), (f"{score:g}", list("12345"))):
            if value not in known:
                message = _(
                    "{where}: “{text}” is none of: {known}.", where=where, text=value[:40], known=", ".join(known)
                )
                raise InputError(message)
        contents: list[Content] = []
        for role in _ROLES:
            if name := cells[f"{role}_file"]:
                file = find_media_file(path.parent, name, where)
                contents.append((role, Media(media_kind_of(file) or "", name, str(file))))
            if cells[role] or (role == "output" and not name):
                contents.append((role, cells[role]))
        lesson = Lesson(int(score), cells["explanation"])
        examples.append(Example(_USES[plain_name(cells["use"])], tuple(contents), scale, lesson))
    if not any(content for example in examples for role, content in example.contents if role == "output"):
        raise InputError(_("{path}: no example has an output or an output_file.", path=path))
    return examples
