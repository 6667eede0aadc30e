"""A planned task's limits, a row for each of its metrics."""

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from app.commissions.conformance import metrics_of
from app.commissions.plan_file import parse_amount
from app.commissions.records import PlannedTask
from app.commissions.verdicts import amount_text
from engines.errors import InputError
from engines.i18n import _
from engines.metrics.metric import all_metrics
from engines.standards.decisions import Limit
from views.kit.fields import line, required
from views.kit.widgets import column, holder, label


class LimitsForm(QWidget):
    def __init__(self, planned: PlannedTask) -> None:
        super().__init__()
        self.rows: dict[str, tuple[QLineEdit, QLineEdit, QLineEdit]] = {}  # value, guard band and source
        self._table = QWidget()
        hint = _(
            "The standards set no pass mark. A result gets a verdict only if a limit and its source are agreed here."
        )
        self._layout = column(label(hint, "muted", wrap=True), self._table, None)
        self.setLayout(self._layout)
        self.show_limits(planned)

    def show_limits(self, planned: PlannedTask) -> None:
        grid, limits, self.rows = QGridLayout(), {limit.metric: limit for limit in planned.limits}, {}
        grid.setContentsMargins(0, 0, 0, 0)
        titles = (_("Limit"), _("Guard band"), _("Source of the limit"))
        for position, title in enumerate(titles, 1):
            grid.addWidget(label(title, "muted"), 0, position)
        known = (name for name in (*metrics_of(planned), *limits) if name in all_metrics())
        for number, name in enumerate(dict.fromkeys(known), 1):
            metric, limit = all_metrics()[name], limits.get(name)
            self.rows[name] = (
                line("%" if metric.is_ratio else "", amount_text(name, limit.value) if limit else ""),
                line(_("The interval"), amount_text(name, limit.band) if limit and limit.band is not None else ""),
                line(_("A contract, a specification or a claim"), limit.source if limit else ""),
            )
            grid.addWidget(label(f"{_(metric.name)} {'≥' if metric.higher_is_better else '≤'}"), number, 0)
            for position, (field, title) in enumerate(zip(self.rows[name], titles, strict=True), 1):
                field.setAccessibleName(f"{_(metric.name)}: {title}")
                grid.addWidget(field, number, position)
                grid.setColumnStretch(position, 3 if position == len(titles) else 1)
        old, self._table = self._table, holder(grid)
        self._layout.replaceWidget(old, self._table)
        old.hide()
        old.deleteLater()

    def limits(self) -> tuple[Limit, ...]:
        def amount(name: str, field: QLineEdit) -> float:
            text = required(field)
            if all_metrics()[name].is_ratio and not text.endswith(("%", "％")):
                if 0 < abs(parse_amount(text)) <= 1:
                    raise InputError(_("“{text}” could be a fraction or a percentage. Write it with %.", text=text))
                text += "%"
            return parse_amount(text)

        return tuple(
            Limit(
                metric=name,
                value=amount(name, value),
                band=amount(name, band) if band.text().strip() else None,
                source=required(source),
            )
            for name, (value, band, source) in self.rows.items()
            if value.text().strip() or band.text().strip()
        )
