"""Where a sitting stands, from its events alone. The station and the workspace work it out alike."""

from collections import Counter
from collections.abc import Iterable, Sequence

from engines.rating.events import Event, Fault, Missed, Vote
from engines.rating.stimuli import Trial

CHANCES = 2  # the first showing and one make-up (GB/T 45288.4 7.2 i). A fault uses up neither.
FAULTS_TO_GIVE_UP = 2


class Ledger:
    def __init__(self, trials: Sequence[Trial], events: Iterable[Event] = ()) -> None:
        self.trials = trials
        self.votes: list[dict[str, int | None]] = [{} for _trial in trials]  # by scale
        self.misses: Counter[int] = Counter()
        self.faults: Counter[int] = Counter()
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        """Raises ValueError for an event that the cycle could not have produced."""
        if not isinstance(event, Vote | Missed | Fault):
            return
        if not (0 <= event.trial < len(self.trials) and self.is_due(event.trial)):
            raise ValueError(event)
        if isinstance(event, Vote):
            if event.scale != self.unanswered(event.trial)[0]:
                raise ValueError(event)
            self.votes[event.trial][event.scale] = event.score
        else:
            (self.misses if isinstance(event, Missed) else self.faults)[event.trial] += 1

    def unanswered(self, trial: int) -> tuple[str, ...]:
        return self.trials[trial].scales[len(self.votes[trial]) :]

    def setbacks(self, trial: int) -> int:
        return self.misses[trial] + self.faults[trial]

    def is_excused(self, trial: int) -> bool:
        """The station could not show it, so it does not count against the rater."""
        return self.faults[trial] >= FAULTS_TO_GIVE_UP

    def is_due(self, trial: int) -> bool:
        if self.trials[trial].lesson and self.setbacks(trial):
            return False
        return bool(self.unanswered(trial)) and self.misses[trial] < CHANCES and not self.is_excused(trial)

    def due(self) -> list[int]:
        """In the order of showing: what was missed or faulty returns at the end."""
        return sorted(filter(self.is_due, range(len(self.trials))), key=self.setbacks)

    def completion(self, trials: Iterable[int]) -> float | None:
        """GB/T 45288.4 7.2 j: the share of these trials that were scored, of those that could be shown."""
        scored = [not self.unanswered(trial) for trial in trials if not self.is_excused(trial)]
        return sum(scored) / len(scored) if scored else None
