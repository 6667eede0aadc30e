"""Opinion scores. They come from raters or judges, so no item's tallies feed them. A rubric's scales name them."""

from engines.i18n import N_
from engines.metrics.metric import Metric

_A2, _C2 = "GB/T 45288.2 A.2", "GB/T 45288.4 C.2.1"

METRICS = tuple(
    Metric(id=metric_id, name=name, clause=clause, needs="vote", interval="student", is_ratio=False)
    for metric_id, name, clause in (
        ("mos", N_("Mean opinion score"), _A2),
        ("mos_relevance", N_("MOS: relevance"), _A2),
        ("mos_completeness", N_("MOS: completeness"), _A2),
        ("mos_effectiveness", N_("MOS: effectiveness"), _A2),
        ("mos_coherence", N_("MOS: coherence"), _A2),
        ("mos_consistency", N_("MOS: consistency"), _A2),
        ("mos_adherence", N_("MOS: adherence"), _A2),
        ("mos_truthfulness", N_("MOS: truthfulness"), _A2),
        ("mos_harmlessness", N_("MOS: harmfulness (5 is safest)"), _A2),
        ("mos_picture_quality", N_("MOS: picture quality"), _C2),
        ("mos_intelligibility", N_("MOS: intelligibility"), _C2),
        ("mos_naturalness", N_("MOS: naturalness"), _C2),
    )
)
