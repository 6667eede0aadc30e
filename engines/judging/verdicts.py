"""Reading a judge's reply. What cannot be read has no score: it is never 0, and never clamped."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from engines.answers.text import tidy, without_reasoning
from engines.i18n import N_
from engines.models.interface import Response

Cause = Literal["", "not_applicable", "unreadable", "out_of_range", "too_long", "failed"]
CAUSE_NAMES: dict[Cause, str] = {
    "unreadable": N_("Unreadable"),
    "out_of_range": N_("Outside the scale"),
    "too_long": N_("Too long for the judge"),
    "failed": N_("Request failed"),
    "not_applicable": N_("Not applicable"),
}
FIRST, SECOND, TIE = 1, 2, 3  # a pairwise verdict

_VALUE = r"""(?P<value>-?\d{1,9}(?:[.,]\d{1,9})?(?!\d)|n/?a\b|not\ applicable|不适用)[ ]?(?:分|points?)?
    (?:[ ]?(?:/|out\ of|\(满分)[ ]?(?P<top>\d{1,9})分?\)?)?"""
_FLAGS = re.VERBOSE | re.IGNORECASE
_STATED = re.compile(
    rf"""(?:(?P<final>\bfinal\ |\boverall\ |最终|总体|综合)?(?:\b(?:score|rating|verdict)|得分|评分|分数|结论|判定)
         (?:[ ]?\([^()\n]{{1,20}}\))?[ ]?(?:[:=]|is:?|of|[为是]:?)\s{{0,4}}\[{{0,2}}|\[\[){_VALUE}""",
    _FLAGS,
)
_BARE = re.compile(rf"{_VALUE}[.。]?", _FLAGS)
_HEDGE = re.compile(r"[ ]?(?:%|(?:[-~–至到或]|or|to)[ ]?\d)")
# What a judge quotes or echoes is the reply under test, which may award itself a score.
_QUOTED = re.compile(r'“[^“”]{0,2000}”|「[^「」]{0,2000}」|"[^"\n]{0,2000}"|(?<!\w)\'[^\'\n]{0,200}\'(?!\w)|(?m:^>.*)')
_ECHOED = re.compile(r"<<<DATA .*?(?:<<<END[^\n]*|\Z)", re.DOTALL)
_LONGEST = 20_000  # A verdict ends its reply, so the end is enough.


class Reading(Struct, frozen=True, omit_defaults=True, gc=False):
    score: int | None = None
    cause: Cause = ""

    @property
    def is_final(self) -> bool:
        """Asking again cannot change it."""
        return self.cause in ("", "not_applicable", "too_long")


def _structured(text: str) -> str | None:
    """The score field of the JSON object that ends the reply; None if none does."""
    text = text.removesuffix("```").rstrip()
    try:
        found = msgspec.json.decode(text[max(text.find("{"), 0) :])
    except (msgspec.DecodeError, RecursionError):
        return None
    # With a verdict before it, the object is something that the judge quotes.
    if not isinstance(found, dict) or _STATED.search(tidy(text[: text.find("{")])):
        return None
    fields = {name.lower(): value for name, value in found.items()}
    return next((str(fields[name]) for name in ("score", "verdict", "rating", "得分", "评分") if name in fields), "")


def _statement(text: str, is_cut: bool) -> re.Match[str] | None:
    """The one called final, else those that open a line, else a last line alone, else any; and only if they agree."""
    text = _QUOTED.sub("…", _ECHOED.sub("", tidy(text))[-_LONGEST:]).strip()
    found = list(_STATED.finditer(text))
    on_own_line = [each for each in found if not text[: each.start()].rpartition("\n")[2].strip("#-* ")]
    if is_cut:  # The rest of it might have finished the number, or taken back a score given in passing.
        found = on_own_line = [each for each in on_own_line if "\n" in text[each.end() :]]
    stated = [each for each in found if each["final"]][-1:] or on_own_line
    if not (stated or is_cut) and (alone := _BARE.fullmatch(text.rpartition("\n")[2].strip())):
        return alone
    best = stated or found
    if len({each["value"] for each in best}) != 1 or _HEDGE.match(text, best[-1].end()):
        return None
    return best[-1]


def read_verdict(response: Response, top: int, *, optional: bool = False) -> Reading:
    """On the scale of whole numbers from 1 to `top`."""
    if response.finish in ("fault", "too_long"):
        return Reading(cause="failed" if response.finish == "fault" else "too_long")
    text = without_reasoning(response.output or "")
    field = _structured(text)
    found = _statement(text, response.finish == "length") if field is None else _BARE.fullmatch(tidy(field))
    if not found:
        return Reading(cause="unreadable")
    if not found["value"][-1].isdigit():
        return Reading(cause="not_applicable" if optional else "unreadable")
    value = float(found["value"].replace(",", "."))
    if not (value.is_integer() and 1 <= value <= top and int(found["top"] or top) == top):
        return Reading(cause="out_of_range")
    return Reading(int(value))
