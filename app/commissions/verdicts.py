"""Each test's results against the limits that its plan agreed."""

from collections.abc import Iterable

from msgspec import Struct

from app.commissions.lookup import plan_of_test
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from engines.evaluation.result import Figure
from engines.standards.decisions import Decision, DecisionRule, Limit, decide


class Verdict(Struct, frozen=True):
    limit: Limit
    rule: DecisionRule
    figure: Figure | None
    decision: Decision  # DECISION_NAMES has its words


def amount_text(metric_id: str, value: float) -> str:
    """A limit is never rounded."""
    from engines.metrics.metric import all_metrics

    return f"{value * 100:.10g}%" if all_metrics()[metric_id].is_ratio else f"{value:.10g}"


def limit_text(limit: Limit) -> str:
    """Such as "≥ 60%"."""
    from engines.metrics.metric import all_metrics

    sign = "≥" if all_metrics()[limit.metric].higher_is_better else "≤"
    band = "" if limit.band is None else f" (±{amount_text(limit.metric, limit.band)})"
    return f"{sign} {amount_text(limit.metric, limit.value)}{band}"


def limits_line(limits: Iterable[Limit]) -> str:
    """Each with its metric's name."""
    from engines.evaluation.wording import metric_name

    return ", ".join(f"{metric_name(limit.metric)} {limit_text(limit)}" for limit in limits)


def judged(standing: Standing, limits: Iterable[Limit], rule: DecisionRule) -> list[Verdict]:
    from engines.metrics.metric import all_metrics

    result = standing.result if standing.state == "complete" else None
    verdicts = []
    for limit in limits if rule != "none" else ():
        metric = all_metrics()[limit.metric]
        awaits_panel = metric.interval == "student" and not standing.opinion
        figure = result.metrics.get(limit.metric, Figure()) if result and not awaits_panel else None
        decision = decide(figure, limit, rule, higher_is_better=metric.higher_is_better)
        verdicts.append(Verdict(limit, rule, figure, decision))
    return verdicts


def verdicts_of(workspace: Workspace, standing: Standing) -> list[Verdict]:
    """One for each limit. A test outside a plan has none."""
    if not (plan := plan_of_test(workspace, standing.test)):
        return []
    terms = plan.value.terms
    return judged(standing, terms.tasks[standing.test.value.position].limits, terms.decision_rule)


def overall(verdicts: Iterable[Verdict]) -> Decision | None:
    """The worst of them; None where there are no limits."""
    decisions = {verdict.decision for verdict in verdicts}
    worst_first: tuple[Decision, ...] = ("fail", "pending", "inconclusive", "pass")
    return next((decision for decision in worst_first if decision in decisions), None)
