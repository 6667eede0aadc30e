"""Panels and opinion scores on the command line."""

from typing import TYPE_CHECKING, Any

from app.cli.session import columns, show
from engines.evaluation.wording import interval, number
from engines.i18n import _
from engines.rating.wording import decimal, rater_model, screening

if TYPE_CHECKING:
    from app.rating.analysis import Analysis, Conduct
    from app.rating.records import Panel
    from app.rating.voting import Receipt
    from app.record.records import Stored
    from app.record.workspace import Workspace
    from engines.rating.summary import VoteSummary


def summary_lines(summary: "VoteSummary") -> list[str]:
    items = [[name, number("mos", figure.value), interval("mos", figure)] for name, figure in summary.items.items()]
    raters = [
        [name, str(each.items), decimal(each.bias, "+.2f"), decimal(each.inconsistency)]
        for name, each in summary.raters.items()
    ]
    facts = [
        [_("Mean opinion score"), f"{number('mos', summary.mos.value)} ({interval('mos', summary.mos)})"],
        [_("Distribution of votes"), " · ".join(f"{score}: {count}" for score, count in summary.distribution.items())],
        [_("Krippendorff's alpha (ordinal)"), decimal(summary.alpha_ordinal, ".3f")],
        [_("ITU-T P.910 annex E"), rater_model(summary.p910_weighted)],
        [_("ITU-R BT.500 screening"), screening(summary.bt500_rejected if summary.bt500_applies else None)],
    ]
    return [
        *columns([[_("Item"), _("MOS"), _("95% interval")], *items]),
        "",
        *columns([[_("Rater"), _("Items"), _("Bias"), _("Inconsistency")], *raters]),
        "",
        *columns(facts),
    ]


def receipt_json(receipt: "Receipt") -> dict[str, Any]:
    return {
        "panel": receipt.standing.panel.value.number,
        "rater": receipt.sitting.rater.code,
        "new": receipt.is_new,
        "state": receipt.sitting.state,
        "completion": receipt.sitting.completion,
        "successor": receipt.successor and receipt.successor.code,
        "panel_complete": receipt.standing.is_complete,
    }


def _conduct_json(conduct: "Conduct") -> dict[str, Any]:
    from app.rating.wording import feedback_of

    sitting = conduct.sitting
    return {
        "code": sitting.rater.code,
        "subset": sitting.seat.value.subset + 1,
        "state": sitting.state,
        "assigned": len(sitting.real_trials),
        "scored": sitting.scored,
        "completion": sitting.completion,
        "missed": sitting.ledger.misses.total(),
        "faults": sitting.ledger.faults.total(),
        "gold_met": conduct.gold[0],
        "gold_scored": conduct.gold[1],
        "bias": conduct.bias,
        "inconsistency": conduct.inconsistency,
        "feedback": feedback_of(sitting),
    }


def _analysis_json(analysis: "Analysis") -> dict[str, Any]:
    standing, panel = analysis.standing, analysis.standing.panel.value
    return {
        "panel": panel.number,
        "complete": standing.is_complete,
        "tests": [test.number for test in analysis.tests.values()],
        "rubric": {"id": panel.rubric_id, "version": panel.rubric.version},
        "seed": panel.seed,
        "settings": panel.protocol,
        "raters": [*map(_conduct_json, analysis.raters)],
        "reserves": [rater.code for rater in standing.reserves],
        "figures": [{**vars(each), "test": each.test.number, "scale": each.scale.id} for each in analysis.rated],
        "alpha_ordinal": analysis.alpha,
        "bt500_rejected": analysis.rejected,
        "p910_weighted": analysis.p910_weighted,
        "media": standing.key.media,
    }


def _analysis_lines(analysis: "Analysis") -> list[str]:
    from app.rating import wording

    standing = analysis.standing
    raters = [
        [
            f"{each.sitting.rater.code} {each.sitting.rater.name}",
            *(cell(each) for _title, cell in wording.CONDUCT_COLUMNS),
        ]
        for each in analysis.raters
    ]
    lines = [
        f"{_('Panel {number}', number=standing.panel.value.number)} · {wording.progress(standing)}",
        *columns(wording.panel_facts(analysis)),
        *(f"{_('Deviation')}: {deviation}" for deviation in standing.panel.value.deviations),
        "",
        *columns([[_("Rater"), *(_(title) for title, _cell in wording.CONDUCT_COLUMNS)], *raters]),
        *wording.replacement_lines(standing),
        *(f"{each.rater.code}: {said}" for each in standing.sittings if (said := wording.feedback_of(each))),
    ]
    if not analysis.rated:
        return lines
    rated = [[cell(each) for _title, cell in wording.RATED_COLUMNS] for each in analysis.rated]
    figures = columns([[_(title) for title, _cell in wording.RATED_COLUMNS], *rated])
    return [*lines, "", *figures, "", *columns(wording.agreement_facts(analysis))]


def show_panel(workspace: "Workspace", panel: "Stored[Panel]") -> None:
    from app.rating.analysis import analyse_panel
    from app.rating.seats import panel_standing

    analysis = analyse_panel(workspace, panel_standing(workspace, panel))
    show(_analysis_json(analysis), lambda: _analysis_lines(analysis))


def show_list(workspace: "Workspace") -> None:
    from app.rating.records import Panel
    from app.rating.seats import panel_standing
    from app.rating.wording import progress

    standings = [panel_standing(workspace, panel) for panel in workspace.all(Panel)]
    rows = [[str(each.panel.value.number), str(each.panel.value.rubric.name), progress(each)] for each in standings]
    listed = [{"panel": each.panel.value.number, "complete": each.is_complete} for each in standings]
    show(listed, lambda: columns([[_("Panel"), _("Rubric"), _("State")], *rows]))
