"""How a test's runs differ, and how long its requests took."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from app.insight.spread import Group, Times, steadiness, times_of
from app.testing.outcomes import Standing
from app.testing.searching import Narrowing
from engines.evaluation import wording
from engines.evaluation.result import Figure
from engines.i18n import _
from views.desk import Desk
from views.kit.charts import Bar, IntervalBars
from views.kit.widgets import column, label, row
from views.results.chart_tab import ChartTab, figure_text, named_choice, offer_metrics, unit_of
from views.results.histogram import TimeHistogram


class SpreadView(ChartTab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._times: Times | None = None
        self.measure = named_choice(_("Metric"), self._draw_runs)
        self.runs, self.steady = IntervalBars(_("Each run")), IntervalBars(_("Items, by how steady their answers are"))
        self.times_note = label(role="muted", wrap=True)
        self._runs_title, self._times_title = label(role="heading", wrap=True), label(role="heading")
        self._steady_title = label(self.steady.accessibleName(), "heading")
        for chart in (self.runs, self.steady):
            chart.opened.connect(self._open)
        self._right = column(self._times_title, self.times_note, None, spacing=2)
        sides = row(
            column(self._runs_title, self.runs, self._steady_title, self.steady, None, spacing=2),
            self._right,
            spacing=20,
        )
        for side in range(2):
            sides.setStretch(side, 1)
        self.lay_out("runs", [self.measure], [sides])
        QTimer.singleShot(10, self, lambda: self.times)  # Building three charts at once would be a visible pause.

    @cached_property
    def times(self) -> TimeHistogram:
        chart = TimeHistogram(_("Latency"))
        chart.opened.connect(self._open_times)
        self._right.insertWidget(1, chart)
        return chart

    def show_standing(self, standing: Standing, _all: Sequence[Standing]) -> None:
        self._standing, workspace, test = standing, self.desk.workspace, standing.test
        self._runs_title.hide()
        offer_metrics(self.measure, standing)
        if standing.state == "complete":
            self.load(lambda _worker: (steadiness(workspace, test), times_of(workspace, test)), self._show)
        else:
            self.tell(_("This test has no figure yet."))

    def _draw_runs(self) -> None:
        test, result = self._standing.test.value, self._standing.result
        for part in (self.runs, self._runs_title):
            part.setVisible(bool(self.measure.count()))
        if result and self.measure.count():
            metric = self.measure.value()
            figure = result.metrics[metric]
            names = [_("Run {run}", run=run) for run in range(1, len(figure.runs) + 1)]
            bars = [
                Bar(name, Figure(value), wording.number(metric, value), Narrowing(name, run=run))
                for run, (name, value) in enumerate(zip(names, figure.runs, strict=True), 1)
            ]
            mean = Bar(_("Mean of the runs"), replace(figure, runs=()), figure_text(metric, figure), Narrowing(), 0)
            self._runs_title.setText(f"#{test.number} {test.model.source.name} · {wording.metric_name(metric)}")
            self.runs.show_bars([*bars, mean], unit=unit_of(metric), as_points=True)

    def _show(self, found: tuple[list[Group], Times | None]) -> None:
        (groups, self._times), result = found, self._standing.result
        self._draw_runs()
        total = sum(len(group.positions) for group in groups)
        bars = [
            Bar(
                each.name,
                Figure(len(each.positions) / total),
                str(len(each.positions)),
                Narrowing(each.name, each.positions),
            )
            for each in groups
        ]
        self.steady.show_bars(bars)
        for part in (self.steady, self._steady_title):
            part.setVisible(self._standing.test.value.runs > 1)
        times, latency = self._times, result.latency if result else None
        self.times.setVisible(bool(times))
        self._times_title.setText(_("Time under load") if times and not times.is_latency else _("Latency"))
        if not times:
            self.times_note.setText(_("These outputs came with no times."))
            return
        lines = {"P50": latency.p50, "P90": latency.p90, "P99": latency.p99} if latency else {}
        self.times.show_counts(times.edges, times.counts, lines)
        under_load = _("These requests overlapped, so their times include waiting. For latency, set concurrency to 1.")
        self.times_note.setText(wording.latency_line(latency) if latency else under_load)

    def _open(self, within: Narrowing) -> None:
        self.opened.emit(self._standing.test.value.number, within)

    def _open_times(self, edges: tuple[float, float]) -> None:
        title = " – ".join(map(wording.duration, edges))
        self._open(Narrowing(title, seconds=edges, alone=bool(self._times and self._times.is_latency)))
