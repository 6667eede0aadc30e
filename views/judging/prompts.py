"""Editing the judges' prompts."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.judging.prompts import save_prompts
from app.judging.records import MODE_NAMES
from engines.i18n import LANGUAGE_NAMES, Bilingual, _
from engines.judging.prompts import FIELDS, Prompt, bundled_prompts
from views.desk import Desk
from views.kit.fields import Choice, line
from views.kit.widgets import Notice, button, card, column, label, row


class PromptsView(QWidget):
    def __init__(self, desk: Desk, notice: Notice) -> None:
        super().__init__()
        self._desk, self._notice = desk, notice
        self._prompts: dict[str, Prompt] = {}
        self._drafts: dict[str, Prompt] = {}  # Edits outlast a look at the other prompt.
        self._shown = "score"
        self.which = Choice([(_(MODE_NAMES["score"]), "score"), (_(MODE_NAMES["pairwise"]), "pairwise")])
        self.which.setAccessibleName(_("Prompt"))
        self.which.setMinimumWidth(200)
        self.which.currentIndexChanged.connect(self._switch)
        self._version = label(role="muted")
        self.templates = {language: QPlainTextEdit(tabChangesFocus=True) for language in LANGUAGE_NAMES}
        self.reminders = {language: line() for language in LANGUAGE_NAMES}
        sides, reminder = row(spacing=12), _("Reminder after an unreadable verdict")
        for language, name in LANGUAGE_NAMES.items():
            template = self.templates[language]
            template.setAccessibleName(name)
            self.reminders[language].setAccessibleName(reminder)
            parts = label(name, "muted"), template, label(reminder, "muted"), self.reminders[language]
            sides.addLayout(column(*parts, grow=template, spacing=6), 1)
        self.save_button = button(_("Save as a new version"), self._save, "primary")
        restore = button(_("Use Hengjian's wording"), lambda: self._fill(bundled_prompts()[self._shown]))
        hint = _(
            "A judge is asked in the language of the items. These fields are filled in: {fields}",
            fields=" ".join(f"{{{name}}}" for name in FIELDS),
        )
        top = row(self.which, self._version, None, restore, self.save_button)
        layout = column(card(top, label(hint, "muted", wrap=True), sides, grow=sides))
        layout.setContentsMargins(0, 12, 0, 0)
        self.setLayout(layout)

    def show_prompts(self, prompts: dict[str, Prompt]) -> None:
        earlier, self._prompts = self._prompts, prompts
        if earlier.get(self._shown) != prompts[self._shown]:
            self._fill(prompts[self._shown])

    def _fill(self, prompt: Prompt) -> None:
        self._version.setText(_("Version {number}", number=self._prompts[self._shown].version))
        for language in LANGUAGE_NAMES:
            self.templates[language].setPlainText(prompt.template.in_language(language))
            self.reminders[language].setText(prompt.reminder.in_language(language))
            self.reminders[language].setCursorPosition(0)

    def _typed(self) -> Prompt:
        template = Bilingual(self.templates["zh"].toPlainText(), self.templates["en"].toPlainText())
        return Prompt(0, template, Bilingual(self.reminders["zh"].text(), self.reminders["en"].text()))

    def _switch(self) -> None:
        self._drafts[self._shown], self._shown = self._typed(), self.which.value()
        self._fill(self._drafts.get(self._shown, self._prompts[self._shown]))

    def _save(self) -> None:
        workspace, name, prompt = self._desk.workspace, self._shown, self._typed()

        def saved(prompts: dict[str, Prompt]) -> None:
            self.show_prompts(prompts)
            self._notice.tell(_("New judgings use version {number}.", number=prompts[name].version), "good")

        self._desk.jobs.start(self, lambda _worker: save_prompts(workspace, {name: prompt}), saved, self._notice.error)
