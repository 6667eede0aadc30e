"""Every test in the workspace, down to each reply."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget

from app.testing.exporting import export_answers
from app.testing.outcomes import Standing, leave_out_failed, standings
from app.work.worker import Worker
from engines.evaluation.result import Result
from engines.i18n import _
from views.desk import Desk, Page
from views.kit.fields import FormDialog, file_to_save, line, required
from views.kit.tables import Table
from views.kit.widgets import button, card, column
from views.results.checklist import ChecklistView
from views.results.error_analysis import ErrorAnalysis
from views.results.item_browser import ItemBrowser
from views.results.summary import SummaryView
from views.results.tests_table import standing_columns


class ResultsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._wanted: int | None = None
        self.tests = Table(_("Tests"), standing_columns(), _("No tests yet. Start one on the Run page."))
        self.summary, self.browser, self.tabs = SummaryView(), ItemBrowser(desk), QTabWidget()
        self.tabs.addTab(self.summary, _("Summary"))
        self.tabs.addTab(self.browser, _("Item by item"))
        self.errors, self.checklist = ErrorAnalysis(desk), ChecklistView(desk)
        self.tabs.addTab(self.errors, _("Error analysis"))
        self.tabs.addTab(self.checklist, _("Checklist"))
        self.tests.chosen.connect(self._show_test)
        self.tabs.currentChanged.connect(self._show_test)
        self.resume_button = button(_("Resume"), self._resume)
        self.leave_out_button = button(_("Leave out failed items…"), self._leave_out)
        self._export_button = button(_("Export answers…"), self._export)
        self._detail = card(self.tabs)
        self.lay_out(
            _("Results"),
            _("Each result is the mean of its runs, with a 95% interval over items."),
            column(self.tests, self._detail, grow=self._detail),
            self.resume_button,
            self.leave_out_button,
            self._export_button,
            button(_("Report…"), lambda: desk.go_to.emit("reports", None), "primary"),
        )
        self._show_tests([])

    def reveal(self, subject: object) -> None:
        self._wanted = subject if isinstance(subject, int) else None

    def refresh(self) -> None:
        workspace = self.desk.workspace
        self.desk.jobs.start(self, lambda _worker: standings(workspace), self._show_tests, self.notice.error)

    def _show_tests(self, found: list[Standing]) -> None:
        newest_first = found[::-1]
        ids = [standing.test.id for standing in newest_first]
        self.tests.show_rows(newest_first, ids.index(self._wanted) if self._wanted in ids else 0)
        self.tests.fit_height(most_rows=3)

    def _show_test(self) -> None:
        standing = self.tests.current()
        self.tabs.setVisible(bool(standing))
        self._export_button.setEnabled(bool(standing and standing.replies))
        self.resume_button.setVisible(bool(standing and standing.state != "complete"))
        self.leave_out_button.setVisible(bool(standing and standing.can_leave_out_failed))
        if not standing:
            return
        self._wanted = standing.test.id
        shown = self.tabs.currentWidget()
        if isinstance(shown, SummaryView | ChecklistView):
            shown.show_standing(standing)
        elif isinstance(shown, ItemBrowser | ErrorAnalysis):
            shown.show_test(standing.test)

    def _resume(self) -> None:
        if standing := self.tests.current():
            test = standing.test
            self.desk.runs.add(f"{test.value.method.task.name} · {test.value.model.source.name}", lambda _worker: test)
            self.desk.go_to.emit("run", None)

    def _leave_out(self) -> None:
        standing, reason = self.tests.current(), line()
        assert standing

        def prepare() -> Callable[[Worker], Result]:
            return partial(leave_out_failed, self.desk.workspace, test=standing.test, reason=required(reason))

        FormDialog(
            self,
            self.desk.jobs,
            title=_("Leave out failed items"),
            explanation=_(
                "The test is scored without the items whose requests failed. Reports print who decided it, and why."
            ),
            fields=[(_("Reason"), reason)],
            action=_("Record the decision"),
            prepare=prepare,
            done=lambda _result: self.desk.changed.emit(),
        ).open()

    def _export(self) -> None:
        standing, workspace = self.tests.current(), self.desk.workspace
        if standing and (path := file_to_save(self, f"test-{standing.test.value.number}.jsonl", "*.jsonl")):
            self.desk.jobs.start(
                self,
                lambda _worker: export_answers(workspace, standing.test, path),
                lambda _nothing: self.notice.tell(_("Saved: {path}", path=path), "good"),
                self.notice.error,
            )


PAGE = ResultsPage
