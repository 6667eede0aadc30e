"""What a run shows of a task's lettered requirements. `Ability.shown_by` names one of CHECKS.

A check says that the model can do a thing at all. How well it does it is the metrics' business.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from engines.answers.kind import Method, kind_name_of
from engines.checklists.measuring import area_of, facts_of, true_regions
from engines.datasets.coverage import ability_of
from engines.datasets.items import Item
from engines.datasets.video import VideoFacts
from engines.evaluation.marking import Answer
from engines.i18n import N_
from engines.standards.catalogue import Ability
from engines.vision import masks, review
from engines.vision.shapes import Anomaly, Region, as_shape

LONG_VIDEO_SECONDS = 60  # GB/T 45288.4 6.2.1 b
FRAME_RATE = 25  # 6.2.4 a
SMALL_AREA = 32 * 32  # the example in 6.1.4, note 2
_LOCATED_IOU = 0.5
_EXAMPLES = 5


class Shown(Struct, frozen=True):
    condition: str  # a message that names the items which count
    items: int
    succeeded: int  # in every run
    examples: tuple[str, ...]  # the ids of some that succeeded, else of some that did not


@dataclass
class Case:
    """One item in one run."""

    item: Item
    answer: Answer
    method: Method
    turns: int

    @property
    def is_success(self) -> bool | None:
        """None where there was nothing to find: rightly finding nothing shows no ability to find."""
        tallies = self.answer.tallies
        if "tp" in tallies:
            return bool(tallies["tp"]) if tallies["tp"] or tallies.get("fn", 1) else None
        if not tallies.get("positive", 1):
            return None
        return self.answer.status == "ok" and bool(tallies.get("correct", tallies.get("aligned", 1)))

    @cached_property
    def videos(self) -> list[VideoFacts]:
        return [facts_of(file) for file in self.item.media if file.kind == "video" and not file.is_reference]

    @cached_property
    def regions(self) -> list[Region]:
        return true_regions(self.item)

    @cached_property
    def hits(self) -> list[tuple[Region, Region]]:
        """The true objects that were found, each with what was found for it."""
        if kind_name_of(self.item, self.method.kinds) == "anomaly":
            return self._located()
        matches = review.item_matches(self.item, self.answer.value, self.method) or review.Matches([], [])
        found = (each for each in matches.truths if each.outcome == "tp" and each.partner is not None)
        pairs = ((each.shape, matches.found[each.partner or 0].shape) for each in found)
        return [(true, ours) for true, ours in pairs if isinstance(true, Region) and isinstance(ours, Region)]

    def _located(self) -> list[tuple[Region, Region]]:
        true, found = (as_shape(value or {}, Anomaly) for value in (self.item.reference, self.answer.value))
        if not ((size := true.size or found.size) and found.objects and self.regions):
            return []
        sides = [
            [each.mask or masks.from_box(each.box or (0, 0, 0, 0), size) for each in side]
            for side in (found.objects, self.regions)
        ]
        table = masks.overlaps(sides[0], sides[1], [False] * len(self.regions)) >= _LOCATED_IOU
        pairs = ((self.regions[column], found.objects[row]) for row, column in zip(*table.nonzero(), strict=True))
        return list({true: ours for true, ours in pairs if true.frame == ours.frame}.items())


Check = Callable[[Case], bool | None]  # None if the item does not count


def _where(counts: Callable[[Case], object]) -> Check:
    return lambda case: case.is_success if counts(case) else None


def _among_objects(holds: Callable[[Sequence[Region]], bool]) -> Check:
    """What holds of the true objects must hold of those that were found."""
    return lambda case: holds([true for true, _ours in case.hits]) if holds(case.regions) else None


def _frame_rate(case: Case) -> float:
    stated = case.item.reference.get("frame_rate") if isinstance(case.item.reference, dict) else None
    return round(case.videos[0].frame_rate if case.videos else stated or 0, 2)


def _at_once(regions: Sequence[Region]) -> bool:
    return any(count > 1 for count in Counter(each.frame for each in regions).values())


def _reappearing(case: Case) -> bool | None:
    """The last match before a true track's gap and the first after it must have one number."""
    frames: defaultdict[int, set[int]] = defaultdict(set)
    for each in case.regions:
        frames[each.track].add(each.frame)
    labelled = sorted({each.frame for each in case.regions})
    # Labels on key frames alone leave gaps that are no absences.
    step = min((later - frame for frame, later in pairwise(labelled)), default=1)
    gaps = [
        (track, frame)
        for track, seen in frames.items()
        for frame, later in pairwise(sorted(seen))
        if later - frame > step
    ]
    if not gaps:
        return None
    numbers: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for true, ours in case.hits:
        numbers[true.track].append((true.frame, ours.track))
    return any(
        before[0] <= frame < after[0] and before[1] == after[1]
        for track, frame in gaps
        for before, after in pairwise(sorted(numbers[track]))
    )


CHECKS: dict[str, tuple[str, Check]] = {
    "answers": (N_("Items"), _where(lambda case: True)),
    "video": (N_("Videos"), _where(lambda case: case.videos or any(each.frame for each in case.regions))),
    "long_video": (
        N_("Videos of 60 s or more"),
        _where(lambda case: any(round(each.seconds, 2) >= LONG_VIDEO_SECONDS for each in case.videos)),
    ),
    "frame_rate": (N_("Videos of 25 frames a second or more"), _where(lambda case: _frame_rate(case) >= FRAME_RATE)),
    "two_rounds": (N_("Exchanges of two or more turns"), _where(lambda case: case.turns > 1)),
    "small_objects": (
        N_("Items with an object under 32 × 32 pixels"),
        _among_objects(lambda regions: any(0 < area_of(each) < SMALL_AREA for each in regions)),
    ),
    "several_objects": (N_("Items with several objects at once"), _among_objects(_at_once)),
    "reappearance": (N_("Videos in which a target returns"), _reappearing),
}


def _shown(condition: str, check: Check, cases: Sequence[Sequence[Case]]) -> Shown:
    verdicts = {}
    for runs in cases:
        # Runs that gave the same answer need one look.
        unlike = [
            case for case in runs if case is runs[0] or (case.answer, case.turns) != (runs[0].answer, runs[0].turns)
        ]
        if found := [verdict for verdict in map(check, unlike) if verdict is not None]:
            verdicts[runs[0].item.id] = all(found)
    succeeded = [name for name, verdict in verdicts.items() if verdict]
    return Shown(condition, len(verdicts), len(succeeded), tuple((succeeded or list(verdicts))[:_EXAMPLES]))


def shown(ability: Ability, cases: Sequence[Sequence[Case]]) -> Shown | None:
    """`cases` has each item's runs. With no check of its own, an ability is shown by the items that name it."""
    if ability.shown_by:
        return _shown(*CHECKS[ability.shown_by], cases)
    cells = {runs[0].item.ability: runs[0].method for runs in cases}
    naming = {cell for cell, method in cells.items() if ability_of(method.task, cell) == ability}
    check = _where(lambda case: case.item.ability in naming)
    return _shown(N_("Items marked with this ability"), check, cases) if naming else None
