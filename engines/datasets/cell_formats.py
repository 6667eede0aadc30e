"""A spreadsheet's numbers and dates, as the person who typed them saw them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

Shower = Callable[[str], str]  # from the value that the file holds

# Formats that a workbook names only by number. Those from 27 are the ones of Chinese Excel.
_ISO = "yyyy-mm-dd"
BUILT_IN = {
    **dict.fromkeys((2, 4), "0.00"),
    9: "0%",
    10: "0.00%",
    **dict.fromkeys((18, 20, 32), "h:mm"),
    **dict.fromkeys((45, 47), "mm:ss"),
    31: "yyyy年m月d日",
    **dict.fromkeys((14, 15, 16, 17, 22, 30), _ISO),
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    **dict.fromkeys((19, 21, 33, 34, 35, 46, 55, 56), "h:mm:ss"),
}


def _number(digits: str, decimals: str, percent: str, stored: str) -> str:
    """A format may add to a number (007, 2.50, 15%); it is never allowed to round it."""
    text = stored if stored.isdigit() and not percent else f"{float(stored) * (100 if percent else 1):.15g}"
    if "e" in text:
        return text + percent
    whole, _point, fraction = text.partition(".")
    fraction = fraction.ljust(len(decimals), "0")
    return whole.zfill(len(digits) + whole.startswith("-")) + (f".{fraction}" if fraction else "") + percent


def _moment(pattern: str, epoch: datetime, stored: str) -> str:
    days = float(stored)
    seconds = round(days * 86_400)
    # Excel counts a 29 February 1900 that never was.
    moment = epoch + timedelta(days=epoch.year < 1900 and days < 60, seconds=seconds)
    if not re.search("[yd月]", pattern):
        hours, minutes = seconds // 3600, seconds // 60 % 60
        if "h" not in pattern and not hours:
            return f"{minutes:02}:{seconds % 60:02}"
        clock = f"{hours:0{2 if 'hh' in pattern else 1}}:{minutes:02}"
        return clock + f":{seconds % 60:02}" * bool("s" in pattern or seconds % 60)
    if "月" in pattern and not seconds % 86_400:
        return f"{moment.year}年" * ("y" in pattern) + f"{moment.month}月" + f"{moment.day}日" * ("d" in pattern)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def shower_for(code: str, *, counts_from_1904: bool = False) -> Shower:
    """Dates are written year first, unless their format is a Chinese one."""
    # Only the part for positive numbers, without colours, locales, padding and quoted words.
    pattern = re.sub(r'\[(?![hms]+\])[^]]*\]|[_*].|\\[a-z]|"[^"年月日]*"|general', "", code.lower()).partition(";")[0]
    if re.search("[ydhs]|mm|m.?月", pattern):
        epoch = datetime(1904, 1, 1) if counts_from_1904 else datetime(1899, 12, 30)  # noqa: DTZ001
        return partial(_moment, pattern, epoch)
    parts = re.fullmatch(r"[#,]*(0+)(?:\.(0*)#*)?(%?)", pattern.strip("\\ "))
    return partial(_number, *(parts.groups("") if parts else ("", "", "%" * ("%" in pattern))))
