"""A test's items, with a filter and a search."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QHeaderView, QSplitter, QWidget

from app.record.records import Stored
from app.testing.browsing import (
    ItemDetail,
    TestItems,
    item_detail,
    load_test_items,
    marking_notes,
    rescoring_line,
    verdict_text,
)
from app.testing.overruling import possible_rulings
from app.testing.records import Test
from app.testing.rescoring import rescore
from app.testing.responses import AnswerRow
from app.testing.viewing import is_visual, short_answer
from engines.datasets.items import Item
from engines.evaluation.marking import STATUS_NAMES, Answer
from engines.i18n import _
from engines.models.interface import Response
from engines.vision.review import ERROR_NAMES, errors_of
from views.desk import Desk
from views.kit.fields import Choice, line
from views.kit.tables import Column, Table
from views.kit.theme import COLOURS
from views.kit.widgets import Notice, button, column, holder, label, row
from views.results.item_detail import ItemDetailView, verdict_role
from views.results.overrule_dialog import overrule_dialog

Filter = Callable[[Answer], bool]
_INPUT_COLUMN = 2


def _has_status(status: str) -> Filter:
    return lambda answer: answer.status == status


@dataclass(frozen=True)
class _HasError:
    name: str

    def __call__(self, answer: Answer) -> bool:
        return self.name in errors_of(answer.tallies)


def _verdict_colour(row: AnswerRow) -> str:
    return str(getattr(COLOURS, verdict_role(row.answer), COLOURS.text))


class ItemBrowser(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._test: Stored[Test] | None = None
        self._loaded: TestItems | None = None
        self._shown: ItemDetail | None = None
        self._place: tuple[int, int] | None = None  # the chosen item and run, kept when the test is read again
        self._filters: list[tuple[str, Filter]] = [
            (_("All items"), lambda answer: True),
            (_("Right"), lambda answer: answer.is_correct is True),
            (_("Wrong"), lambda answer: answer.status == "ok" and answer.is_correct is False),
            *((_(name), _has_status(status)) for status, name in STATUS_NAMES.items() if status != "ok"),
            (_("Overruled"), lambda answer: answer.is_overruled),
        ]
        self.filter, self.search = Choice(self._filters), line(_("Search ids, inputs and answers"))
        self.filter.setAccessibleName(_("Verdict"))
        self.search.setAccessibleName(_("Search ids, inputs and answers"))
        self.filter.currentIndexChanged.connect(self._choose_filter)
        self.search.textChanged.connect(self._apply_filter)
        columns: list[Column[AnswerRow]] = [
            Column(_("Id"), lambda row: self._item(row).id, 130),
            Column(_("Run no."), lambda row: row.run, 66),
            Column(
                _("Input"), lambda row: self._item(row).input or " ".join(file.name for file in self._item(row).media)
            ),
            Column(_("Answer"), lambda row: short_answer(row.answer), 130),
            Column(
                _("Verdict"),
                lambda row: verdict_text(row.answer) + " *" * row.answer.is_overruled,
                104,
                _verdict_colour,
            ),
        ]
        self.table, self.detail = Table(_("Items"), columns, _("No item matches.")), ItemDetailView(desk.jobs)
        self.table.chosen.connect(self._show_detail)
        self._count, self._notice = label(role="muted"), Notice()
        self.notes = label(role="muted", wrap=True)
        self.overrule_button, self.rescore_button = (
            button(_("Overrule…"), self._overrule),
            button(_("Rescore"), self._rescore),
        )
        self.rescore_button.setToolTip(_("Read the stored replies again, without calling the model."))
        tools = row(self.filter, self.search, self._count, grow=self.search)
        foot = row(self.notes, None, self.rescore_button, self.overrule_button, grow=self.notes)
        foot.setStretch(1, 0)
        self._split = split = QSplitter(childrenCollapsible=False, handleWidth=12)
        split.addWidget(holder(column(tools, self._notice, self.table, foot, grow=self.table, spacing=8)))
        split.addWidget(self.detail)
        split.setSizes([6000, 4400])
        layout = column(split)
        layout.setContentsMargins(0, 12, 0, 0)
        self.setLayout(layout)

    def _item(self, row: AnswerRow) -> Item:
        assert self._loaded
        return self._loaded.items[row.item]

    def show_test(self, test: Stored[Test]) -> None:
        def use(loaded: TestItems) -> None:
            if self._test is test:  # A later choice may have overtaken this one.
                self._loaded = None
                self._fit(loaded)
                self._loaded = loaded
                self._apply_filter()

        if not self._test or self._test.id != test.id:
            self._place = None
            self._notice.tell("")
        self.table.show_rows([])
        self._test, self._loaded, workspace = test, None, self._desk.workspace
        self._desk.jobs.start(self, lambda _worker: load_test_items(workspace, test), use, self._notice.error)

    def _fit(self, loaded: TestItems) -> None:
        """Offers the kinds of error that the test has, and gives pictures the larger side."""
        found = {name for row in loaded.rows for name in errors_of(row.answer.tallies)}
        self.filter.offer(
            [*self._filters, *((_(ERROR_NAMES[name]), _HasError(name)) for name in ERROR_NAMES if name in found)]
        )
        has_pictures = any(is_visual(item, Response()) for item in loaded.items[:50])
        self.table.setColumnHidden(_INPUT_COLUMN, has_pictures and not any(item.input for item in loaded.items))
        modes = QHeaderView.ResizeMode
        self.table.horizontalHeader().setSectionResizeMode(
            _INPUT_COLUMN + 1, modes.Stretch if has_pictures else modes.Interactive
        )
        self._split.setSizes([4200, 6200] if has_pictures else [6000, 4400])

    def _choose_filter(self) -> None:
        if self._loaded:
            keep = self.filter.value()
            self.detail.viewer.show_only(keep.name if isinstance(keep, _HasError) else "")
            self._apply_filter()

    def _apply_filter(self) -> None:
        if not self._loaded:
            return
        keep, words = self.filter.value(), self.search.text().casefold().strip()
        rows = [row for row in self._loaded.rows if keep(row.answer)]
        if words:
            found = [words in item.id.casefold() or words in item.input.casefold() for item in self._loaded.items]
            rows = [row for row in rows if found[row.item] or words in short_answer(row.answer).casefold()]
        self._count.setText(f"{len(rows)} / {len(self._loaded.rows)}")
        places = (number for number, row in enumerate(rows) if self._place and (row.item, row.run) >= self._place)
        self.table.show_rows(rows, select=next(places, 0))

    def _show_detail(self) -> None:
        row = self.table.current()
        self.detail.setEnabled(bool(row))
        self._shown, notes = None, []
        if row and self._loaded:
            self._place, self._shown = (row.item, row.run), item_detail(self._desk.workspace, self._loaded, row)
            self.detail.show_detail(self._shown)
            notes = marking_notes(self._loaded, row)
        self.notes.setText("\n".join(note[:300] for note in notes[-3:]))
        self.notes.setVisible(bool(notes))
        self.overrule_button.setEnabled(
            bool(self._shown and possible_rulings(self._shown.response, self._shown.answer))
        )

    def _overrule(self) -> None:
        if self._test and self._shown and (row := self.table.current()):
            overrule_dialog(self, self._desk, self._test, row.run, self._shown).open()

    def _rescore(self) -> None:
        def finish(message: str, role: str) -> None:
            self.rescore_button.setEnabled(True)
            self._notice.tell(message, role)
            self._desk.changed.emit()

        if test := self._test:
            self.rescore_button.setEnabled(False)
            self._notice.tell(_("Working…"))
            self._desk.jobs.start(
                self,
                partial(rescore, self._desk.workspace, test=test),
                lambda stored: finish(rescoring_line(stored), "good"),
                partial(finish, role="error"),
            )
