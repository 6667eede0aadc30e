"""A panel's figures, worked out from the votes of the raters who count. It only reads."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from app.rating.material import Key
from app.rating.records import Panel
from app.rating.seats import PanelStanding, Sitting, panel_standing
from app.record.workspace import Workspace
from app.testing.records import Opinion, Test
from engines.evaluation.result import Figure
from engines.rating.rubrics import SCORES, Scale
from engines.rating.statistics import Score, Scores, bt500_rejected, krippendorff_alpha, mean_figure, p910_model
from engines.standards.deviations import Deviation

GOLD_TOLERANCE = 1


@dataclass(frozen=True)
class Rated:
    """One test on one indicator."""

    test: Test
    scale: Scale
    figure: Figure
    items: int  # that have a score
    counts: tuple[int, ...]  # of the votes for 1 to 5
    not_applicable: int
    trivial: int  # items whose runs gave one reply, so that a comparison of runs is met without a vote
    scores: dict[int, float]  # each item's mean over its runs, by position


@dataclass(frozen=True)
class Conduct:
    """One rater's work. Bias and inconsistency are on the first indicator."""

    sitting: Sitting
    gold: tuple[int, int]  # within the tolerance, and scored
    bias: float | None
    inconsistency: float | None


@dataclass(frozen=True)
class Analysis:
    standing: PanelStanding
    tests: dict[int, Test]
    rated: list[Rated]  # empty until the panel is complete, so that no one steers it by its figures
    alpha: dict[str, float | None]  # by scale
    raters: list[Conduct]
    rejected: list[str] | None  # by BT.500; None where it does not apply
    p910_weighted: bool | None  # likewise


class _Tally:
    """The counted votes on real items."""

    def __init__(self, standing: PanelStanding) -> None:
        self._key = standing.key
        votes: defaultdict[str, list[Score]] = defaultdict(list)
        self._counts: Counter[tuple[int, str, int | None]] = Counter()
        self.answered: set[tuple[str, str]] = set()
        for sitting in standing.counted:
            for trial in sitting.real_trials:
                stimulus = sitting.ledger.trials[trial].stimulus
                for scale, score in sitting.ledger.votes[trial].items():
                    self._counts[self._key.origins[stimulus].test, scale, score] += 1
                    self.answered.add((stimulus, scale))
                    votes[scale] += [Score(sitting.rater.code, stimulus, score)] if score else []
        self.scores = {scale.id: Scores(votes[scale.id]) for scale in standing.panel.value.rubric.scales}

    def rated(self, test_id: int, test: Test, scale: Scale) -> Rated:
        """Means in turn over rounds, raters, a dialogue's turns (C.2.2), items (C.2.1) and runs (GB/T 45288.2 6.5)."""
        turns: defaultdict[int, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for stimulus, mean in self.scores[scale.id].item_means().items():
            if (origin := self._key.origins[stimulus]).test == test_id:
                for run in origin.runs:
                    turns[origin.item][run].append(mean)
        by_item = {item: {run: fmean(means) for run, means in runs.items()} for item, runs in turns.items()}
        trivial = self._key.identical[test_id] if scale.across_runs else []
        by_item |= {item: dict.fromkeys(range(1, test.runs + 1), max(SCORES)) for item in trivial}
        figure = _figure(dict(sorted(by_item.items())), self._key.weights[test_id], test.runs)
        counts = tuple(self._counts[test_id, scale.id, score] for score in SCORES)
        scores = {item: fmean(runs.values()) for item, runs in by_item.items()}
        return Rated(
            test, scale, figure, len(scores), counts, self._counts[test_id, scale.id, None], len(trivial), scores
        )


def _figure(by_item: dict[int, dict[int, float]], weights: dict[int, float], runs: int) -> Figure:
    def of_run(run: int) -> float | None:
        items = [item for item in by_item if run in by_item[item]]
        return fmean([by_item[item][run] for item in items], [weights[item] for item in items]) if items else None

    values = tuple(map(of_run, range(1, runs + 1)))
    over_items = mean_figure([fmean(each.values()) for each in by_item.values()], [weights[item] for item in by_item])
    if over_items.value is None:
        return Figure(runs=values)
    # The two means differ only where some runs of an item lack a score.
    value = fmean(value for value in values if value is not None)
    if over_items.low is None:
        return Figure(value, runs=values)
    reach = over_items.value - over_items.low
    return Figure(value, value - reach, value + reach, values)


def _gold(sitting: Sitting, key: Key) -> tuple[int, int]:
    hits = [
        abs((votes[gold.scale] or -GOLD_TOLERANCE) - gold.score) <= GOLD_TOLERANCE
        for trial, votes in zip(sitting.ledger.trials, sitting.ledger.votes, strict=True)
        if (gold := key.gold.get(trial.stimulus)) and gold.scale in votes
    ]
    return sum(hits), len(hits)


def _tests_of(workspace: Workspace, panel: Panel) -> dict[int, Test]:
    return {test_id: workspace.get(Test, test_id).value for test_id in panel.tests}


def analyse_panel(workspace: Workspace, standing: PanelStanding) -> Analysis:
    tests, scales = _tests_of(workspace, standing.panel.value), standing.panel.value.rubric.scales
    tally = _Tally(standing if standing.is_complete else PanelStanding(standing.panel, standing.key, ()))
    first = tally.scores[scales[0].id]
    bias, inconsistency, _quality, is_weighted = p910_model(first) or ({}, {}, {}, None)
    return Analysis(
        standing,
        tests,
        [tally.rated(*test, scale) for test in tests.items() for scale in scales if standing.is_complete],
        {scale.id: krippendorff_alpha(tally.scores[scale.id]) for scale in scales},
        [
            Conduct(each, _gold(each, standing.key), bias.get(each.rater.code), inconsistency.get(each.rater.code))
            for each in standing.sittings
        ],
        bt500_rejected(first),
        is_weighted,
    )


def _deviations(standing: PanelStanding, tally: _Tally, test_id: int, rated: Sequence[Rated]) -> list[Deviation]:
    panel, key = standing.panel.value, standing.key
    tuples = {name: origin.scales for name, origin in key.origins.items() if origin.test == test_id}
    unrated = sum(any((name, scale) not in tally.answered for scale in scales) for name, scales in tuples.items())
    drawn = {rater.code for rater in panel.raters}
    counts = (
        ("tuples_unrated", unrated, "GB/T 45288.4 7.2"),
        ("consistency_trivial", max(each.trivial for each in rated), "GB/T 45288.2 A.2 e"),
        ("rater_not_drawn", sum(each.rater.code not in drawn for each in standing.counted), "GB/T 45288.4 7.4 a"),
        ("names_masked", key.masked[test_id], ""),
    )
    return [*panel.deviations, *(Deviation(code, {"count": count}, clause) for code, count, clause in counts if count)]


def opinions_from(workspace: Workspace, standing: PanelStanding) -> dict[int, Opinion]:
    """By test; none until every subset has a rater who counts."""
    if not standing.is_complete:
        return {}
    tally, opinions = _Tally(standing), {}
    for test_id, test in _tests_of(workspace, standing.panel.value).items():
        rated = [tally.rated(test_id, test, scale) for scale in standing.panel.value.rubric.scales]
        metrics = {each.scale.metric: each.figure for each in rated if each.scale.metric and each.items}
        deviations = tuple(_deviations(standing, tally, test_id, rated))
        opinions[test_id] = Opinion(panel=standing.panel.id, metrics=metrics, deviations=deviations)
    return opinions


def opinions_of(workspace: Workspace, panel_id: int) -> dict[int, Opinion]:
    """What the stored opinions must equal, from the votes alone."""
    return opinions_from(workspace, panel_standing(workspace, workspace.get(Panel, panel_id)))
