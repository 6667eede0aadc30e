"""The tests that this window has been asked to run, one after another. It outlives any page."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from app.commissions.records import Plan
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.live import LiveTrace, LiveView
from app.testing.outcomes import Standing, standing_of
from app.testing.records import Test
from app.testing.running import Progress, run_test
from app.work.worker import Worker
from engines.settings import Settings
from views.kit.jobs import Job, Jobs

Prepare = Callable[[Worker], Stored[Test]]
Work = Callable[[Worker], Standing | None]


class RunQueue(QObject):
    changed = Signal()  # anything below
    ended = Signal()  # a test stopped, for whatever reason

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(parent)
        self._workspace, self._jobs = workspace, jobs
        self.waiting: deque[tuple[str, Work]] = deque()
        self.job: Job | None = None
        self.title = ""
        self.live: LiveView | None = None
        self.last: Standing | None = None
        self.was_stored = False  # The last test had finished before it was asked for.
        self.errors: list[str] = []
        self._trace: LiveTrace | None = None  # the job thread's

    def add(self, title: str, prepare: Prepare, delivery: Settings | None = None) -> None:
        def work(worker: Worker) -> Standing:
            test = prepare(worker)
            self._trace = LiveTrace(test.value)
            run_test(self._workspace, worker, test, self._report, delivery)
            return standing_of(self._workspace, test)

        self.enqueue(title, work)

    def add_plan(self, title: str, plan: Stored[Plan]) -> None:
        """Its tests share one worker, so each model loads once."""

        def starting(test: Stored[Test]) -> None:
            self._trace = LiveTrace(test.value)
            self._jobs.post(self, self._go_on_to, test.value)

        def work(worker: Worker) -> None:
            from app.commissions.running import run_plan

            self._jobs.post(self, self.errors.extend, run_plan(self._workspace, worker, plan, self._report, starting))

        self.enqueue(title, work)

    def toggle_pause(self) -> None:
        if self.job:
            (self.job.worker.resume if self.job.worker.is_paused else self.job.worker.pause)()
            self.changed.emit()

    def cancel(self) -> None:
        """Stops the running test and those that wait. Each can be resumed."""
        self.waiting.clear()
        if self.job:
            self.job.worker.cancel()

    def enqueue(self, title: str, work: Work) -> None:
        self.waiting.append((title, work))
        if not self.job:
            self.errors = []
            self._start_next()
        self.changed.emit()

    def _start_next(self) -> None:
        self.title, work = self.waiting.popleft()
        self.live = self.last = None
        self.job = self._jobs.start(self, work, self._finish, self._fail)

    def _report(self, progress: Progress) -> None:
        assert self._trace
        self._jobs.post(self, self._show, self._trace.add(progress))

    def _go_on_to(self, test: Test) -> None:
        self.title, self.live = f"{test.method.task.name} · {test.model.source.name}", None
        self.changed.emit()
        self.ended.emit()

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
