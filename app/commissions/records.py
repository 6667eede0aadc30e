"""What the record keeps about operators, commissions and plans.

A commission is the parent of its drafts and plans. A plan is the parent of its tests, so none is ever shared.
"""

from datetime import date
from typing import ClassVar, Literal

from msgspec import Struct

from app.record.records import Record
from engines.i18n import N_
from engines.models.interface import ModelSource
from engines.rating.protocol import Protocol
from engines.settings import Settings
from engines.standards.decisions import DecisionRule, Limit
from engines.standards.deviations import Deviation

Role = Literal["tester", "reviewer", "approver"]
ROLE_NAMES: dict[Role, str] = {"tester": N_("Tester"), "reviewer": N_("Reviewer"), "approver": N_("Approver")}


class Operator(Record, frozen=True, kw_only=True):
    """A member of the lab. The latest record of a name stands; with no roles, the person has left."""

    KIND: ClassVar[str] = "operator"
    name: str
    roles: tuple[Role, ...]


class Commission(Record, frozen=True, kw_only=True):
    """A client's request. A correction has the first record as its parent."""

    KIND: ClassVar[str] = "commission"
    number: str = ""  # given when it is first stored
    client: str
    contact: str = ""  # the client's address, telephone or the like
    item: str  # the item under test
    item_version: str = ""
    received: date | None = None
    due: date | None = None
    place: str = ""  # where the tests are made
    standards: tuple[str, ...] = ()  # their ids


class PlannedTask(Struct, frozen=True, kw_only=True):
    """One task on one data set. Every model of the plan gets the same draw."""

    task: str
    data: str = ""  # a path, a data set in the library or a starter suite
    abilities: tuple[str, ...] = ()  # the letters that the plan claims
    sample: int | None = None
    by_ability: bool = False  # `sample` items are drawn for each ability
    seed: int = 0
    runs: int = 3
    settings: Settings = Settings()
    limits: tuple[Limit, ...] = ()
    panel: Protocol = Protocol()  # for a task that people rate
    outputs: dict[str, str] = {}  # the file of each model whose outputs are imported, by the model's name


class Terms(Struct, frozen=True, kw_only=True):
    """What a plan agrees."""

    model_type: str = ""  # a row of GB/T 45288.2 table 3
    basic_only: bool = False  # The commission does not ask for the enhanced tasks.
    models: tuple[ModelSource, ...] = ()
    tasks: tuple[PlannedTask, ...] = ()
    decision_rule: DecisionRule = "none"
    reasons: dict[str, str] = {}  # for deviations, by `Shortfall.key` or by code


class Shortfall(Struct, frozen=True):
    """A deviation that was known when the plan was made. A frozen one has its reason."""

    deviation: Deviation
    task: str = ""
    position: int | None = None  # among the plan's tasks; None for a task that it lacks

    @property
    def key(self) -> str:
        return f"{self.deviation.code} {self.task}".strip()


class Draft(Record, frozen=True, kw_only=True):
    """Terms that are still being edited. The latest stands."""

    KIND: ClassVar[str] = "plan draft"
    terms: Terms


class Plan(Record, frozen=True, kw_only=True):
    """Frozen terms."""

    KIND: ClassVar[str] = "plan"
    version: int
    reason: str  # for the change from the version before
    sha256: str  # of the evidence file that holds the terms, the prompts and the digests of data and models
    terms: Terms
    shortfalls: tuple[Shortfall, ...]
    item_counts: tuple[dict[str, int], ...]  # for each task, by ability; "" is untagged


class GoAhead(Record, frozen=True, kw_only=True):
    """The decision to run a model's enhanced tasks in its parent plan (GB/T 45288.2 6.1)."""

    KIND: ClassVar[str] = "go ahead"
    model: str
    reason: str
    is_deviation: bool  # The basic tasks were unfinished, or had not met their limits.
