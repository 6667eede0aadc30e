"""Limits, and the rules that turn a figure into a verdict (ISO/IEC 17025 7.8.6). No standard here sets a pass mark."""

import math
from typing import Literal

from msgspec import Struct

from engines.evaluation.result import Figure
from engines.i18n import N_

DecisionRule = Literal["none", "simple", "guard_band"]
RULE_NAMES: dict[DecisionRule, str] = {
    "none": N_("None: results only"),
    "simple": N_("Simple acceptance"),
    "guard_band": N_("Guard band"),
}
RULE_MEANINGS: dict[DecisionRule, str] = {
    "none": N_("Results are stated without a verdict."),
    "simple": N_("A result passes if its value meets the limit. Its interval is not taken into account."),
    "guard_band": N_(
        "A result passes if its whole 95% interval, or the band that the limit names, meets the limit. "
        "It fails if none of it does, and is otherwise inconclusive."
    ),
}

Decision = Literal["pass", "fail", "inconclusive", "pending"]
DECISION_NAMES: dict[Decision, str] = {
    "pass": N_("Meets the limit"),
    "fail": N_("Misses the limit"),
    "inconclusive": N_("Inconclusive"),
    "pending": N_("No result yet"),
}


class Limit(Struct, frozen=True, kw_only=True):
    """The worst value that is accepted. The metric says which way is worse."""

    metric: str
    value: float
    source: str  # who set it: a contract, a specification, the client's claim
    band: float | None = None  # a guard band of fixed width, in place of the interval


def decide(figure: Figure | None, limit: Limit, rule: DecisionRule, *, higher_is_better: bool) -> Decision:
    """A figure that is undefined, for the test or for some of its items, neither passes nor fails."""
    if figure is None:
        return "pending"
    if figure.value is None or figure.coverage < 1:
        return "inconclusive"
    if rule != "guard_band":
        ends = [figure.value]
    elif limit.band is not None:
        ends = [figure.value - limit.band, figure.value + limit.band]
    elif figure.low is not None and figure.high is not None:
        ends = [figure.low, figure.high]
    else:
        return "inconclusive"
    # A mean of runs that equals the limit must not miss it by a rounding error.
    met = [math.isclose(end, limit.value, abs_tol=1e-12) or (end > limit.value) == higher_is_better for end in ends]
    return "pass" if all(met) else "inconclusive" if any(met) else "fail"
