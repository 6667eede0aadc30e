"""What the record keeps about data sets and tests."""

from typing import ClassVar

from app.record.records import Record
from engines.answers.kind import Method
from engines.environment import Environment
from engines.evaluation.result import Figure, Result
from engines.models.interface import ModelIdentity
from engines.settings import Settings
from engines.standards.deviations import Deviation


class Test(Record, frozen=True, kw_only=True):
    """One model on one draw of items for one task, run several times. Its responses are its alone."""

    KIND: ClassVar[str] = "test"
    number: int
    data: int
    items: str  # the evidence file that holds the drawn items; a response names its item's position there
    item_count: int
    seed: int
    runs: int
    model: ModelIdentity
    method: Method
    deviations: tuple[Deviation, ...]
    outputs: tuple[str, ...] = ()  # for imported outputs, the evidence file of each run's
    position: int = 0  # among the tasks of its plan, if a plan is its parent

    def seed_of_run(self, run: int) -> int:
        return self.seed + run


class Launch(Record, frozen=True, kw_only=True):
    """A start or a resumption of its parent test."""

    KIND: ClassVar[str] = "launch"
    environment: Environment
    settings: Settings


class FailedLeftOut(Record, frozen=True, kw_only=True):
    """The decision to score its parent test without the items whose requests failed."""

    KIND: ClassVar[str] = "failed left out"
    reason: str


class Outcome(Record, frozen=True, kw_only=True):
    """Its parent test's result, from the answers that were stored before it."""

    KIND: ClassVar[str] = "outcome"
    result: Result


class Opinion(Record, frozen=True, kw_only=True):
    """Its parent test's figures from a panel of people. The latest stands."""

    KIND: ClassVar[str] = "opinion"
    panel: int
    metrics: dict[str, Figure]
    deviations: tuple[Deviation, ...] = ()
