"""Reading the small tables that panels use, and the table `rater,item,score`."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from engines.datasets.columns import plain_name
from engines.datasets.items import as_text, at_row
from engines.datasets.tables import read_table
from engines.errors import InputError
from engines.i18n import _

_VOTE_COLUMNS = {
    "rater": "rater raterid subject observer annotator worker reviewer evaluator 评分员 评分人 评分者 评分人员 评价员 "
    "评价人 评价者 评价人员 评测员 评测人 评测人员 测评员 测评人 测评人员 打分人 评委 专家",
    "item": "item itemid stimulus sample sampleid id 样本 样本编号 样本号 样品 样品编号 题号 题目 条目 编号",
    "score": "score rating vote 分数 评分 得分 打分 分值",
    "counted": "counted 计入",  # As in a panel's exported votes, which hold the excluded raters' too.
    "model": "model system test 模型 模型名称 被测模型 系统",
    "indicator": "indicator dimension criterion 指标 评价指标 维度 评价维度 评分维度",
}
_NOT_COUNTED = ("0", "false", "no", "否")
_NOT_APPLICABLE = ("", "na", "n/a", "-", "—", "不适用")


def _columns_by_role(path: Path, names: Mapping[str, str], needed: Sequence[str]) -> tuple[list[int], list[list[str]]]:
    """The rows' numbers, and each role's cells. `names` gives each role's usual column names, best first."""
    table = read_table(path, " ".join(names.values()).split())
    by_name = {plain_name(column): column for column in reversed(table.columns)}
    columns = {
        role: next((by_name[name] for name in map(plain_name, usual.split()) if name in by_name), "")
        for role, usual in names.items()
    }
    if missing := next((role for role in needed if not columns[role]), None):
        listed = ", ".join(column[:40] for column in table.columns[:30])
        raise InputError(
            _(
                "{path}: there is no column “{name}”. The columns are: {columns}.",
                path=path,
                name=missing,
                columns=listed,
            )
        )
    cells = [
        [as_text(row.get(column)).strip() for _number, row in table.rows] if column else [""] * len(table.rows)
        for column in columns.values()
    ]
    return [number for number, _row in table.rows], cells


def rows_by_role(path: Path, names: Mapping[str, str], needed: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    numbers, columns = _columns_by_role(path, names, needed)
    for number, *cells in zip(numbers, *columns, strict=True):
        yield number, dict(zip(names, cells, strict=True))


def parse_score(text: str, path: Path, row: int) -> float:
    try:
        score = float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        score = 0
    if not 1 <= score <= 5:
        raise InputError(_("{where}: “{text}” is not a score from 1 to 5.", where=at_row(path, row), text=text[:40]))
    return score


def _refuse_mixing(path: Path, numbers: Sequence[int], items: Sequence[str], groups: Sequence[str]) -> None:
    """Votes on an item for two models, or on two indicators, would pass for rounds and be averaged."""
    group_of: dict[str, str] = {}
    for number, item, group in zip(numbers, items, groups, strict=True):
        if group and group_of.setdefault(item, group) != group:
            message = _(
                "{where}: the item “{item}” is rated for both “{first}” and “{second}”. Keep the rows of one model and "
                "one indicator.",
                where=at_row(path, number),
                item=item[:40],
                first=group_of[item][:40],
                second=group[:40],
            )
            raise InputError(message)


def read_votes(path: Path) -> list[tuple[str, str, float]]:
    """Rater, item and score. A row with no score, or "not applicable", is no vote."""
    numbers, (raters, items, texts, counted, *groupings) = _columns_by_role(
        path, _VOTE_COLUMNS, ("rater", "item", "score")
    )
    for groups in filter(any, groupings):
        _refuse_mixing(path, numbers, items, groups)
    votes, scores = [], dict[str, float]()
    for number, rater, item, text, mark in zip(numbers, raters, items, texts, counted, strict=True):
        if mark and mark.lower() in _NOT_COUNTED:
            continue
        if text not in scores:
            scores[text] = 0 if text.lower() in _NOT_APPLICABLE else parse_score(text, path, number)
        if score := scores[text]:
            if not (rater and item):
                raise InputError(_("{where}: a score needs its rater and its item.", where=at_row(path, number)))
            votes.append((rater, item, score))
    if not votes:
        raise InputError(_("{path}: the table holds no score.", path=path))
    return votes
