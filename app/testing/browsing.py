"""A test item by item, for people to read."""

from dataclasses import dataclass

from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Test
from app.testing.responses import AnswerRow, current_answers, response_by_id
from engines.answers.kind import Method, kind_of
from engines.datasets.items import Item, as_text
from engines.evaluation.asking import opening_messages
from engines.evaluation.marking import CAUSE_NAMES, STATUS_NAMES, Answer
from engines.i18n import _
from engines.models.interface import Message, Response


@dataclass(frozen=True)
class TestItems:
    method: Method
    items: list[Item]
    rows: list[AnswerRow]


@dataclass(frozen=True)
class ItemDetail:
    item: Item
    messages: tuple[Message, ...]  # as they were sent
    reference: str
    response: Response
    answer: Answer


def load_test_items(workspace: Workspace, test: Stored[Test]) -> TestItems:
    items = workspace.evidence.get_items(test.value.items)
    return TestItems(test.value.method, items, current_answers(workspace, test.id))


def reference_text(item: Item, method: Method) -> str:
    return kind_of(item, method).ideal_reply(item, method)


def item_detail(workspace: Workspace, test: TestItems, row: AnswerRow) -> ItemDetail:
    item = test.items[row.item]
    response = response_by_id(workspace, row.response_id)
    return ItemDetail(
        item, opening_messages(item, test.method), reference_text(item, test.method), response, row.answer
    )


def answer_text(answer: Answer) -> str:
    if answer.status != "ok":
        return _(CAUSE_NAMES[answer.cause]) if answer.cause else ""
    return "; ".join(map(as_text, answer.value)) if isinstance(answer.value, list) else as_text(answer.value)


def verdict_text(answer: Answer) -> str:
    if answer.status != "ok" or answer.is_correct is None:
        return _(STATUS_NAMES[answer.status])
    return _("Right") if answer.is_correct else _("Wrong")
