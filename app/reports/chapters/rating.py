"""How people rated the reported tests. Raters appear by code, and models that the report leaves out stay unnamed."""

from collections.abc import Sequence
from dataclasses import replace

from app.rating import wording
from app.rating.analysis import Analysis, analyse_panel
from app.rating.records import Panel
from app.rating.rubrics import rubric_source
from app.rating.seats import panel_standing
from app.record.workspace import Workspace
from app.testing.outcomes import Standing
from app.testing.records import Test
from engines.evaluation.wording import UNKNOWN, number
from engines.i18n import _
from engines.rating.rubrics import SCORES
from engines.reporting.blocks import Bars, Block, Facts, Grid, Heading, Text

ORDER = 40
_BARS_A_CHART = 18


def _panel_blocks(analysis: Analysis) -> list[Block]:
    panel = analysis.standing.panel.value
    scored = sorted(
        (each for each in analysis.rated if each.items), key=lambda each: panel.rubric.scales.index(each.scale)
    )
    bars = [
        (f"{each.scale.name} · {wording.test_name(each.test)}", each.figure, number("mos", each.figure.value))
        for each in scored
    ]
    raters = [sitting.rater for sitting in analysis.standing.sittings]
    return [
        Heading(_("Panel {number}", number=panel.number), 2),
        Facts(wording.panel_facts(analysis)),
        Grid(
            [_(title) for title, _cell in wording.RATED_COLUMNS],
            [[cell(each) for _title, cell in wording.RATED_COLUMNS] for each in scored],
            [0.22, 0.19, 0.08, 0.15, 0.08, 0.2, 0.08],
        ),
        *(Bars(bars[start : start + _BARS_A_CHART], max(SCORES)) for start in range(0, len(bars), _BARS_A_CHART)),
        Text(_("Agreement between raters")),
        Facts(wording.agreement_facts(analysis)),
        Grid(
            [_("Rater"), *(_(title) for title, _cell in wording.CONDUCT_COLUMNS)],
            [
                [each.sitting.rater.code, *(cell(each) for _title, cell in wording.CONDUCT_COLUMNS)]
                for each in analysis.raters
            ],
            [0.07, 0.08, 0.16, 0.1, 0.125, 0.09, 0.08, 0.07, 0.08, 0.145],
        ),
        *map(Text, wording.replacement_lines(analysis.standing)),
        Grid(
            [_("Rater"), _("Trained on"), _("Qualifications")],
            [[rater.code, str(rater.trained), rater.qualifications or UNKNOWN] for rater in raters],
            [0.1, 0.18, 0.72],
        ),
        Text(_("Rubric")),
        Grid(
            [_("Indicator"), *map(str, SCORES)],
            [[str(scale.name), *map(str, scale.levels)] for scale in panel.rubric.scales],
            [0.15, *[0.17] * len(SCORES)],
        ),
        Text(rubric_source(panel.rubric_id, panel.rubric), is_note=True),
    ]


def blocks(workspace: Workspace, standings: Sequence[Standing]) -> list[Block]:
    tests_by_panel: dict[int, dict[int, Test]] = {}
    for standing in standings:
        if standing.opinion and standing.opinion.value.metrics:
            tests_by_panel.setdefault(standing.opinion.value.panel, {})[standing.test.id] = standing.test.value
    found: list[Block] = []
    for panel in workspace.all(Panel):
        if tests := tests_by_panel.get(panel.id):
            whole = analyse_panel(workspace, panel_standing(workspace, panel))
            rated = [each for each in whole.rated if each.test in tests.values()]
            found += _panel_blocks(replace(whole, tests=tests, rated=rated))
    method = _(
        "Raters scored each tuple from 1 to 5 without knowing its model. A figure is the plain mean, in which a shared "
        "item counts once; its interval is Student's t over items. Agreement, bias and screening cover the whole "
        "panel, and change no figure. A gold item is met within one point."
    )
    return [Heading(_("Human rating")), Text(method), *found] if found else []
