from app.commissions.freezing import freeze
from app.commissions.opening import open_commission
from app.commissions.panel_terms import agreed_protocol, panel_departures
from app.commissions.plan_export import plan_text
from app.commissions.plan_file import read_plan_file
from app.testing import records
from engines.rating.protocol import Protocol

PLAN = """
commission = {{ client = "Example client", item = "Example model" }}
reasons = {{ few_items = "A trial", no_model_type = "A trial" }}
defaults = {{ panel = {{ g = 15 }} }}
model = [{{ model = "{url}" }}]
task = [{{ task = "45288.2/5.2.2", data = "texts.csv", panel = {{ r = "95%" }} }}]
"""


def test_a_plan_fixes_its_panels_settings_and_a_change_is_a_deviation(workspace, worker, server, tmp_path):
    (tmp_path / "texts.csv").write_text("id,input\n1,A long text.")
    (path := tmp_path / "plan.toml").write_text(PLAN.format(url=server.url))
    details, terms = read_plan_file(path, worker)
    path.write_text(plan_text(details, terms), "utf-8")
    assert read_plan_file(path, worker) == (details, terms)

    plan = freeze(workspace, worker, open_commission(workspace, details), terms)
    tests = workspace.all(records.Test, plan.id)
    assert agreed_protocol(workspace, tests) == Protocol(scoring_seconds=15, completion=0.95)
    assert not panel_departures(workspace, tests, Protocol(scoring_seconds=15, completion=0.95, hide="Acme"))
    (deviation,) = panel_departures(workspace, tests, Protocol(scoring_seconds=15))
    assert deviation.facts == {"changes": "completion: 0.95 → 0.9"}
