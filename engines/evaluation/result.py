"""A test's result, as it is stored and shown."""

from msgspec import Struct

from engines.standards.deviations import Deviation


class Figure(Struct, frozen=True):
    """The mean over runs, with its 95% interval. None means unknown or not meaningful, never 0."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    runs: tuple[float | None, ...] = ()
    coverage: float = 1.0  # the share of the items for which it is defined. Below 1, it gets no verdict.
    items: int | None = None  # that it was computed from; None if that is not known apart from the test's


class Latency(Struct, frozen=True):
    """Seconds, over the requests that were sent one at a time."""

    requests: int
    mean: float
    p50: float
    p90: float
    p99: float
    first_token_p50: float | None = None
    throughput: float | None = None  # requests a second


class Result(Struct, frozen=True, kw_only=True):
    task: str
    items: int
    counts: dict[str, int]  # by status, over all runs
    metrics: dict[str, Figure]
    deviations: tuple[Deviation, ...] = ()
    complete: bool = True
    pending: int = 0  # requests not yet made
    causes: dict[str, int] = {}  # of the unanswered
    latency: Latency | None = None
    totals: dict[str, int] = {}  # the counts behind the figures, over all runs
    foreign_classes: tuple[str, ...] = ()  # in the outputs, and not in the data
    is_rated: bool = False  # Its headline is an opinion score.

    @property
    def headline(self) -> tuple[str, Figure] | None:
        return next(iter(self.metrics.items()), None)
