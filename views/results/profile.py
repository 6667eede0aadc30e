"""The capability profile of a commission's models: a chart for each scale."""

from collections.abc import Sequence
from itertools import groupby

from app.commissions.lookup import commission_of_test
from app.insight.profile import Entry, profile_note, profile_of, tested_with
from app.testing.outcomes import Standing
from app.testing.searching import Narrowing
from engines.evaluation.wording import metric_name
from engines.i18n import _
from engines.standards.catalogue import find_task
from views.desk import Desk
from views.kit.charts import Bar, IntervalBars
from views.kit.widgets import column, label
from views.results.chart_tab import ChartTab, figure_text, reach_of, unit_of

_SERIES_ORDER = (5, 4, 2, 3, 1, 0)


def _bars(entries: Sequence[Entry], models: list[str]) -> list[Bar]:
    bars = []
    for dimension, group in groupby(entries, lambda entry: entry.dimension):
        bars.append(Bar(dimension))
        named = ""
        for entry in group:
            task = find_task(entry.task)
            name = f"{task.clause} {task.name} · {metric_name(entry.metric)}"
            text = f"{figure_text(entry.metric, entry.figure)} · #{entry.test} {entry.model}"
            series = _SERIES_ORDER[models.index(entry.model) % len(_SERIES_ORDER)]
            bars.append(Bar(name if name != named else "", entry.figure, text, entry.test, series))
            named = name
    return bars


class ProfileView(ChartTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.charts: list[IntervalBars] = []
        self.scope, self.note, self._stack = label(role="muted"), label(role="muted", wrap=True), column(spacing=2)
        self.lay_out("profile", [self.scope], [self._stack, self.note])

    def show_standing(self, standing: Standing, standings: Sequence[Standing]) -> None:
        commission = commission_of_test(self.desk.workspace, standing.test)
        self.scope.setText(
            _("Commission {number}", number=commission.value.number)
            if commission
            else _("Each model's latest tests outside any commission")
        )
        tests = tested_with(standings, standing)
        profile, models = profile_of(tests), list(dict.fromkeys(each.test.value.model.source.name for each in tests))
        while (taken := self._stack.takeAt(0)) and (widget := taken.widget()):
            widget.hide()
            widget.deleteLater()
        self.charts = []
        for title, entries in profile.scales.items():
            chart, metric = IntervalBars(title), entries[0].metric
            chart.show_bars(_bars(entries, models), unit=unit_of(metric), reach=reach_of(metric))
            chart.opened.connect(lambda number: self.opened.emit(number, Narrowing()))
            self._stack.addWidget(label(title, "heading"))
            self._stack.addWidget(chart)
            self.charts.append(chart)
        self.note.setText(profile_note(profile))
        self.tell("" if profile.scales else _("This test has no figure yet."))
