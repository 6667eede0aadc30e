"""One commission: its plan, and then its tests."""

from PySide6.QtWidgets import QTabWidget

from app.commissions.lookup import current_plan
from app.commissions.progress import PlanProgress, progress_of
from app.commissions.records import Commission, Plan, Terms
from app.record.records import Stored
from app.work.worker import Worker
from engines.i18n import _
from views.commissions.drafting import LiveDraft
from views.commissions.plan_editor import PlanEditor
from views.commissions.plan_run import PlanRun
from views.desk import Desk


class CommissionView(QTabWidget):
    def __init__(self, desk: Desk, commission: Stored[Commission], terms: Terms, plan: Stored[Plan] | None) -> None:
        super().__init__()
        self._desk, self._reading = desk, 0
        self.draft = LiveDraft(self, desk, commission, terms)
        self.editor, self.run = PlanEditor(desk, self.draft), PlanRun(desk, commission)
        self.editor.plan = plan
        self.editor.frozen.connect(self._start)
        self.addTab(self.editor, _("1  Plan"))
        self.addTab(self.run, _("2  Run and report"))
        self.setCurrentWidget(self.run if plan and plan.value.terms == terms else self.editor)

    def refresh(self) -> None:
        workspace, commission = self._desk.workspace, self.draft.commission
        reading = self._reading = self._reading + 1

        def read(_worker: Worker) -> PlanProgress | None:
            plan = current_plan(workspace, commission)
            return progress_of(workspace, plan) if plan else None

        def show(progress: PlanProgress | None) -> None:
            if reading == self._reading:  # An earlier reading may finish later.
                self.editor.plan = progress.plan if progress else None
                self.run.show_progress(progress)

        self._desk.jobs.start(self, read, show, self.draft.failed.emit)

    def _start(self, plan: Stored[Plan]) -> None:
        self.editor.plan = plan
        self.setCurrentWidget(self.run)
        self._desk.runs.add_plan(self.draft.commission.value.number, plan)
        self._desk.changed.emit()
