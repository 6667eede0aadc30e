"""What answers made of several parts share: splitting a written list, and counting the parts that match."""

import re
from collections.abc import Set

from engines.answers.kind import Tallies

_SEPARATORS = (r"[\n;；|]", r"、|，|,(?!\d{3}\b)")
_BULLET = re.compile(r"^\s*(?:[-*•]\s|\d{1,3}(?:[)）、]|\.(?!\d)))\s*")
_NOTHING = re.compile(r"(?:无|没有|暂无|未提及|未提到|none|null|n/a|not mentioned|…|\.\.\.)?[.。]?", re.IGNORECASE)


def is_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text.strip()))


def without_bullet(line: str) -> str:
    return _BULLET.sub("", line).strip()


def listed(text: str) -> list[str]:
    """Commas separate only where nothing stronger does, so that `March 1, 2024; Paris` has two parts."""
    separator = next((pattern for pattern in _SEPARATORS if re.search(pattern, text.strip())), "\n")
    lines = "\n".join(map(without_bullet, text.split("\n")))
    return [part.strip() for part in re.split(separator, lines) if part.strip()]


def set_tallies(found: Set[object], true: Set[object], *, is_answered: bool) -> Tallies:
    hits = len(found & true)
    return {"correct": int(is_answered and found == true), "tp": hits, "fp": len(found) - hits, "fn": len(true) - hits}
