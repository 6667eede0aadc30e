"""Finding a test's replies without decoding them all. SQLite does the work, which leaves the window free."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from app.record.change import as_json
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.testing.responses import AnswerRow, decode_answer
from engines.datasets.items import Item
from engines.evidence import EvidenceStore

# Each item and run's last response, with its last answer. Further conditions may follow, and use the index.
CURRENT_ANSWERS = """
    FROM responses CROSS JOIN answers ON answers.id = (SELECT max(id) FROM answers WHERE response = responses.id)
    WHERE test = ?1 AND NOT EXISTS (
        SELECT 1 FROM responses AS later
        WHERE test = ?1 AND run = responses.run AND item = responses.item AND later.id > responses.id)"""
SECONDS = "json_extract(responses.body, '$.seconds')"
_STATUS, _CORRECT = "json_extract(answers.body, '$.status')", "json_extract(answers.body, '$.tallies.correct')"
_VERDICTS = {
    "right": f"{_CORRECT} = 1",
    "wrong": f"{_STATUS} = 'ok' AND {_CORRECT} = 0",
    "unanswered": f"{_STATUS} = 'unanswered'",
    "truncated": f"{_STATUS} = 'truncated'",
    "failed": "failed",
    "overruled": "json_extract(answers.body, '$.is_overruled')",
}
MOST_SEARCHED_CHARACTERS = 200


class Narrowing(Struct, frozen=True):
    """The replies behind a mark of a chart."""

    title: str = ""
    positions: Sequence[int] | None = None
    run: int = 0
    seconds: tuple[float, float] | None = None
    alone: bool = False


class Search(Struct, frozen=True):
    verdict: str = ""
    error: str = ""  # a kind of error in a picture
    words: str = ""
    within: Narrowing = Narrowing()


def numbers_in(listed: str | None) -> NDArray[np.int64]:
    """What SQLite's group_concat gave: one value crosses into Python far sooner than many rows."""
    return np.fromstring(listed or "", np.int64, sep=",")


class StoredItems(Sequence[Item]):
    """Each is decoded when it is looked at."""

    def __init__(self, store: EvidenceStore, sha256: str) -> None:
        self._store, self.lines = store, store.get(sha256).split(b"\n")[:-1]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, position: int) -> Item:  # type: ignore[override]
        return self._store.located([msgspec.json.decode(self.lines[position], type=Item)])[0]


def answer_row(workspace: Workspace, test_id: int, item: int, run: int) -> AnswerRow:
    query = f"SELECT responses.id, answers.body {CURRENT_ANSWERS} AND run = ?2 AND item = ?3"
    response_id, body = workspace.query(query, [test_id, run, item])[0]
    return AnswerRow(run, item, response_id, decode_answer(body))


class FoundRows(Sequence[AnswerRow]):
    """By item, then run. Each is read by its key when it is looked at."""

    def __init__(self, workspace: Workspace, test: Stored[Test], keys: NDArray[np.int64]) -> None:
        keys = np.sort(keys)
        self._keys, self._runs = keys[np.diff(keys, prepend=-1) > 0], test.value.runs
        self._read = lru_cache(256)(lambda item, run: answer_row(workspace, test.id, item, run))

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, place: int) -> AnswerRow:  # type: ignore[override]
        item, run = divmod(int(self._keys[place]), self._runs)
        return self._read(item, run + 1)

    def place_of(self, item: int, run: int) -> int:
        """Of that reply, or else of the next."""
        return int(np.searchsorted(self._keys, item * self._runs + run - 1))


def _pattern(words: str) -> str:
    """For GLOB, since LIKE ignores case only in ASCII."""

    def either_case(character: str) -> str:
        cases = {each for each in (character, character.lower(), character.upper()) if len(each) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or character in "*?[" else character

    return f"*{''.join(map(either_case, words[:MOST_SEARCHED_CHARACTERS]))}*"


def find_rows(workspace: Workspace, test: Stored[Test], items: StoredItems, search: Search) -> FoundRows:
    parameters: list[object] = [test.id]

    def given(value: object) -> str:
        parameters.append(value)
        return f"?{len(parameters)}"

    within, conditions = search.within, [_VERDICTS[search.verdict]] if search.verdict else []
    if search.error:
        conditions.append(f"{given(search.error)} IN (SELECT key FROM json_each(answers.body, '$.tallies.errors'))")
    if within.positions is not None:
        conditions.append(f"+item IN (SELECT value FROM json_each({given(as_json(within.positions))}))")
    if within.run:
        conditions.append(f"run = {given(within.run)}")
    if within.seconds:
        conditions.append(
            f"NOT failed AND {SECONDS} >= {given(within.seconds[0])} AND {SECONDS} < {given(within.seconds[1])}"
        )
    if within.alone:
        conditions.append("json_extract(responses.body, '$.alone')")
    if words := search.words.strip():
        pattern, listed = given(_pattern(words)), given(b"[%b]" % b",".join(items.lines))
        conditions.append(
            f"""(+item IN (SELECT key FROM json_each(CAST({listed} AS TEXT))
                WHERE json_extract(value, '$.id') GLOB {pattern} OR json_extract(value, '$.input') GLOB {pattern})
            OR json_extract(responses.body, '$.output') GLOB {pattern}
            OR json_extract(answers.body, '$.value') GLOB {pattern})"""
        )
    source = CURRENT_ANSWERS if conditions else "FROM responses WHERE test = ?1"  # The index alone says what was asked.
    query = " AND ".join([f"SELECT group_concat(item * {given(test.value.runs)} + run - 1) {source}", *conditions])
    return FoundRows(workspace, test, numbers_in(workspace.query(query, parameters)[0][0]))


def error_kinds(workspace: Workspace, test_id: int) -> set[str]:
    bodies = f"SELECT answers.body {CURRENT_ANSWERS}"
    return {
        name
        for (name,) in workspace.query(
            f"SELECT DISTINCT key FROM ({bodies}), json_each(body, '$.tallies.errors')", [test_id]
        )
    }
