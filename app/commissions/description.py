"""A plan in words."""

from app.commissions.records import Plan, PlannedTask, Terms
from engines.evaluation.description import Facts
from engines.i18n import _
from engines.standards.catalogue import find_task
from engines.standards.claims import ability_name
from engines.standards.decisions import RULE_MEANINGS, RULE_NAMES
from engines.standards.model_types import model_types


def scope_line(terms: Terms) -> str:
    if not terms.model_type:
        return _("Not chosen")
    name = str(model_types()[terms.model_type].name)
    return _("{name}, basic tasks only", name=name) if terms.basic_only else name


def sampling_line(planned: PlannedTask) -> str:
    if not planned.sample:
        return _("All items")
    if planned.by_ability:
        return _("{count} for each ability, seed {seed}", count=planned.sample, seed=planned.seed)
    return _("{count} in all, seed {seed}", count=planned.sample, seed=planned.seed)


def abilities_line(planned: PlannedTask, counts: dict[str, int]) -> str:
    """The items of each ability."""
    task = find_task(planned.task)
    return "; ".join(
        f"{ability_name(task, key)}: {count}" if key else _("Untagged, counted as one ability: {count}", count=count)
        for key, count in counts.items()
    )


def plan_facts(plan: Plan) -> Facts:
    terms = plan.terms
    return [
        (_("Plan version"), str(plan.version)),
        (_("Plan digest"), plan.sha256),
        (_("Model type"), scope_line(terms)),
        (_("Models"), ", ".join(model.name for model in terms.models)),
        (_("Decision rule"), f"{_(RULE_NAMES[terms.decision_rule])} · {_(RULE_MEANINGS[terms.decision_rule])}"),
    ]
