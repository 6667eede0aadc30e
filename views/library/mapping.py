"""Saying which column holds which part of an item."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from app.library.describing import ROLE_TITLES
from app.library.importing import Preview
from engines.datasets.columns import option_columns
from engines.datasets.layout import NO_COLUMN, Layout
from engines.datasets.media import MEDIA_KINDS
from engines.i18n import _
from engines.options import all_options
from engines.settings import Settings, parse_settings
from engines.standards.catalogue import Task
from views.kit.fields import Choice, line
from views.kit.widgets import form


class ColumnMapping(QWidget):
    """It shows what was recognised, and passes on only what the user has changed."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._chosen: dict[str, str] = {}
        self.sheet: Choice[str] = Choice()
        self.has_header = QCheckBox(_("A row names the columns"))
        self.roles: dict[str, Choice[str]] = {role: Choice() for role in ROLE_TITLES}
        roles = ((_(title), self.roles[role]) for role, title in ROLE_TITLES.items())
        boxes, sizes = all_options()["box_format"], all_options()["sizes"]
        self.classes, self.sizes = line(_("If numbered: their names, or a file")), line(str(sizes.hint))
        self.box_format = Choice((str(title), value) for value, title in boxes.choices.items())
        labels = ((_("Classes"), self.classes), (str(boxes.title), self.box_format), (str(sizes.title), self.sizes))
        self._form = form((_("Sheet"), self.sheet), (_("Header"), self.has_header), *roles, *labels)
        self._form.setVerticalSpacing(5)
        self.setLayout(self._form)
        for role, choice in self.roles.items():
            choice.activated.connect(lambda _place, role=role: self.choose(role, self.roles[role].value()))
        self.sheet.activated.connect(self._other_table)
        self.has_header.clicked.connect(self._other_table)
        for edited in (self.classes.textChanged, self.sizes.textChanged, self.box_format.activated):
            edited.connect(lambda _value: self.changed.emit())
        self.forget()
        self.show_task(None)

    def show_task(self, task: Task | None) -> None:
        self._options = task.options if task else ()
        self._form.setRowVisible(self.box_format, "box_format" in self._options)
        self._form.setRowVisible(self.sizes, "sizes" in self._options)

    def settings(self) -> Settings:
        """For label files that do not describe themselves."""
        given = {"box_format": self.box_format.value(), "sizes": self.sizes.text().strip()}
        options = {name: value for name, value in given.items() if name in self._options}
        return parse_settings({"classes": self.classes.text().strip().replace("，", ","), **options})

    def forget(self) -> None:
        self._chosen = {}
        self.has_header.setChecked(True)
        self.show_preview(Preview())

    def choose(self, role: str, name: str) -> None:
        """A column has one role, so it leaves any other that it was given."""
        self._chosen = {other: each for other, each in self._chosen.items() if each != name or name == NO_COLUMN}
        self._chosen[role] = name
        self.changed.emit()

    def _other_table(self) -> None:
        self._chosen = {}
        self.changed.emit()

    def value(self) -> Layout:
        return Layout(columns=dict(self._chosen), sheet=self.sheet.value(), has_header=self.has_header.isChecked())

    def show_preview(self, seen: Preview) -> None:
        self.sheet.offer([(_("The one with a table"), ""), *((name, name) for name in seen.sheets)])
        self._form.setRowVisible(self.sheet, len(seen.sheets) > 1)
        roles = {"file": next(filter(None, map(seen.roles.get, MEDIA_KINDS)), NO_COLUMN)} | seen.roles
        lettered = "" if self._chosen.get("options") else ", ".join(option_columns(seen.columns).values())
        for role, choice in self.roles.items():
            recognised = [(lettered[:60], "")] if role == "options" and lettered else []
            choice.offer([*recognised, (_("(no column)"), NO_COLUMN), *((name[:60], name) for name in seen.columns)])
            choice.choose("" if recognised else roles.get(role, NO_COLUMN))
            self._form.setRowVisible(choice, bool(seen.columns))
        self._form.setRowVisible(self.has_header, bool(seen.columns or seen.problem or not self.has_header.isChecked()))
