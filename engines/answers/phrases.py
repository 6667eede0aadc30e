"""When two short answers say the same: apart from spelling, and as yes or no, a date or a number."""

import re
from contextlib import suppress
from datetime import date

from engines.answers.number import whole_numeral
from engines.answers.numerals import leading_numeral_in_words
from engines.answers.text import tidy
from engines.scripts import HAN

_OUTER = " \t\n.。,;:!?\"'“”‘’《》「」【】$*"
_LATEX = ((r"\\[dt]frac", r"\\frac"), (r"\\left|\\right|\\[,!;]", ""), (r"\\sqrt ?(\d)", r"\\sqrt{\1}"))
_TRUTH = {
    **dict.fromkeys(["是", "是的", "对", "对的", "正确", "正确的", "√", "✓", "yes", "true", "correct"], True),
    **dict.fromkeys(
        ["否", "不是", "不对", "错", "错的", "错误", "错误的", "不正确", "不正确的", "×", "no", "false", "incorrect"],
        False,
    ),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Only spellings whose order is certain: 01/02/2024 is none.
_DATES = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)[日号]?",
    r"(?P<month>[a-z]{3})[a-z]{0,6}[. ](?P<day>\d\d?)(?:st|nd|rd|th)?[, ](?P<year>\d{4})",
    r"(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>[a-z]{3})[a-z]{0,6}[, ](?P<year>\d{4})",
)
_NO_UNIT = re.compile("[以之][上下内外前后]|[多余前后千百]|左右|不|或|dozen|hundred|more|less|plus|^or$")


def comparable(text: str) -> str:
    """Without case, width, spacing or outer punctuation. Inner signs stay: C++ is not C, and -3.5 is not 35."""
    text = re.sub(r"\s+", " ", tidy(text).casefold())
    for pattern, plain in _LATEX if "\\" in text else ():
        text = re.sub(pattern, plain, text)
    factorial = "!" if re.fullmatch(r"\$?(?:\d{1,9}|[a-z])!\$?", text) else ""
    text = re.sub(r"^(?:the|an?) (?=\w\w)", "", text.rstrip(_OUTER).lstrip(_OUTER.replace(".", "")))
    return re.sub(rf" (?=[^\w]|[{HAN}])|(?<=[^\w]|[{HAN}]) ", "", text) + factorial


def _date(text: str) -> date | None:
    for found in filter(None, (re.fullmatch(pattern, text) for pattern in _DATES)):
        with suppress(ValueError):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"]) + 1
            return date(int(found["year"]), month, int(found["day"]))
    return None


def _quantity(text: str) -> tuple[object, str] | None:
    numeral = whole_numeral(text[:200]) or leading_numeral_in_words(text)
    unit = text[numeral.end :].strip() if numeral else ""
    return ((numeral.value, numeral.is_percent), unit) if numeral and len(unit) <= 12 else None


def say_the_same(given: str, wanted: str) -> bool:
    """Both are `comparable`."""
    if given == wanted:
        return True
    if wanted in _TRUTH:
        said = [_TRUTH.get(clause) for clause in re.split(r"[,.。!;]", given)]
        return said[0] is _TRUTH[wanted] and (not said[0]) not in said
    if day := _date(wanted):
        return _date(given) == day
    # 3.50 is 3.5, but 007 is a name. A unit may be left out on either side.
    if re.match(r"0\d", wanted) or not (ours := _quantity(given)) or not (theirs := _quantity(wanted)):
        return False
    units = ours[1], theirs[1]
    if wanted[0].isascii() and wanted[0].isalpha() and units[1]:  # "Seven Samurai" is a name too.
        return ours == theirs
    return ours[0] == theirs[0] and (units[0] == units[1] or not (all(units) or _NO_UNIT.search("".join(units))))
