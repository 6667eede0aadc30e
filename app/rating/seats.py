"""Where each rater of a panel stands, and who takes a subset over (GB/T 45288.4 7.2 j)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from app.rating.material import Key, key_of
from app.rating.records import Issued, Panel, Rater, Release, Seat, Votes
from app.record.records import Stored
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.i18n import N_, _
from engines.rating.drawing import draw_trials
from engines.rating.events import Event
from engines.rating.ledger import Ledger

State = Literal["waiting", "out", "begun", "counted", "completion", "faults", "decision"]
STATE_NAMES: dict[State, str] = {
    "waiting": N_("Not begun"),
    "out": N_("Pack exported"),
    "begun": N_("Partly rated"),
    "counted": N_("Counted"),
    "completion": N_("Excluded: too few scored"),
    "faults": N_("Replaced: playback faults"),
    "decision": N_("Replaced by decision"),
}


@dataclass(frozen=True)
class Sitting:
    """A seat, with all that has come back from it."""

    seat: Stored[Seat]
    key: Key
    packs: tuple[Issued, ...]
    pack_used: str
    events: tuple[Event, ...]
    release: Release | None

    @property
    def rater(self) -> Rater:
        return self.seat.value.rater

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.seat.value.trials, self.events)

    @cached_property
    def real_trials(self) -> list[int]:
        """Without the training and gold items."""
        return [number for number, trial in enumerate(self.seat.value.trials) if trial.stimulus in self.key.origins]

    @property
    def scored(self) -> int:
        return sum(not self.ledger.unanswered(trial) for trial in self.real_trials)

    @property
    def completion(self) -> float | None:
        return self.ledger.completion(self.real_trials) if self.events else None

    @cached_property
    def state(self) -> State:
        if self.release:
            return self.release.cause
        if not self.ledger.due():
            return "counted"
        return "begun" if self.events else "out" if self.packs else "waiting"

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "out", "begun")


@dataclass(frozen=True)
class PanelStanding:
    panel: Stored[Panel]
    key: Key
    sittings: tuple[Sitting, ...]

    @property
    def counted(self) -> list[Sitting]:
        return [sitting for sitting in self.sittings if sitting.state == "counted"]

    @property
    def is_complete(self) -> bool:
        return len(self.counted) == self.panel.value.protocol.active

    @property
    def reserves(self) -> list[Rater]:
        seated = {sitting.rater.code for sitting in self.sittings}
        return [rater for rater in self.panel.value.raters if rater.code not in seated]

    @property
    def vacant_subsets(self) -> list[int]:
        held = {sitting.seat.value.subset for sitting in self.sittings if not sitting.release}
        return [subset for subset in range(self.panel.value.protocol.active) if subset not in held]

    def sitting_of(self, rater: Rater) -> Sitting:
        for sitting in self.sittings:
            if sitting.rater.code == rater.code:
                return sitting
        raise InputError(_("{name} has no subset in panel {number}.", name=rater.name, number=self.panel.value.number))


def _sitting(workspace: Workspace, seat: Stored[Seat], key: Key) -> Sitting:
    votes, release = [each.value for each in workspace.all(Votes, seat.id)], workspace.latest(Release, seat.id)
    return Sitting(
        seat,
        key,
        tuple(each.value for each in workspace.all(Issued, seat.id)),
        votes[0].pack if votes else "",
        tuple(event for each in votes for event in each.events),
        release.value if release else None,
    )


def panel_standing(workspace: Workspace, panel: Stored[Panel]) -> PanelStanding:
    key = key_of(workspace.evidence, panel.value)
    return PanelStanding(panel, key, tuple(_sitting(workspace, seat, key) for seat in workspace.all(Seat, panel.id)))


def new_seat(panel: Panel, key: Key, subset: int, rater: Rater) -> Seat:
    blocks, scales = [*key.subsets[subset], *key.common], [scale.id for scale in panel.rubric.scales]
    trials = draw_trials(blocks, scales, panel.protocol, f"{panel.seed}/order/{rater.code}")
    return Seat(subset=subset, rater=rater, trials=(*key.training, *trials))


def next_reserve(reserves: Sequence[Rater], leaving: Rater) -> Rater | None:
    """The first drawn of the same gender, which keeps the balance, or else the first drawn."""
    return min(reserves, key=lambda rater: rater.gender != leaving.gender, default=None)
