"""T/TAF 254's opinion scores, each with the standard's tables that its rubric stands in for."""

from engines.i18n import N_
from engines.metrics.metric import Metric

METRICS = tuple(
    Metric(
        id=f"mos_{scale}",
        name=name,
        clause=f"T/TAF 254 Tab. {tables}",
        needs="vote",
        interval="student",
        is_ratio=False,
    )
    for scale, name, tables in (
        ("pronunciation", N_("MOS: pronunciation"), "2"),
        ("prosody", N_("MOS: naturalness of speech"), "3"),
        ("expression", N_("MOS: expression"), "4"),
        ("fidelity", N_("MOS: fidelity"), "5, 12"),
        ("fluency", N_("MOS: fluency"), "6, 13"),
        ("faithfulness", N_("MOS: faithfulness"), "7, 14"),
        ("groundedness", N_("MOS: keeping to the source"), "8, 15"),
        ("coverage", N_("MOS: coverage"), "9, 16"),
        ("readability", N_("MOS: readability"), "10, 17, 21, 25, 42"),
        ("flow", N_("MOS: flow"), "11, 41"),
        ("concision", N_("MOS: concision"), "18"),
        ("correctness", N_("MOS: correctness"), "19, 23"),
        ("pertinence", N_("MOS: pertinence"), "20, 24, 39"),
        ("logic", N_("MOS: logic"), "22"),
        ("visual_quality", N_("MOS: visual quality"), "26"),
        ("structure", N_("MOS: structure"), "27"),
        ("scene_sense", N_("MOS: sense of the scene"), "28, 38"),
        ("edge_detail", N_("MOS: edges of the fill"), "29"),
        ("theme", N_("MOS: fit to the description"), "30"),
        ("composition", N_("MOS: composition"), "31"),
        ("cut_edges", N_("MOS: edges of the cut-out"), "32"),
        ("cut_likeness", N_("MOS: likeness to the original"), "33"),
        ("style_naturalness", N_("MOS: naturalness of the style"), "34"),
        ("style_likeness", N_("MOS: likeness of the style"), "35"),
        ("detail", N_("MOS: detail and sharpness"), "36"),
        ("seamlessness", N_("MOS: quality of the extension"), "37"),
        ("exactness", N_("MOS: exactness"), "40"),
        ("planning", N_("MOS: planning"), "44"),
        ("tool_use", N_("MOS: use of tools"), "45"),
    )
)
