"""One item in one run: what was sent, what came back, and how it was read."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImageReader, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from app.testing.browsing import ItemDetail, answer_text, verdict_text
from engines.evaluation.marking import Answer
from engines.evaluation.wording import duration
from engines.i18n import N_, _
from engines.models.interface import Response
from views.kit.widgets import Notice, TextView, column, label, row

PICTURE_SIZE = 150
_ROLES = {"system": N_("System"), "user": N_("User"), "assistant": N_("Model")}


def verdict_role(answer: Answer) -> str:
    if answer.status != "ok":
        return "warning"
    return {True: "good", False: "error", None: "info"}[answer.is_correct]


def _reply_text(response: Response) -> str:
    reasoning = f"[{_('Reasoning')}]\n{response.reasoning}\n\n" if response.reasoning else ""
    return reasoning + (response.output or response.fault)


def _measures(response: Response) -> str:
    tokens = _("{count} tokens", count=response.output_tokens) if response.output_tokens is not None else ""
    seconds = duration(response.seconds) if response.alone and response.seconds is not None else ""
    attempts = _("{count} attempts", count=response.attempts) if response.attempts > 1 else ""
    return " · ".join(filter(None, (tokens, seconds, attempts)))


class ItemDetailView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.picture, self._measures = Notice(), QLabel(), label(role="muted")
        self.sent, self.reply, self.reference = TextView(_("Input")), TextView(_("Reply")), TextView(_("Reference"))
        self.reference.setMaximumHeight(60)
        layout = column(
            self.verdict,
            label(_("Input"), "muted"),
            row(self.picture, self.sent, grow=self.sent),
            row(label(_("Reply"), "muted"), None, self._measures),
            self.reply,
            label(_("Reference"), "muted"),
            self.reference,
            spacing=4,
        )
        self.setLayout(layout)

    def show_detail(self, detail: ItemDetail) -> None:
        read = answer_text(detail.answer)
        self.verdict.tell(
            " · ".join(filter(None, (verdict_text(detail.answer), " ".join(read[:120].split())))),
            verdict_role(detail.answer),
        )
        turns = [f"[{_(_ROLES[message.role])}]\n{message.text}" for message in detail.messages]
        text = "\n\n".join(turns) if len(turns) > 1 else detail.messages[0].text
        self.sent.show_text(text or "\n".join(file.name for file in detail.item.media))
        self.reply.show_text("\n\n".join(map(_reply_text, (*detail.response.earlier, detail.response))))
        self.reference.show_text(detail.reference)
        self._measures.setText(_measures(detail.response))
        image = next((file for file in detail.item.media if file.kind == "image" and not file.is_reference), None)
        self.picture.setVisible(bool(image))
        if image:
            reader = QImageReader(image.path)
            reader.setAutoTransform(True)
            reader.setScaledSize(reader.size().scaled(PICTURE_SIZE, PICTURE_SIZE, Qt.AspectRatioMode.KeepAspectRatio))
            self.picture.setPixmap(QPixmap.fromImage(reader.read()))
