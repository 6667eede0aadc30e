"""One step: the input to put to the system, and the fields for its output."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from app.manual.entering import Entry, Step
from engines.errors import InputError
from engines.files import write_atomically
from engines.i18n import _
from engines.models.interface import Response
from engines.models.media_parts import SUFFIXES, content_of
from views.desk import Desk
from views.kit.fields import file_to_save
from views.kit.widgets import Notice, TextView, button, card, column, holder, label, row
from views.manual.attachments import Attachments


class StepForm(QWidget):
    def __init__(self, desk: Desk, *actions: QWidget) -> None:
        super().__init__()
        self._desk = desk
        self.step: Step | None = None
        self._title, self._advice, self.notice = label(role="heading"), label(role="muted", wrap=True), Notice()
        self.input, self._players = TextView(_("Input")), holder(row())
        self._copy = button(
            _("Copy the text"), lambda: QGuiApplication.clipboard().setText(self.step.text if self.step else "")
        )
        self.output = QPlainTextEdit(
            placeholderText=_("Paste the system's whole reply, unchanged."), tabChangesFocus=True
        )
        self.output.setAccessibleName(_("The system's output"))
        self.output_files = Attachments("image", _("The file that the system made"))
        self.screenshots = Attachments("image", _("A screenshot, as evidence"))
        self.refused = QCheckBox(_("The system refused, or gave nothing"))
        for files in (self.output_files, self.screenshots):
            files.refused.connect(self.notice.error)
        asked = card(row(self._title, None, self._copy), self._advice, self._players, self.input, grow=self.input)
        self._answered = column(self.output, self.output_files, self.refused, None, grow=self.output)
        self._answered.setStretch(0, 100)
        answered = card(
            label(_("The system's output"), "heading"),
            self._answered,
            self.screenshots,
            self.notice,
            row(None, *actions),
            grow=self._answered,
        )
        layout = row(asked, answered, spacing=12)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_step(self, step: Step, output_kind: str) -> None:
        self.step = step
        self._title.setText(
            _("Run {run}, item {item}, turn {turn}", run=step.run, item=step.position + 1, turn=step.turn)
        )
        advice = _("Go on in the same conversation.") if step.earlier else _("Start a new conversation for this item.")
        self._advice.setText(
            " ".join([advice, *(f"{name}: {value}" for name, value in step.request.parameters.items())])
        )
        self.input.show_text(step.text)
        self._copy.setEnabled(bool(step.text))
        self._show_media(step)
        self.output_files.kind = output_kind
        self.output_files.setVisible(output_kind != "text")
        self.output.setVisible(output_kind == "text")
        for field in (self.output, self.output_files, self.screenshots):
            field.clear()
        self.refused.setChecked(False)
        self.notice.tell("")
        self.output.setFocus()

    def _show_media(self, step: Step) -> None:
        for old in self._players.children():
            if isinstance(old, QWidget):
                old.hide()
                old.deleteLater()
        self._players.setVisible(bool(step.media))
        for number, file in enumerate(step.media):
            from views.players import player_for

            player, layout = player_for(file.kind, Path(file.path)), self._players.layout()
            player.setMinimumHeight(90 if file.kind == "audio" else 260)
            assert layout
            layout.addWidget(
                holder(column(player, button(_("Save a copy…"), partial(self._save, number)), grow=player))
            )

    def _save(self, number: int) -> None:
        assert self.step
        file, suffix = self.step.media[number], SUFFIXES[self.step.media[number].kind]
        if path := file_to_save(self, f"input-{self.step.position + 1}-{number + 1}{suffix}", f"*{suffix}"):
            self._desk.jobs.start(
                self,
                lambda worker: write_atomically(path, worker.call(content_of, file)),
                lambda _nothing: self.notice.tell(_("Saved: {path}", path=path), "good"),
                self.notice.error,
            )

    def entry(self) -> Entry:
        assert self.step
        text, files = self.output.toPlainText(), tuple(self.output_files.files)
        if not (text.strip() or files or self.refused.isChecked()):
            raise InputError(_("Enter the output, or tick that there was none."))
        return Entry(
            self.step,
            Response(text or None, "refused" if self.refused.isChecked() else "stop", files),
            tuple(self.screenshots.files),
        )
