"""The chosen test against others on the same items."""

from collections.abc import Sequence

from app.insight import wording
from app.insight.comparing import Comparison, compare, on_same_items
from app.insight.differences import Difference
from app.insight.profile import tested_with
from app.testing.outcomes import Standing
from engines.evaluation.result import Figure
from engines.evaluation.wording import metric_name
from engines.i18n import _
from views.desk import Desk
from views.kit.charts import Bar, IntervalBars
from views.kit.fields import Choice
from views.kit.tables import Column, Table
from views.kit.theme import COLOURS
from views.kit.widgets import Notice, button, label
from views.results.chart_tab import ChartTab, named_choice, offer_metrics, unit_of
from views.results.side_by_side import SideBySide

_WIDTHS = (None, 120, 130, 86, 100, 250)


def _column(place: int, title: str) -> Column[Difference]:
    return Column(
        title,
        lambda each: wording.cells(each)[place],
        _WIDTHS[place],
        lambda each: COLOURS.text if each.better else COLOURS.muted,
    )


class ComparisonView(ChartTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._group: Sequence[Standing] = ()
        self.others: Choice[list[Standing]] = Choice()
        self.others.setAccessibleName(_("Compare with"))
        self.others.setMinimumContentsLength(26)
        self.others.activated.connect(self._load)
        self.measure = named_choice(_("Metric"), self._load)
        self.table = Table(_("Compare models"), [_column(*each) for each in enumerate(wording.titles())])
        self.table.chosen.connect(self._show_finding)
        self.table.activated.connect(self._open_chosen)
        self.items_button = button(_("Items that differ…"), self._open_chosen)
        self.finding, self.cautions, self.method = Notice(), Notice(), label(role="muted", wrap=True)
        self.title, self.chart = label(role="heading"), IntervalBars(_("Differences with their 95% intervals"))
        self.chart.opened.connect(self._open)
        self.lay_out(
            "comparison",
            [label(_("Compare with"), "muted"), self.others, self.measure, self.items_button],
            [self.finding, self.cautions, self.table, self.title, self.chart, self.method],
        )

    def show_standing(self, standing: Standing, standings: Sequence[Standing]) -> None:
        task = standing.test.value.method.task_id
        others = [each for each in standings if each is not standing and each.test.value.method.task_id == task]
        others.sort(key=lambda each: (each.test.value.items != standing.test.value.items, -each.test.id))
        groups = [group for group in on_same_items(tested_with(standings, standing)) if standing in group]
        self.others.clear()
        self.others.offer(
            [
                *((_("All models on these items ({count})", count=len(group)), group) for group in groups),
                *(
                    (
                        f"#{each.test.value.number} {each.test.value.model.source.name} · {each.data.name}",
                        [standing, each],
                    )
                    for each in others
                ),
            ]
        )
        self.others.setEnabled(bool(others))
        self.table.show_rows([])
        if not offer_metrics(self.measure, standing):
            self.tell(_("This test has no figure yet."))
        elif not others:
            self.tell(_("There is nothing to compare with. Test another model on the same task and data."))
        else:
            self._load()

    def _load(self) -> None:
        if self.measure.count():
            self._group = group = self.others.value()
            workspace, metric = self.desk.workspace, self.measure.value()
            self.table.show_rows([])
            self.load(lambda worker: compare(workspace, worker, [group], metric), self._show)

    def _show(self, comparison: Comparison) -> None:
        found, metric = comparison.differences, comparison.differences[0].metric
        self.table.show_rows(found, 0)
        self.table.fit_height(most_rows=6)
        self.cautions.tell("\n".join(comparison.cautions), "warning")
        self.method.setText(" ".join(wording.method_lines(comparison)))
        self.title.setText(f"{metric_name(metric)} · {self.chart.accessibleName()}")
        bars = [
            Bar(
                wording.cells(each)[0],
                Figure(each.difference, each.low, each.high),
                wording.difference_text(each),
                each,
            )
            for each in found
        ]
        widest = max(abs(x or 0) for each in found for x in (each.low, each.high, each.difference))
        self.chart.show_bars(bars, unit=" " * bool(unit_of(metric)), reach=(-widest, widest), as_points=True)
        self.chart.mark_value(0)

    def _show_finding(self) -> None:
        chosen = self.table.current()
        self.finding.tell(wording.sentence(chosen) if chosen else "")
        self.items_button.setEnabled(bool(chosen and chosen.differing.positions[0]))

    def _open_chosen(self) -> None:
        if chosen := self.table.current():
            self._open(chosen)

    def _open(self, difference: Difference) -> None:
        tests = {each.test.value.number: each.test for each in self._group}
        SideBySide(self, self.desk, difference, (tests[difference.first.test], tests[difference.second.test])).open()
