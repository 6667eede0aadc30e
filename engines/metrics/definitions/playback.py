"""How steadily a generated video plays. Each is a mean over the videos."""

from engines.i18n import N_
from engines.metrics.metric import Metric, mean_of, share

_CLAUSE = "GB/T 45288.2 5.2.11 c"


def _mean(tally: str, name: str, reading: str, *, higher_is_better: bool) -> Metric:
    return Metric(
        id=tally,
        name=name,
        clause=_CLAUSE,
        needs="timed",
        formula=share(tally, "timed"),
        covered="timed",
        is_ratio=False,
        higher_is_better=higher_is_better,
        reading=reading,
    )


METRICS = (
    _mean("frame_rate", N_("Frame rate (frames/s)"), N_("from the frames' time stamps"), higher_is_better=True),
    _mean("bit_rate", N_("Bit rate (kbit/s)"), N_("of the picture alone"), higher_is_better=True),
    _mean("frame_gap", N_("Mean frame gap (ms)"), N_("from the frames' time stamps"), higher_is_better=False),
    _mean(
        "longest_frame_gap", N_("Longest frame gap (ms)"), N_("each video's longest, averaged"), higher_is_better=False
    ),
    Metric(
        id="with_sound",
        name=N_("Videos with a sound track"),
        clause="GB/T 45288.2 5.2.13",
        needs="with_sound",
        formula=mean_of("with_sound"),
        interval="wilson",
    ),
)
