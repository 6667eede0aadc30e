"""A test's figure for each ability, or for each value of a tag."""

from collections.abc import Sequence

from app.insight.slicing import Slices, grouping_name, size_text, slices_note, slices_of
from app.testing.outcomes import Standing
from app.testing.searching import Narrowing
from engines.evaluation.wording import metric_name
from engines.i18n import _
from views.desk import Desk
from views.kit.charts import Bar, IntervalBars
from views.kit.widgets import label
from views.results.chart_tab import ChartTab, figure_text, named_choice, offer_metrics, reach_of, unit_of


class SlicesView(ChartTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.by, self.measure = named_choice(_("Group by"), self._load), named_choice(_("Metric"), self._load)
        self.title, self.chart = label(role="heading", wrap=True), IntervalBars(_("By ability and tag"))
        self.chart.opened.connect(lambda within: self.opened.emit(self._standing.test.value.number, within))
        note = label(" ".join((_("The dashed line is the whole test."), slices_note())), "muted", wrap=True)
        self.lay_out("slices", [self.by, self.measure], [self.title, self.chart, note])

    def show_standing(self, standing: Standing, _all: Sequence[Standing]) -> None:
        self._standing = standing
        self.by.hide()
        if offer_metrics(self.measure, standing):
            self._load()
        else:
            self.tell(_("This test has no figure yet."))

    def _load(self) -> None:
        workspace, standing, metric = self.desk.workspace, self._standing, self.measure.value()
        by = self.by.value() if self.by.count() else ""
        self.load(lambda worker: slices_of(workspace, worker, standing, by, metric), self._show)

    def _show(self, found: Slices) -> None:
        self.by.offer((grouping_name(name), name) for name in found.groupings)
        self.by.setVisible(bool(found.groupings))
        if not found.groupings:
            self.tell(_("The items have no ability or tag to group them by. Add such columns to the data."))
        elif not found.by:  # The grouping that was chosen for another test is not among this one's.
            self._load()
        else:
            self._draw(found)

    def _draw(self, found: Slices) -> None:
        test, result, metric = self._standing.test.value, self._standing.result, found.metric
        assert result
        self.title.setText(
            f"#{test.number} {test.model.source.name} · {metric_name(metric)} · {grouping_name(found.by)}"
        )
        bars = [
            Bar(
                each.name,
                each.figure,
                f"{figure_text(metric, each.figure)} · n = {size_text(each)}",
                Narrowing(each.name, each.positions) if each.positions else None,
            )
            for each in found.slices
        ]
        self.chart.show_bars(bars, unit=unit_of(metric), reach=reach_of(metric))
        self.chart.mark_value(result.metrics[metric].value or 0)
