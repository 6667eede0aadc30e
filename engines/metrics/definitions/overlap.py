"""How far a text overlaps its references."""

from engines.i18n import N_
from engines.metrics.bleu import bleu
from engines.metrics.metric import Metric, mean_of

METRICS = (
    Metric(id="bleu", name=N_("BLEU"), clause="GB/T 45288.2 A.1.5", needs="bleu", formula=bleu),
    Metric(id="rouge_l", name=N_("ROUGE-L"), clause="GB/T 45288.2 A.1.6", needs="rouge_l", formula=mean_of("rouge_l")),
)
