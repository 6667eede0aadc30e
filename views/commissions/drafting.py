"""The terms being edited. Each edit is saved, and its data read, in the background."""

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from app.commissions.estimating import Paces, recorded_paces
from app.commissions.opening import save_draft
from app.commissions.records import Commission, PlannedTask, Terms
from app.commissions.surveying import Survey, is_tested, survey
from app.record.records import Stored
from app.work.worker import Worker
from views.desk import Desk


class LiveDraft(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, desk: Desk, commission: Stored[Commission], terms: Terms) -> None:
        super().__init__(parent)
        self._desk, self.commission = desk, commission
        self.terms = self._saved = terms
        self.paces: Paces = {}
        self._surveys: dict[bytes, Survey] = {}
        self._is_saving = self._is_reading = False

    def _key(self, planned: PlannedTask) -> bytes:
        limited = [limit.metric for limit in planned.limits]
        return msgspec.json.encode((replace(planned, limits=()), limited, self.terms.models))

    def survey_of(self, planned: PlannedTask) -> Survey:
        return self._surveys.get(self._key(planned))

    @property
    def surveys(self) -> list[Survey]:
        return [*map(self.survey_of, self.terms.tasks)]

    @property
    def unread(self) -> dict[bytes, PlannedTask]:
        wanted = {self._key(planned): planned for planned in self.terms.tasks if is_tested(planned)}
        return {key: planned for key, planned in wanted.items() if key not in self._surveys}

    def edit(self, **changes: object) -> None:
        self.adopt(replace(self.terms, **changes))

    def adopt(self, terms: Terms) -> None:
        self.terms = terms
        # A file that could not be read may have been put right.
        self._surveys = {key: found for key, found in self._surveys.items() if not isinstance(found, str)}
        self._save()
        self._read()

    def read_again(self) -> None:
        self._surveys = {}
        self._read()

    def _save(self) -> None:
        """One at a time, so that the last edit is stored last."""
        if self._is_saving or self.terms == self._saved:
            return
        workspace, commission, terms = self._desk.workspace, self.commission, self.terms

        def saved(_nothing: None) -> None:
            self._is_saving, self._saved = False, terms
            self._save()

        def refused(message: str) -> None:
            self._is_saving = False
            self.adopt(self._saved)
            self.failed.emit(message)

        self._is_saving = True
        self._desk.jobs.start(self, lambda _worker: save_draft(workspace, commission, terms), saved, refused)

    def _read(self) -> None:
        if not self._is_reading and (unread := self.unread):
            workspace, jobs, terms = self._desk.workspace, self._desk.jobs, self.terms

            def work(worker: Worker) -> Paces:
                for key, planned in unread.items():
                    jobs.post(self, self._take, {key: survey(workspace, worker, terms, planned)})
                return recorded_paces(workspace)

            def finish(paces: Paces) -> None:
                self._is_reading, self.paces = False, self.paces | paces
                self._read()

            def fail(message: str) -> None:
                self._surveys |= {key: message for key in unread if key not in self._surveys}
                finish({})

            self._is_reading = True
            jobs.start(self, work, finish, fail)
        self.changed.emit()

    def _take(self, surveys: dict[bytes, Survey]) -> None:
        self._surveys |= surveys
        self.changed.emit()
