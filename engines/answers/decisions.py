"""What the kinds share whose answer is yes or no (GB/T 45288.4 C.1.3–C.1.5)."""

import re
from collections.abc import Callable

from engines.answers.kind import Tallies
from engines.answers.text import statements, tidy


def verdict_in(text: str, meaning: Callable[[str], bool | None]) -> bool | None:
    """A stated answer, or the reply's first words if they stand alone."""
    text = tidy(text)
    phrases = (*(statement.text for statement in statements(text)), text)
    verdicts = (meaning(re.split(r"[,;:。!\n]|\.(?!\d)", phrase, maxsplit=1)[0]) for phrase in phrases)
    return next((verdict for verdict in verdicts if verdict is not None), None)


def bare_number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?\d{1,9}(?:\.\d+)?(?:e-\d+)?", text) else None


def alarm_tallies(is_positive: bool, says_positive: bool | None) -> Tallies:
    """The conditional rates: a positive item feeds one, and a negative item the other."""
    if is_positive:
        return {"miss": int(not says_positive)}
    return {"false_alarm": int(bool(says_positive)), "decided": int(says_positive is not None)}


def recognition_tallies(is_right: bool, is_claim: bool) -> Tallies:
    """Each sample is recognised, misrecognised or missed. An item with no answer is missed."""
    wrong, missed = int(not is_right and is_claim), int(not is_right and not is_claim)
    errors = {"false_alarm": 1} if wrong else {"missed": 1} if missed else {}
    right = int(is_right)
    return {
        "correct": right,
        "samples": 1,
        "recognised": right,
        "misrecognised": wrong,
        "unrecognised": missed,
        "errors": errors,
    }


def decision_tallies(
    is_positive: bool, says_positive: bool | None, score: float | None, names: tuple[str, str]
) -> Tallies:
    """`names` are those of no and yes. An item with no score takes the worst that it could have."""
    return {
        **recognition_tallies(says_positive == is_positive, bool(says_positive)),
        **alarm_tallies(is_positive, says_positive),
        **({} if score is None else {"scored": 1}),
        "score": (-1e30 if is_positive else 1e30) if score is None else score,
        "positive": int(is_positive),
        "confusion": [[names[is_positive], "" if says_positive is None else names[says_positive], 1]],
    }
