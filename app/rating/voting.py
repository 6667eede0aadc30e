"""Taking votes into the record, and all that follows from them: exclusions, reserves and the tests' figures."""

from dataclasses import dataclass, replace
from pathlib import Path

from app.commissions.operators import require_role
from app.rating.analysis import opinions_from
from app.rating.records import Issued, Panel, Rater, Release, Seat, Votes
from app.rating.roster import roster, unfitness
from app.rating.seats import PanelStanding, Sitting, new_seat, next_reserve, panel_standing
from app.record.change import Change
from app.record.records import Stored
from app.record.workspace import Workspace
from app.testing.records import Opinion
from engines.errors import InputError
from engines.i18n import _
from engines.rating.ballots import read_ballot
from engines.rating.ledger import Ledger


@dataclass(frozen=True)
class Receipt:
    standing: PanelStanding
    sitting: Sitting
    is_new: bool = True
    successor: Rater | None = None


def _why_unfit(standing: PanelStanding, rater: Rater) -> str:
    days, key = standing.panel.value.protocol.training_days, standing.key
    return unfitness(rater, days, to_see=key.is_visual, to_hear=key.has_sound)


def _release(
    workspace: Workspace, change: Change, standing: PanelStanding, sitting: Sitting, release: Release
) -> Rater | None:
    """Returns the reserve who takes the whole subset, if one is left."""
    change.add(release, sitting.seat.id)
    current = {rater.code: rater for rater in roster(workspace)}
    reserves = [current[rater.code] for rater in standing.reserves if not _why_unfit(standing, current[rater.code])]
    if successor := next_reserve(reserves, sitting.rater):
        seat = new_seat(standing.panel.value, standing.key, sitting.seat.value.subset, successor)
        change.add(seat, standing.panel.id)
    return successor


def _shortfall(sitting: Sitting, least: float) -> Release | None:
    if sitting.state != "counted" or not sitting.real_trials:
        return None
    if sitting.completion is not None and sitting.completion < least - 1e-9:
        return Release(cause="completion")
    # Faults are not the rater's doing, but a subset that they left mostly unrated is still to be rated.
    excused = sum(map(sitting.ledger.is_excused, sitting.real_trials))
    return Release(cause="faults") if 2 * excused > len(sitting.real_trials) else None


def _receipt(
    workspace: Workspace, panel: Stored[Panel], rater: Rater, is_new: bool, successor: Rater | None
) -> Receipt:
    standing = panel_standing(workspace, panel)
    return Receipt(standing, standing.sitting_of(rater), is_new, successor)


def import_votes(workspace: Workspace, path: Path) -> Receipt:
    """A file that holds nothing new changes nothing. One from a resumed sitting adds what is new."""
    packs = {stored.value.pack: stored for stored in workspace.all(Issued)}
    ballot, content = read_ballot(path, lambda pack: packs[pack].value.public_key if pack in packs else None)
    issued = packs.get(ballot.pack)
    if not issued or ballot.pack_sha256 != issued.value.sha256:
        raise InputError(_("{path}: the pack was altered before it was rated.", path=path))
    seat = workspace.get(Seat, issued.parent or 0)
    panel, rater, successor = workspace.get(Panel, seat.parent or 0), seat.value.rater, None
    try:
        Ledger(seat.value.trials, ballot.events)
    except ValueError:
        raise InputError(_("{path}: the votes do not fit their pack.", path=path)) from None
    with workspace.change("import votes") as change:
        standing = panel_standing(workspace, panel)
        before = standing.sitting_of(rater)
        if any(known != event for known, event in zip(before.events, ballot.events, strict=False)):
            raise InputError(
                _("{path}: other votes of {name} on this panel were imported before.", path=path, name=rater.name)
            )
        if added := ballot.events[len(before.events) :]:
            file = workspace.evidence.put(content)
            change.add_evidence([file])
            change.add(Votes(pack=ballot.pack, ballot=file, events=added), seat.id)
            after = replace(before, events=ballot.events)
            sittings = tuple(after if each is before else each for each in standing.sittings)
            if release := _shortfall(after, panel.value.protocol.completion):
                successor = _release(workspace, change, standing, after, release)
            elif not standing.is_complete:
                for test, opinion in opinions_from(workspace, PanelStanding(panel, standing.key, sittings)).items():
                    change.add(opinion, test)
    return _receipt(workspace, panel, rater, bool(added), successor)


def replace_rater(workspace: Workspace, panel: Stored[Panel], rater: Rater, reason: str) -> Receipt:
    """For a rater who cannot sit, or whose station failed. Reports print the reason."""
    require_role(workspace, "tester")
    if not reason.strip():
        raise InputError(_("A reason is needed."))
    with workspace.change("replace rater") as change:
        standing = panel_standing(workspace, panel)
        if (sitting := standing.sitting_of(rater)).release:
            raise InputError(_("{name} has been replaced already.", name=rater.name))
        successor = _release(workspace, change, standing, sitting, Release(cause="decision", reason=reason.strip()))
        for test in panel.value.tests:
            if (last := workspace.latest(Opinion, test)) and last.value.panel == panel.id and last.value.metrics:
                change.add(Opinion(panel=panel.id, metrics={}), test)  # The figures no longer stand.
    return _receipt(workspace, panel, rater, True, successor)


def call_up(workspace: Workspace, panel: Stored[Panel], rater: Rater) -> Receipt:
    """Gives a subset for which no reserve is left to someone else on the roster."""
    require_role(workspace, "tester")
    with workspace.change("call up rater") as change:
        standing = panel_standing(workspace, panel)
        if not standing.vacant_subsets:
            raise InputError(_("Every subset of this panel has its rater."))
        is_seated = any(sitting.rater.code == rater.code for sitting in standing.sittings)
        if reason := _("Has sat on this panel already") if is_seated else _why_unfit(standing, rater):
            raise InputError(f"{rater.name}: {reason}")
        change.add(new_seat(panel.value, standing.key, standing.vacant_subsets[0], rater), panel.id)
    return _receipt(workspace, panel, rater, True, None)
