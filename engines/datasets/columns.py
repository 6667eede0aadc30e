"""What a table's columns mean, from the names that the field uses."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

from engines.datasets.layout import NO_COLUMN
from engines.errors import InputError
from engines.i18n import _

# Best name first. Names are compared without case, width, spaces, hyphens or underscores.
_USUAL_NAMES = {
    "id": "id itemid taskid questionid qid uid imageid 编号 题号 序号 index idx no",
    "input": "input questionstem question prompt problem query instruction text sentence source src "
    "reviewbody review content 输入 题目 问题 题干 试题 提示词 "
    "文本 原文 句子 内容 评论 标题 turns messages conversation conversations dialogue dialog 对话",
    "context": "context passage article document instruction 上下文 材料 文章 指令",
    "reference": "reference references answer answers standardanswer groundtruth gold answerkey correctanswer target "
    "tgt ref translation classname labelname label labels class 参考答案 标准答案 正确答案 正确选项 答案 "
    "参考译文 参考 译文 标签 类别 真值 真实值 实际值 真实标签 真实类别 期望输出 预期输出 预期结果 "
    "expected expectedoutput truth truelabel entities classindex classid labelid category 分类 "
    "transcript transcription caption captions 转写文本 canonicalsolution summary 摘要 star rating",
    "options": "options choices questionchoices 选项 备选项",
    "ability": "ability 能力 能力项 子能力 能力点",
    "image": "image imagepath imagefile img picture photo image1 图片 图像 图片1",
    "audio": "audio audiopath audiofile wav audio1 音频 语音",
    "video": "video videopath videofile video1 视频",
    "mask": "mask maskimage 蒙版",
    "reference_image": "referenceimage 参考图",
    "file": "file filename filepath path 文件 文件名 路径",
    "output": "output modeloutput prediction predictions pred response reply completion hypothesis hyp modelanswer "
    "predicted predictedlabel 输出 模型输出 模型答案 模型回复 实际输出 识别结果 预测值 预测标签 预测类别 "
    "预测 预测结果 回复 模型回答 回答",
    "run": "run 轮次",
}
USUAL_NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}
ITEM_ROLES = [role for role in USUAL_NAMES if role not in ("output", "run")]
NUMBER_COLUMNS = ("classindex", "classid", "labelid")
# Beside a question, these hold the text that it is about.
_QUESTIONS, _PASSAGES = ("question", "题目", "问题"), ("text", "content", "文本", "原文", "内容")
_ALL_NAMES = {name for names in USUAL_NAMES.values() for name in names}
_OPTION = re.compile(r"(?:op|opt|option|choice|answer|选项|答案)?\(?([a-z])[)、]?(?:选项|项)?")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|选项)[0-9]")


def plain_name(name: str) -> str:
    """Also without the marks that forms put on a heading: `*题目（必填）：`."""
    return re.sub(
        r"[\s_\-.*:\ufeff\u200b]|\((必填|选填|可选|required|optional)\)",
        "",
        unicodedata.normalize("NFKC", name).casefold(),
    )


def header_likeness(cells: Sequence[str], also: Sequence[str]) -> int:
    """How many different cells are known column names."""
    names = {plain_name(cell) for cell in cells if len(cell) < 100}
    return len(names & _ALL_NAMES | names & {plain_name(name) for name in also if name})


def option_columns(columns: Sequence[str]) -> dict[str, str]:
    """Option letter to column, for an unbroken run A, B, …"""
    found = {match[1].upper(): column for column in columns if (match := _OPTION.fullmatch(plain_name(column)))}
    numbered = sorted((name for name in columns if _NUMBERED_OPTION.fullmatch(plain_name(name))), key=plain_name)
    found = dict(zip(ascii_uppercase, numbered, strict=False)) | found
    options = {}
    for letter in ascii_uppercase:
        if letter not in found:
            break
        options[letter] = found[letter]
    return options if len(options) > 1 else {}


def assign_roles(path: Path, columns: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Role to column. `chosen` holds the user's own choices, which come first."""
    by_name = {plain_name(column): column for column in reversed(columns)}
    roles = {}
    for role, name in chosen.items():
        if name and name != NO_COLUMN and plain_name(name) not in by_name:
            listed = ", ".join(columns)
            raise InputError(
                _(
                    "{path}: there is no column “{name}”. The columns are: {columns}.",
                    path=path,
                    name=name,
                    columns=listed,
                )
            )
        if name:
            roles[role] = name if name in (*columns, NO_COLUMN) else by_name[plain_name(name)]
    for role, names in USUAL_NAMES.items():
        if role == "context" and plain_name(roles.get("input", "")) in _QUESTIONS:
            names = [*names, *_PASSAGES]
        free = (by_name[name] for name in names if name in by_name and by_name[name] not in roles.values())
        if role not in roles and (column := next(free, None)) is not None:
            roles[role] = column
    return {role: column for role, column in roles.items() if column != NO_COLUMN}


def missing_column(path: Path, role: str, columns: Sequence[str]) -> InputError:
    return InputError(
        _(
            "{path}: no column is named “{role}”. Rename one, or choose it with the setting {role}_column. "
            "The columns are: {columns}.",
            path=path,
            role=role,
            columns=", ".join(column[:40] for column in columns[:30]),
        )
    )
