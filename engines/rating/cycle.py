"""The timed cycle of GB/T 45288.4 7.2, as a state machine with no screen and no timer of its own.

    notice → blank (d) → loading → showing (p) → scoring (g) → saved → scoring … → blank

Its owner calls `tick` at each deadline and several times a second between, and shows whatever state it is in.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from engines.errors import explain
from engines.rating.events import Event, Fault, FaultCause, Missed, Timed, Vote
from engines.rating.ledger import Ledger
from engines.rating.packs import Pack
from engines.rating.stimuli import Stimulus, Trial

Phase = Literal["notice", "blank", "loading", "showing", "scoring", "saved", "lesson", "break", "finished"]
Notice = Literal["training", "rating", "make_up", "paused", "rested", "halted"]

ON_SHOW: tuple[Phase, ...] = ("loading", "showing", "scoring", "saved")
SAVED_SECONDS = 0.25  # long enough to be seen, and to keep a double tap from scoring the next indicator
LOADING_SECONDS = 10
STALL_SECONDS = 1


class Cycle:
    def __init__(self, pack: Pack, ledger: Ledger, store: Callable[[Event], None], clock: Callable[[], float]) -> None:
        """`store` returns once a vote is on disk, or raises OSError. `clock` is monotonic, in seconds."""
        self.pack, self.ledger, self._store, self._clock = pack, ledger, store, clock
        self.phase: Phase = "notice"
        self.notice: Notice = "rating"
        self.position = 0  # of the trial
        self.scale = ""
        self.score: int | None = None  # the last that was saved
        self.setback: Literal["", "missed", "fault"] = ""  # how the last trial ended
        self.error = ""
        self.wants_pause = False
        self.planned: float | None = None
        self.step = 0  # counts the phases, so that the owner can tell when one has begun
        self._began = self._last_tick = clock()
        self._worked = 0.0
        self._section: tuple[Notice, int] | None = None
        self._advance()

    @property
    def trial(self) -> Trial:
        return self.pack.trials[self.position]

    @property
    def stimulus(self) -> Stimulus:
        return self.pack.stimuli[self.trial.stimulus]

    @property
    def remaining(self) -> float | None:
        """Seconds to the deadline; None while the cycle waits for the rater."""
        return None if self.planned is None else self._began + self.planned - self._clock()

    def _log(self, event: Event) -> None:
        self._store(event)
        self.ledger.add(event)

    def _enter(self, phase: Phase, planned: float | None = None) -> None:
        self.phase, self.planned, self.step = phase, planned, self.step + 1
        self._began = self._last_tick = self._clock()

    def _announce(self, notice: Notice) -> None:
        self.notice = notice
        self._enter("notice")

    def _end_phase(self, *, ran_out: bool = False) -> None:
        actual = self._clock() - self._began
        self._worked += actual
        if self.planned is not None:
            self._log(Timed(self.phase, self.position, self.planned, round(actual, 6), ran_out))

    @contextmanager
    def _halting_if_unstored(self) -> Iterator[None]:
        """Nothing is acknowledged or held against the rater; the trial is shown again once there is room."""
        try:
            yield
        except OSError as error:
            self.error = explain(error)
            self._announce("halted")

    def _advance(self) -> None:
        protocol, due = self.pack.protocol, self.ledger.due()
        if not due:
            self._enter("finished")
            return
        self.position = due[0]
        section: tuple[Notice, int] = ("training" if self.trial.lesson else "rating", self.trial.section)
        section = ("make_up", 0) if self.ledger.setbacks(self.position) else section
        if protocol.break_minutes and self._worked >= protocol.work_minutes * 60:
            self._enter("break", protocol.break_minutes * 60)
        elif section != self._section:
            self._section = section
            self._announce(section[0])
        elif self.wants_pause:
            self._announce("paused")
        else:
            self._enter("blank", protocol.blank_seconds)

    def _ask(self) -> None:
        if unanswered := self.ledger.unanswered(self.position):
            self.scale = unanswered[0]
            self._enter("scoring", None if self.trial.lesson else self.pack.protocol.scoring_seconds)
        elif self.trial.lesson:
            self._enter("lesson")
        else:
            self._advance()

    def _run_out(self) -> None:
        self._end_phase(ran_out=True)
        if self.phase == "blank":
            self.setback, self.scale = "", self.ledger.unanswered(self.position)[0]
            self._enter("loading", LOADING_SECONDS)
        elif self.phase == "scoring":
            self._log(Missed(self.position))
            self.setback = "missed"
            self._advance()
        elif self.phase == "break":
            self._worked = 0
            self._announce("rested")
        else:
            self._ask()

    def tick(self) -> None:
        gap, self._last_tick = self._clock() - self._last_tick, self._clock()
        is_over = (remaining := self.remaining) is not None and remaining <= 0
        is_stalled = gap > STALL_SECONDS and self.phase in ("showing", "scoring") and remaining is not None
        if is_stalled or (is_over and self.phase == "loading"):
            self.fault("stall")
        elif is_over:
            with self._halting_if_unstored():
                self._run_out()

    def proceed(self) -> None:
        """The rater has read a notice or a lesson."""
        if self.phase in ("notice", "lesson"):
            if self.phase == "notice" and self._clock() - self._began >= self.pack.protocol.break_minutes * 60:
                self._worked = 0
            self.wants_pause, self.setback = self.wants_pause and self.phase == "lesson", ""
            self._advance()

    def presented(self) -> None:
        """The first frame is on the screen, so p begins."""
        if self.phase == "loading":
            with self._halting_if_unstored():
                waited = Timed("loading", self.position, 0, round(self._clock() - self._began, 6), False)
                self._enter("showing", self.stimulus.seconds)
                self._log(waited)

    def vote(self, score: int | None) -> None:
        """A key that comes outside the scoring period is no vote."""
        step = self.step
        self.tick()
        if self.step != step or self.phase != "scoring":
            return
        if score is not None or self.pack.scale(self.scale).optional:
            with self._halting_if_unstored():
                self._end_phase()
                self._log(Vote(self.position, self.scale, score, round(self._clock() - self._began, 3)))
                self.score = score
                self._enter("saved", SAVED_SECONDS)

    def fault(self, cause: FaultCause) -> None:
        if self.phase in ON_SHOW and self.ledger.is_due(self.position):
            with self._halting_if_unstored():
                self._end_phase()
                self._log(Fault(self.position, cause))
                self.setback = "fault"
                self._advance()

    def note(self, event: Event) -> None:
        """Logs what only the station knows."""
        with self._halting_if_unstored():
            self._log(event)
