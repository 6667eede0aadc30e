"""What was said in a recording, scored by pooled error rates (T/TAF 254 (1))."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from engines.answers import free_text
from engines.answers.kind import Method, Tallies
from engines.datasets.items import DataSet, Item, references_of
from engines.scripts import HAN, KANA
from engines.standards.deviations import Deviation

_CHINESE, _JAPANESE = re.compile(f"[{HAN}]"), re.compile(f"[{KANA}]")


@cache
def _to_simplified() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _simplified(text: str) -> str:
    # OpenCC stops at a NUL.
    return _to_simplified()(text.replace("\0", " ")) if _CHINESE.search(text) else text


def compare(pairs: Sequence[tuple[Item, Any]], method: Method) -> list[Tallies]:
    """Speech has no script, so either is right. The figures “as written” still count the difference."""
    written = free_text.compare(pairs, method)
    if method.reference_language == "ja" or method.settings.option("chinese_script") == "distinct":
        return written
    alike = [
        (replace(item, reference=[*map(_simplified, references_of(item))]), answer and _simplified(answer))
        for item, answer in pairs
    ]
    rows = zip(free_text.compare(alike, method), written, strict=True)
    return [row | {name: raw[name] for name in raw if name.endswith("_raw")} for row, raw in rows]


def _one_language(method: Method, items: Sequence[Item]) -> str:
    """Only if every reference is in it: a model that is told the wrong language translates."""
    texts = [text for item in items for text in references_of(item) if text.strip()]
    if texts and all(_CHINESE.search(text) and not _JAPANESE.search(text) for text in texts):
        return "zh"
    is_latin = all(not letter.isalpha() or letter < "\u0250" for text in texts for letter in set(text))
    return "en" if method.reference_language == "en" and is_latin else "auto"


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    if not method.settings.option("speech_language"):
        options = method.settings.options | {"speech_language": _one_language(method, items)}
        method = replace(method, settings=replace(method.settings, options=options))
    return free_text.prepare(method, dataset, items)


KIND = dataclasses.replace(free_text.KIND, compare=compare, prepare=prepare, wants="transcript")
