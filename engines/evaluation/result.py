"""A test's result, as it is stored and shown."""

from msgspec import Struct

from engines.standards.deviations import Deviation


class Figure(Struct, frozen=True):
    """The mean over runs, with its 95% interval. None means unknown or not meaningful, never 0."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    runs: tuple[float | None, ...] = ()


class Latency(Struct, frozen=True):
    """Seconds, over the requests that were sent one at a time."""

    requests: int
    mean: float
    p50: float
    p90: float
    p99: float
    first_token_p50: float | None = None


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

    @property
    def headline(self) -> tuple[str, Figure] | None:
        return next(iter(self.metrics.items()), None)
