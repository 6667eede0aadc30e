"""Comparisons in words, the same on the command line, in the window and in the report."""

from app.insight.comparing import Comparison
from app.insight.differences import Difference
from engines.evaluation.wording import UNKNOWN, metric_name, number
from engines.i18n import N_, _
from engines.metrics.intervals import RESAMPLES, SEED
from engines.metrics.metric import all_metrics

_METHODS = {
    "mcnemar": N_("Right-or-wrong answers: exact McNemar test, with Agresti and Min's interval."),
    "sign_flip": N_(
        "Right-or-wrong answers that vary between runs: the exact sign-flip test, which extends McNemar's to each "
        "item's share of right runs, with Agresti and Min's interval."
    ),
    "bootstrap": N_(
        "Other figures: paired bootstrap, {count} resamples, seed {seed}, with a percentile interval and p from the "
        "resamples' standard error."
    ),
}


def gap_text(metric_id: str, gap: float | None) -> str:
    """A ratio's is in percentage points."""
    if gap is None:
        return UNKNOWN
    if not all_metrics()[metric_id].is_ratio:
        return f"{gap:+.3g}" if abs(gap) < 999 else f"{gap:+.0f}"
    return f"{gap * 100:+.1f}" if abs(gap) >= 0.0005 or abs(gap) < 1e-12 else f"{gap * 100:+.2g}"


def difference_text(each: Difference) -> str:
    text = gap_text(each.metric, each.difference)
    return _("{difference} points", difference=text) if all_metrics()[each.metric].is_ratio else text


def interval_text(each: Difference) -> str:
    return UNKNOWN if each.low is None else f"[{gap_text(each.metric, each.low)}, {gap_text(each.metric, each.high)}]"


def p_text(p: float | None) -> str:
    return UNKNOWN if p is None else "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def finding(each: Difference) -> str:
    if each.p is None:
        return _("No test is possible")
    return _("{model} is better", model=each.better.title) if each.better else _("No difference is shown")


def sentence(each: Difference) -> str:
    return _(
        "{finding}. {metric} on the same {count} items: {ours} for {first}, {theirs} for {second}. Items on which "
        "the first did better: {first_ahead}; the second: {second_ahead}.",
        finding=finding(each),
        metric=metric_name(each.metric),
        count=each.items,
        ours=number(each.metric, each.first.value),
        theirs=number(each.metric, each.second.value),
        first=each.first.title,
        second=each.second.title,
        first_ahead=each.first_ahead,
        second_ahead=each.second_ahead,
    )


def titles() -> list[str]:
    return [_("First − second"), _("Difference"), _("95% interval"), "p", _("Corrected p"), _("What it shows")]


def cells(each: Difference) -> list[str]:
    pair = f"{each.first.title} − {each.second.title}"
    return [pair, difference_text(each), interval_text(each), p_text(each.p), p_text(each.p_adjusted), finding(each)]


def method_lines(comparison: Comparison) -> list[str]:
    used = {each.method for each in comparison.differences}
    tested = sum(each.p is not None for each in comparison.differences)
    correction = _("The p values are corrected for {count} comparisons (Holm); the intervals are not.", count=tested)
    return [
        _(
            "A model is called better where the corrected p is below 0.05. Otherwise chance could explain the gap, "
            "which does not show that the models are equal. An item counts once, however many runs there were."
        ),
        *(_(message, count=RESAMPLES, seed=SEED) for name, message in _METHODS.items() if name in used),
        *[correction] * (tested > 1),
    ]
