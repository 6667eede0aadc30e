"""The tests that this window has been asked to run, one after another. It outlives any page."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.live import LiveTrace, LiveView
from app.testing.outcomes import Standing, standing_of
from app.testing.records import Test
from app.testing.running import run_test
from app.work.worker import Worker
from engines.settings import Settings
from views.kit.jobs import Job, Jobs

Prepare = Callable[[Worker], Stored[Test]]


class RunQueue(QObject):
    changed = Signal()  # anything below
    ended = Signal()  # a test stopped, for whatever reason

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(parent)
        self._workspace, self._jobs = workspace, jobs
        self.waiting: deque[tuple[str, Prepare, Settings | None]] = deque()
        self.job: Job | None = None
        self.title = ""
        self.live: LiveView | None = None
        self.last: Standing | None = None
        self.was_stored = False  # The last test had finished before it was asked for.
        self.errors: list[str] = []

    def add(self, title: str, prepare: Prepare, delivery: Settings | None = None) -> None:
        self.waiting.append((title, prepare, delivery))
        if not self.job:
            self.errors = []
            self._start_next()
        self.changed.emit()

    def toggle_pause(self) -> None:
        if self.job:
            (self.job.worker.resume if self.job.worker.is_paused else self.job.worker.pause)()
            self.changed.emit()

    def cancel(self) -> None:
        """Stops the running test and those that wait. Each can be resumed."""
        self.waiting.clear()
        if self.job:
            self.job.worker.cancel()

    def _start_next(self) -> None:
        self.title, prepare, delivery = self.waiting.popleft()
        self.live = self.last = None

        def work(worker: Worker) -> Standing:
            test = prepare(worker)
            trace = LiveTrace(test.value)
            run_test(
                self._workspace, worker, test, lambda step: self._jobs.post(self, self._show, trace.add(step)), delivery
            )
            return standing_of(self._workspace, test)

        self.job = self._jobs.start(self, work, self._finish, self._fail)

    def _show(self, live: LiveView) -> None:
        self.live = live
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.errors.append(message)
        self._finish(None)

    def _finish(self, standing: Standing | None) -> None:
        self.job, self.last, self.was_stored = None, standing, self.live is None
        if self.waiting:
            self._start_next()
        self.changed.emit()
        self.ended.emit()
