"""Opinion scores from a plain table of votes."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from engines.evaluation.result import Figure
from engines.rating import statistics


class RaterFigures(Struct, frozen=True):
    items: int
    bias: float | None
    inconsistency: float | None


class VoteSummary(Struct, frozen=True, kw_only=True):
    mos: Figure  # the mean of the items' means, with its interval over items
    alpha_ordinal: float | None
    alpha_interval: float | None
    bt500_applies: bool
    bt500_rejected: list[str]
    distribution: dict[str, int]
    raters: dict[str, RaterFigures]
    items: dict[str, Figure]  # with intervals over raters
    p910_weighted: bool | None  # None where the model does not apply
    p910_scores: dict[str, float]


def summarise_votes(votes: Sequence[tuple[str, str, float]]) -> VoteSummary:
    """Each vote is a rater, an item and a score. A rater's repeated votes on an item are rounds, and are averaged."""
    scores = statistics.Scores(votes)
    bias, inconsistency, quality, is_weighted = statistics.p910_model(scores) or ({}, {}, {}, None)
    rejected, counts = statistics.bt500_rejected(scores), Counter(scores.rater.tolist())
    return VoteSummary(
        mos=statistics.mean_figure(list(scores.item_means().values())),
        alpha_ordinal=statistics.krippendorff_alpha(scores),
        alpha_interval=statistics.krippendorff_alpha(scores, "interval"),
        bt500_applies=rejected is not None,
        bt500_rejected=rejected or [],
        distribution={f"{score:g}": count for score, count in sorted(Counter(vote[2] for vote in votes).items())},
        raters={
            name: RaterFigures(counts[number], bias.get(name), inconsistency.get(name))
            for number, name in enumerate(scores.raters)
        },
        items=statistics.item_figures(scores),
        p910_weighted=is_weighted,
        p910_scores=quality,
    )
