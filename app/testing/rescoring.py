"""Reading a test's stored replies again. No model is called, and no overruling is undone."""

from collections.abc import Sequence
from itertools import islice

from app.commissions.operators import require_role
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.corrections import Rescoring
from app.testing.encoding import method_of_run
from app.testing.outcomes import exclusively, record_outcome
from app.testing.records import Test
from app.testing.responses import AnswerRow, current_answers, insert_answers, responses_by_id
from app.work.worker import Worker
from engines.answers.kind import Method
from engines.datasets.items import Item
from engines.evaluation.marking import READING_VERSION, Answer, mark
from engines.models.interface import Response

REPLIES_AT_ONCE = 2000


def _changed(
    pairs: Sequence[tuple[Item, Response]], rows: Sequence[AnswerRow], method: Method
) -> list[tuple[int, Answer]]:
    """A machine with no sandbox leaves alone what one that had it found."""
    return [
        (row.response_id, new)
        for row, new in zip(rows, mark(pairs, method), strict=True)
        if "not_run" not in new.tallies and not new.reads_as(row.answer)
    ]


def rescore(workspace: Workspace, worker: Worker, test: Stored[Test]) -> Stored[Rescoring]:
    require_role(workspace, "tester")
    with exclusively(workspace, test):
        items, changed = workspace.evidence.get_items(test.value.items), []
        rows = [row for row in current_answers(workspace, test.id) if row.answer.status != "failed"]
        for run in range(1, test.value.runs + 1):
            method = method_of_run(workspace, test, run)
            open_rows = (row for row in rows if row.run == run and not row.answer.is_overruled)
            while batch := list(islice(open_rows, REPLIES_AT_ONCE)):
                responses = responses_by_id(workspace, [row.response_id for row in batch])
                pairs = [(items[row.item], response) for row, response in zip(batch, responses, strict=True)]
                changed += worker.call(_changed, pairs, batch, method)
        rescoring = Rescoring(version=READING_VERSION, replies=len(rows), changed=len(changed))
        with workspace.change("rescore") as change:
            stored = change.add(rescoring, test.id)
            insert_answers(change, changed)
        record_outcome(workspace, worker, test)
        return stored
