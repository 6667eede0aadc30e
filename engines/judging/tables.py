"""Reading the table `judge,model,score`."""

import re
import unicodedata
from pathlib import Path

from engines.datasets.items import at_row
from engines.errors import InputError
from engines.i18n import _
from engines.judging.cross import Crossed, Mark, combine
from engines.judging.rules import Stopping
from engines.rating.tables import rows_by_role

_COLUMNS = {
    "judge": "judge judgemodel reviewer evaluator rater 裁判 裁判模型 评委 评分模型",
    "model": "model candidate modelname 模型 被测模型 被评模型 受测模型",
    "score": "score rating 分数 评分 得分",
    "question": "question questionid item itemid 问题 题目 题号 样本",
}
_NO_SCORE = ("", "na", "n/a", "-", "—", "不适用")
# Not 1,000, which could be one or a thousand.
_SCORE = re.compile(r"(?:\d{1,6}(?:\.\d*|,\d{1,2}|,\d{4,})?|\.\d+)(?:e[-+]?\d{1,2})?")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _read_marks(path: Path) -> tuple[list[Mark], list[str]]:
    marks: list[Mark] = []
    names: dict[str, str] = {}  # A name keeps its first spelling, whatever its case or width later.
    for number, cells in rows_by_role(path, _COLUMNS, ["judge", "model", "score"]):
        text = _plain(cells["score"])
        judge, model = (names.setdefault(_plain(cells[role]), cells[role]) for role in ("judge", "model"))
        if text in _NO_SCORE:
            continue
        if not (judge and model):
            raise InputError(_("{where}: a score needs its judge and its model.", where=at_row(path, number)))
        if not _SCORE.fullmatch(text):
            raise InputError(
                _(
                    "{where}: “{text}” is not a score of 0 or more.",
                    where=at_row(path, number),
                    text=cells["score"][:40],
                )
            )
        marks.append(Mark(judge, model, float(text.replace(",", ".")), cells["question"]))
    return marks, [name for name in names.values() if name]


def combine_table(path: Path, stopping: Stopping) -> Crossed:
    """A row with no score is a missing cell. Several rows for one cell are averaged."""
    marks, names = _read_marks(path)
    try:
        return combine(marks, stopping, names)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
