"""Opinion scores. They come from raters or judges, so no item's tallies feed them."""

from engines.i18n import N_
from engines.metrics.metric import Metric

METRICS = (
    Metric(
        id="mos",
        name=N_("Mean opinion score"),
        clause="GB/T 45288.2 A.2",
        needs="vote",
        interval="student",
        is_ratio=False,
    ),
)
