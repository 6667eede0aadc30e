"""Keeping a worker at a queue of requests, through its crashes, until the queue is empty or the model is hopeless."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from app.work.worker import Crashed

Slot = TypeVar("Slot")
Row = TypeVar("Row")

# Past these, the fault is the server's or the model's and not an item's, so the work stops and can be resumed.
FAILURES_IN_A_ROW = 40
CRASHES_IN_A_ROW = 3


class Drain:
    def __init__(self) -> None:
        self._failures_in_a_row = self._crashes_in_a_row = 0

    @property
    def is_hopeless(self) -> bool:
        return self._failures_in_a_row >= FAILURES_IN_A_ROW or self._crashes_in_a_row >= CRASHES_IN_A_ROW

    def _note(self, pending: dict[Slot, None], stored: Iterable[tuple[Slot, bool]]) -> None:
        for slot, has_failed in stored:
            del pending[slot]
            self._failures_in_a_row = self._failures_in_a_row + 1 if has_failed else 0
        self._crashes_in_a_row *= bool(self._failures_in_a_row)

    def run(
        self,
        pending: dict[Slot, None],
        start: Callable[[list[Slot], bool], Iterator[list[list[Row]]]],
        store: Callable[[list[Row]], Iterable[tuple[Slot, bool]]],
        crashed: Callable[[Slot, str], Row],
    ) -> None:
        """`start` streams the slots' rows, singly if told to. `store` gives each row's slot, and whether it failed."""
        singly = False
        while pending and not self.is_hopeless:
            stream = start(list(pending), singly)
            try:
                for steps in stream:
                    if rows := [row for step in steps for row in step]:
                        self._note(pending, store(rows))
                    if self.is_hopeless:
                        return
            except Crashed as crash:
                # After a batch crashes its items go singly, until the one to blame is found.
                if singly and pending:
                    self._crashes_in_a_row += 1
                    self._note(pending, store([crashed(next(iter(pending)), str(crash))]))
                singly = not singly
            finally:
                del stream  # A stream that is left early ends its child when it is dropped.
