"""Overruling how one reply was read."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.record.records import Stored
from app.testing.browsing import ItemDetail, reading_text
from app.testing.overruling import RULING_NAMES, Decision, overrule, possible_rulings
from app.testing.records import Test
from app.work.worker import Worker
from engines.evaluation.result import Result
from engines.i18n import _
from views.desk import Desk
from views.kit.fields import Choice, FormDialog, line, required
from views.kit.widgets import TextView, label


def overrule_dialog(
    parent: QWidget, desk: Desk, test: Stored[Test], run: int, detail: ItemDetail
) -> FormDialog[Result]:
    ruling = Choice((_(RULING_NAMES[name]), name) for name in possible_rulings(detail.response, detail.answer))
    reply, reason = TextView(_("Reply")), line(_("Why. Reports print it."))
    answer = QPlainTextEdit(tabChangesFocus=True, placeholderText=_("As a model would write it, such as B or 42"))
    reply.show_text(detail.response.output or "")
    reply.setMaximumHeight(150)
    answer.setMaximumHeight(70)
    ruling.currentIndexChanged.connect(lambda: answer.setEnabled(ruling.value() == "read_as"))

    def prepare() -> Callable[[Worker], Result]:
        decision = Decision(
            item_id=detail.item.id, run=run, ruling=ruling.value(), answer=answer.toPlainText(), reason=required(reason)
        )
        return partial(overrule, desk.workspace, test=test, decision=decision)

    dialog = FormDialog(
        parent,
        desk.jobs,
        title=_("Overrule the reading"),
        explanation=_(
            "It holds for every run with this very reply. Reports print both readings, your name and the reason."
        ),
        fields=[
            (_("Reply"), reply),
            (_("Read as"), label(reading_text(detail.answer), wrap=True)),
            (_("Your ruling"), ruling),
            (_("Answer"), answer),
            (_("Reason"), reason),
        ],
        action=_("Record the decision"),
        prepare=prepare,
        done=lambda _result: desk.changed.emit(),
    )
    answer.setFocus()
    return dialog
