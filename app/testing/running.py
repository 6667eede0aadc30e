"""Running a test, or what is left of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from app.commissions.order_of_work import check_may_run
from app.rating.quiet import turn_to_run
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.encoding import encode_galleries, galleries_of, gallery_line
from app.testing.outcomes import exclusively, record_outcome, standing_of
from app.testing.records import Launch, Test
from app.testing.responses import Marked, add_responses, current_answers
from app.work.draining import Drain
from app.work.worker import Worker
from engines.datasets.predictions import Outputs
from engines.environment import Environment, current_environment
from engines.evaluation.asking import ask
from engines.evaluation.marking import Answer, mark
from engines.evaluation.result import Result
from engines.evaluation.wording import counts_line
from engines.evidence import EvidenceStore, portable
from engines.models import sources
from engines.models.imported import ImportedOutputs
from engines.models.interface import Model, faulted
from engines.settings import Settings, with_delivery_of

Slot = tuple[int, int]  # a run, from 1, and an item's position


class Progress(Struct, frozen=True):
    """Sent only once what it tells of is on disk."""

    test: int
    done: int
    total: int
    counts: dict[str, int]
    answers: list[tuple[int, Answer]]  # new since the last, by run
    gallery: tuple[int, int] = (0, 0)  # entries embedded and of how many, which comes before the first query

    @property
    def line(self) -> str:
        return gallery_line(*self.gallery) if self.gallery[0] < self.gallery[1] else counts_line(self.counts)


def _load(test: Test) -> Environment:
    return current_environment({} if test.outputs else sources.load(test.model).runtime)


def _model_of(test: Test, store: EvidenceStore, run: int) -> Model:
    if not test.outputs:
        return sources.load(test.model)
    outputs = msgspec.json.decode(store.get(test.outputs[run - 1]), type=Outputs)
    return ImportedOutputs(dict(zip(outputs, store.located(list(outputs.values())), strict=True)))


def _ask_and_mark(
    test: Test,
    store: EvidenceStore,
    settings: Settings,
    slots: Sequence[Slot],
    singly: bool,
    galleries: dict[int, tuple[str, ...]],
) -> Iterator[list[Marked]]:
    items = store.get_items(test.items)
    method = replace(test.method, examples=tuple(store.located(test.method.examples)))
    for run in range(1, test.runs + 1):
        model, method = _model_of(test, store, run), replace(method, encoded=galleries[run])
        positions = [item for slot_run, item in slots if slot_run == run]
        for group in [[position] for position in positions] if singly else [positions]:
            asked = [items[position] for position in group]
            for step in ask(model, asked, method, settings, test.seed_of_run(run)):
                indexes, responses = [pair[0] for pair in step], store.put_media([pair[1] for pair in step])
                answers = mark([(asked[index], each) for index, each in zip(indexes, responses, strict=True)], method)
                rows = zip(indexes, portable(responses), answers, strict=True)
                yield [Marked(run, group[index], response, answer) for index, response, answer in rows]


class _Run:
    def __init__(
        self, workspace: Workspace, worker: Worker, test: Stored[Test], report: Callable[[Progress], None]
    ) -> None:
        self._workspace, self._worker, self._test, self._report = workspace, worker, test, report
        self._counts: Counter[str] = Counter()
        rows = current_answers(workspace, test.id)
        failed = {(row.run, row.item): None for row in rows if row.answer.status == "failed"}
        asked = {(row.run, row.item) for row in rows}
        slots = ((run, item) for run in range(1, test.value.runs + 1) for item in range(test.value.item_count))
        # Items that failed before come last, so that they cannot keep the others from being asked.
        self._queues = [dict.fromkeys(slot for slot in slots if slot not in asked), dict.fromkeys(sorted(failed))]
        self._tell([(row.run, row.answer) for row in rows if row.answer.status != "failed"])

    def _tell(self, answers: list[tuple[int, Answer]], gallery: tuple[int, int] = (0, 0)) -> None:
        self._counts.update(answer.status for _run, answer in answers)
        total = self._test.value.runs * self._test.value.item_count
        self._report(Progress(self._test.id, self._counts.total(), total, dict(self._counts), answers, gallery))

    def _store(self, rows: list[Marked]) -> list[tuple[Slot, bool]]:
        add_responses(self._workspace, self._test.id, rows)
        self._tell([(row.run, row.answer) for row in rows])
        return [((row.run, row.item), row.answer.status == "failed") for row in rows]

    def finish(self, settings: Settings) -> None:
        if any(self._queues):
            environment = self._worker.call(_load, self._test.value)
            with self._workspace.change("start test") as change:
                change.add(Launch(environment=environment, settings=settings), self._test.id)
            encode_galleries(self._workspace, self._worker, self._test, settings, lambda *done: self._tell([], done))
        galleries = galleries_of(self._workspace, self._test)

        def start(slots: list[Slot], singly: bool) -> Iterator[list[list[Marked]]]:
            self._worker.call(_load, self._test.value)  # Loading is not held to an item's time-out.
            job = (self._test.value, self._workspace.evidence, settings, slots, singly, galleries)
            return self._worker.stream(_ask_and_mark, *job, patience=settings.timeout + 5)

        drain = Drain()
        for pending in self._queues:
            drain.run(pending, start, self._store, lambda slot, cause: Marked(*slot, faulted(cause), Answer("failed")))


def run_test(
    workspace: Workspace,
    worker: Worker,
    test: Stored[Test],
    report: Callable[[Progress], None] = lambda progress: None,
    delivery: Settings | None = None,
) -> Result:
    """Asks whatever has no reply yet, failed items included. A complete test gives its stored result."""
    with exclusively(workspace, test):
        result = standing_of(workspace, test).result
        if result and result.complete:
            return result
        check_may_run(workspace, test)
        method = test.value.method
        settings = with_delivery_of(method.settings, delivery or method.settings)
        if method.task.standard.one_at_a_time:
            settings = replace(settings, concurrency=settings.concurrency or 1)
        if test.value.model.source.kind != sources.MANUAL:  # Its outputs come from app.manual.
            with turn_to_run():
                _Run(workspace, worker, test, report).finish(settings)
        return record_outcome(workspace, worker, test)
