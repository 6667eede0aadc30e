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
    "rater": "rater raterid subject observer annotator worker 评分员 评分人 评测人员 测评人员 评价人员",
    "item": "item itemid stimulus sample id 样本 样本编号 题号 条目",
    "score": "score rating vote 分数 评分 得分",
}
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
    cells = [[as_text(row.get(column)).strip() for _number, row in table.rows] for column in columns.values()]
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


def read_votes(path: Path) -> list[tuple[str, str, float]]:
    """Rater, item and score. A row with no score, or "not applicable", is no vote."""
    numbers, (raters, items, texts) = _columns_by_role(path, _VOTE_COLUMNS, list(_VOTE_COLUMNS))
    votes, scores = [], dict[str, float]()
    for number, rater, item, text in zip(numbers, raters, items, texts, strict=True):
        if text not in scores:
            scores[text] = 0 if text.lower() in _NOT_APPLICABLE else parse_score(text, path, number)
        if score := scores[text]:
            if not (rater and item):
                raise InputError(_("{where}: a score needs its rater and its item.", where=at_row(path, number)))
            votes.append((rater, item, score))
    if not votes:
        raise InputError(_("{path}: the table holds no score.", path=path))
    return votes
