"""A panel in words and tables, the same on the command line, in the window and in the report."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from app.rating.analysis import Analysis, Conduct, Rated
from app.rating.records import GENDER_NAMES, Rater
from app.rating.seats import STATE_NAMES, PanelStanding, Sitting
from app.testing.records import Test
from engines.evaluation import wording
from engines.evaluation.wording import UNKNOWN
from engines.i18n import N_, _
from engines.rating.events import Event, Feedback, Played, Timed
from engines.rating.wording import decimal, rater_model, screening

if TYPE_CHECKING:
    from app.rating.voting import Receipt


def share(value: float | None) -> str:
    """Rounded down, so that a rater just below r is never shown at r."""
    return UNKNOWN if value is None else f"{int(value * 1000 + 1e-6) / 10:g}%"


def test_name(test: Test) -> str:
    return f"#{test.number} {test.model.source.name}"


def progress(standing: PanelStanding) -> str:
    if standing.is_complete:
        return _("Complete")
    if standing.vacant_subsets:
        return _("Needs another rater")
    return _("{done} of {total} raters done", done=len(standing.counted), total=standing.panel.value.protocol.active)


def _group(raters: Sequence[Rater]) -> str:
    return ", ".join(f"{rater.code} ({_(GENDER_NAMES[rater.gender])})" for rater in raters)


def panel_facts(analysis: Analysis) -> list[tuple[str, str]]:
    panel, key = analysis.standing.panel.value, analysis.standing.key
    protocol, gains = panel.protocol, [each.gain for each in key.media.values() if each.loudness is not None]
    order = _("one indicator at a time") if protocol.order == "one_at_a_time" else _("indicators in turn on each tuple")
    converted = sum(each.was_converted for each in key.media.values())
    cycle = _(
        "p: a clip's length, {image:g} s an image, {text:g} s a character or word; g {g:g} s; d {d:g} s; r {r}",
        image=protocol.image_seconds,
        text=protocol.text_seconds,
        g=protocol.scoring_seconds,
        d=protocol.blank_seconds,
        r=share(protocol.completion),
    )
    loudness = _(
        "{target:g} LUFS, by gains from {low:+.1f} to {high:+.1f} dB",
        target=protocol.loudness or 0,
        low=min(gains, default=0),
        high=max(gains, default=0),
    )
    facts = [
        (_("Tests"), ", ".join(map(test_name, analysis.tests.values()))),
        (_("Rubric"), _("{name}, version {version}", name=panel.rubric.name, version=panel.rubric.version)),
        (_("Indicators"), ", ".join(str(scale.name) for scale in panel.rubric.scales)),
        (_("Active raters"), _group(panel.raters[: protocol.active])),
        (_("Reserve raters"), _group(panel.raters[protocol.active :])),
        (
            _("Assignment"),
            _(
                "Items in each subset: {own}; shared by all: {shared}; training: {training}; gold: {gold}; seed {seed}",
                own=key.subset_items,
                shared=key.shared_items,
                training=len(key.training),
                gold=len(key.gold),
                seed=panel.seed,
            ),
        ),
        (_("Timing"), cycle),
        (_("Rounds"), f"{protocol.rounds}; {order}"),
        (_("Dialogue window"), f"w = {protocol.window}" if panel.rubric.per_turn else ""),
        (_("Item weights"), protocol.weight_column),
        (_("Loudness"), loudness if gains else ""),
        (_("Clips converted without loss"), str(converted or "")),
        *_playback_facts([event for sitting in analysis.standing.counted for event in sitting.events]),
    ]
    return [(name, value) for name, value in facts if value]


def _playback_facts(events: Sequence[Event]) -> list[tuple[str, str]]:
    errors = [abs(each.actual - each.planned) * 1000 for each in events if isinstance(each, Timed) and each.ran_out]
    clips = [each for each in events if isinstance(each, Played)]
    frames = {name: sum(getattr(clip, name) for clip in clips) for name in ("frames", "decoded", "shown")}
    kept = _(
        "{count} phases; 99% ended within {usual:.1f} ms of their deadline, all within {worst:.1f} ms",
        count=len(errors),
        usual=np.percentile(errors or [0], 99, method="higher"),
        worst=max(errors, default=0),
    )
    shown = _("{shown} shown and {decoded} decoded, of {frames}", **frames)
    return [(_("Timing kept"), kept if errors else ""), (_("Video frames"), shown if frames["frames"] else "")]


# Tables: each column's title, and its cell.
RATED_COLUMNS: tuple[tuple[str, Callable[[Rated], str]], ...] = (
    (N_("Test"), lambda each: test_name(each.test)),
    (N_("Indicator"), lambda each: str(each.scale.name)),
    (N_("MOS"), lambda each: wording.number("mos", each.figure.value)),
    (N_("95% interval"), lambda each: wording.interval("mos", each.figure)),
    (N_("Items"), lambda each: str(each.items)),
    (N_("Votes for 1 to 5"), lambda each: " / ".join(map(str, each.counts))),
    (N_("N/A"), lambda each: str(each.not_applicable)),
)
CONDUCT_COLUMNS: tuple[tuple[str, Callable[[Conduct], str]], ...] = (
    (N_("Subset"), lambda each: str(each.sitting.seat.value.subset + 1)),
    (N_("State"), lambda each: _(STATE_NAMES[each.sitting.state])),
    (N_("Scored"), lambda each: f"{each.sitting.scored} / {len(each.sitting.real_trials)}"),
    (N_("Completion"), lambda each: share(each.sitting.completion)),
    (N_("Missed"), lambda each: str(each.sitting.ledger.misses.total())),
    (N_("Faults"), lambda each: str(each.sitting.ledger.faults.total())),
    (N_("Gold"), lambda each: "{} / {}".format(*each.gold) if each.gold[1] else UNKNOWN),
    (N_("Bias"), lambda each: decimal(each.bias, "+.2f")),
    (N_("Inconsistency"), lambda each: decimal(each.inconsistency)),
)


def agreement_facts(analysis: Analysis) -> list[tuple[str, str]]:
    scales = analysis.standing.panel.value.rubric.scales
    alphas = "; ".join(f"{scale.name} {decimal(analysis.alpha[scale.id])}" for scale in scales)
    return [
        (_("Krippendorff's alpha (ordinal)"), alphas),
        (_("ITU-T P.910 annex E"), f"{scales[0].name}: {rater_model(analysis.p910_weighted)}"),
        (_("ITU-R BT.500 screening"), screening(analysis.rejected)),
    ]


def replacement_lines(standing: PanelStanding) -> list[str]:
    return [
        _("{rater} was replaced: {reason}", rater=sitting.rater.code, reason=sitting.release.reason)
        for sitting in standing.sittings
        if sitting.release and sitting.release.reason
    ]


def feedback_of(sitting: Sitting) -> str:
    return "\n".join(event.text for event in sitting.events if isinstance(event, Feedback) and event.text)


def receipt_lines(receipt: "Receipt") -> list[str]:
    sitting, standing = receipt.sitting, receipt.standing
    if not receipt.is_new:
        return [_("{name}: these votes were imported before. Nothing has changed.", name=sitting.rater.name)]
    lines = [f"{sitting.rater.name}: {_(STATE_NAMES[sitting.state])} ({sitting.scored} / {len(sitting.real_trials)})"]
    if receipt.successor:
        lines.append(_("{name} takes over the whole subset, and needs a pack.", name=receipt.successor.name))
    if standing.vacant_subsets:
        lines.append(_("No reserve is left. Call up another rater from the roster."))
    if standing.is_complete:
        lines.append(
            _("Panel {number} is complete. Its figures are with the results.", number=standing.panel.value.number)
        )
    return lines
