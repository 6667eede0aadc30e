"""Small commissions on the scripted server."""

from app.commissions.freezing import freeze
from app.commissions.opening import open_commission
from app.commissions.records import Commission, PlannedTask, Terms
from engines.standards.decisions import Limit
from tests.support.files import write_sums

BASIC, ENHANCED = "45288.2/5.1.8", "45288.2/5.1.4"
DETAILS = Commission(client="Example client", item="Example model", standards=("45288.2",))
REASONS = dict.fromkeys(("few_items", "few_runs", "task_left_out"), "A trial")


def small_terms(folder, *models, at_least=None, rule="simple"):
    """A basic and an enhanced task, each of ten sums run once. The limit is on the basic one."""
    data = str(write_sums(folder / "sums.jsonl", 10))
    limits = () if at_least is None else (Limit(metric="accuracy", value=at_least, source="Contract 7"),)
    tasks = (PlannedTask(task=ENHANCED, data=data, runs=1), PlannedTask(task=BASIC, data=data, runs=1, limits=limits))
    return Terms(model_type="text", models=models, tasks=tasks, decision_rule=rule, reasons=REASONS)


def frozen(workspace, worker, terms):
    commission = open_commission(workspace, DETAILS)
    return commission, freeze(workspace, worker, commission, terms)
